pd-unwind_LIBS = -lunwind-generic -lunwind -ldw -lelf -ldeflate -lisal -lzstd -llzma -lz -pthread
NEEDS += libunwind.h:unwind-generic:libunwind-dev
