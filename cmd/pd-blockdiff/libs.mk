pd-blockdiff_LIBS = -lm
