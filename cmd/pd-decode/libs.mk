pd-decode_LIBS = -lzstd -llzma -lz
