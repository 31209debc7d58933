pd-symbolize_LIBS = -ldw -lelf -ldeflate -lzstd -llzma -lz -liberty -pthread
NEEDS += elfutils/libdw.h:dw:libdw-dev gelf.h:elf:libelf-dev libdeflate.h:deflate:libdeflate-dev
NEEDS += cmd/pd-symbolize/symbols/demanglers.h:iberty:libiberty-dev
