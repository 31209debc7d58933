pd-symbolize_LIBS = -ldw -lelf -ldeflate -lzstd -llzma -lz -liberty -pthread
