pd-symbolize_LIBS = -ldw -lelf -ldeflate -lisal -liberty -lZydis -lmd -pthread
NEEDS += elfutils/libdw.h:dw:libdw-dev gelf.h:elf:libelf-dev libdeflate.h:deflate:libdeflate-dev
NEEDS += isa-l/igzip_lib.h:isal:libisal-dev cmd/pd-symbolize/symbols/demanglers.h:iberty:libiberty-dev
NEEDS += Zydis/Zydis.h:Zydis:libzydis-dev capstone/capstone.h:capstone:libcapstone-dev md5.h:md:libmd-dev
