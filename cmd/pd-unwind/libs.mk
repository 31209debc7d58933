pd-unwind_LIBS = -lunwind-generic -lunwind -ldw -lelf -ldeflate -lisal -pthread
NEEDS += libunwind.h:unwind-generic:libunwind-dev
