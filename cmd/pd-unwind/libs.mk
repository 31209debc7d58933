pd-unwind_LIBS = -lunwind-generic -lunwind -ldw -lelf -ldeflate -lzstd -llzma -lz
