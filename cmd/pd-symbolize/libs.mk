pd-symbolize_LIBS = -ldw -lelf -ldeflate -lisal -lzstd -llzma -lz -liberty -pthread
NEEDS += elfutils/libdw.h:dw:libdw-dev gelf.h:elf:libelf-dev libdeflate.h:deflate:libdeflate-dev
NEEDS += isa-l/igzip_lib.h:isal:libisal-dev cmd/pd-symbolize/symbols/demanglers.h:iberty:libiberty-dev
