pd-unwind_LIBS = -lunwind-generic -lunwind -ldw -lelf -ldeflate -lzstd -llzma -lz
NEEDS += libunwind.h:unwind-generic:libunwind-dev
