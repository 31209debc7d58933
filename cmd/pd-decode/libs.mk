pd-decode_LIBS = -pthread
