pd-decode_LIBS = -lzstd -llzma -lz -pthread
NEEDS += zstd.h:zstd:libzstd-dev lzma.h:lzma:liblzma-dev zlib.h:z:zlib1g-dev
