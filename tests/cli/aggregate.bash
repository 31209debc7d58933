# Input for the tests of pd-aggregate.

# 100 in all: work recurses, and calls leaf, which main calls too.
profile() {
	sample app 40 'main;work;leaf'
	sample app 10 'main;work;work;leaf'
	sample app 20 'main;work'
	sample app 25 'main;leaf'
	sample app 5 'main'
}

# annotation: a table of --annotate. In work, a loop with an inlined call follows twelve cold
# instructions. idle has one instruction, from a file that has changed.
annotation() {
	local offset
	{
		echo '#columns|overhead|samples|period|vaddr|insn|srcline|sym|dso|event|sym_share|sym_period|sym_rank|size|target|inline|inlined_at|source_state|source'
		echo '#types|overhead=share|sym_share=share|samples=amount|period=amount'
		echo '#total|cycles|1000|1000'
		for offset in 0 1 2 3 4 5 6 7 8 9 a b; do
			printf '%s\n' "0.00|0|0|0x100$offset|nop|w.c:2|work|prog|cycles|0.00|800|1|1|-|work|-|-|\\tprepare();"
		done
		cat <<-'END'
			60.00|600|600|0x100c|add $0x1,%ecx|w.c:3|work|prog|cycles|75.00|800|1|1|-|work|-|-|\twhile (more)
			0.00|0|0|0x100d|je 0x100f <work+0xf>|w.c:3|work|prog|cycles|0.00|800|1|1|0x100f|work|-|-|\twhile (more)
			19.20|192|192|0x100e|call 0x2000 <idle>|s.h:7|work|prog|cycles|24.00|800|1|1|-|step|w.c:4|-|idle();
			0.80|8|8|0x100f|jne 0x100c <work+0xc>|w.c:3|work|prog|cycles|1.00|800|1|1|0x100c|work|-|-|\twhile (more)
			0.00|0|0|0x1010|jmp 0x1000 <work>|w.c:5|work|prog|cycles|0.00|800|1|1|0x1000|work|-|-|-
			10.00|100|100|0x2000|ret|i.c:1|idle|prog|cycles|100.00|100|2|1|-|idle|-|changed|}\x1b[2J
		END
	} | tr '|' '\t'
}
