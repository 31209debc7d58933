#!/bin/sh
cp "$(dirname "$0")"/../../formats/samples-* "$1"

# A loop with an inlined call, its branches, and its code.
main='|-|0x10|-|-|main|-|0'
tr ' ' '\t' >"$1/code" <<-END
	1.0 cycles 0 1 1 p 9 p main main main>main;main>main cycles=2;3 branch_flags=m;p from=1|0x14$main;1|0x14$main to=1|0x11$main;1|0x11$main frames=1|0x12$main modules=file|p
	#code file|p main 0x10 vaddr=0x1010 size=7 insns=1|-|-|1|nop;1|-|-|2|div;2|j?|0x1016|2|je;2|j?|0x1011|1|jne;1|r|-|0|ret places=0|1|0|2|3|0|1|3|n;1|4|0|2|7|0|6|3|x texts=main;p.c;f();step
END
