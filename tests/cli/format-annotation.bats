#!/usr/bin/env bats
load common
load aggregate

# rows CONDITION: the annotation's # lines, and the rows of which awk finds the condition true.
rows() {
	annotation | awk -F'\t' "/^#/ || $1"
}

@test "an annotation is drawn with its source, arrows and folds" {
	run -0 pd-format <(annotation)
	equal "$output" "$(
		cat <<-'END'
			cycles: 1000 samples, period 1000

			work  80.00% of cycles  in prog
			 Share  Samples           Instruction
			                          ··· 9 instructions
			                w.c:2     prepare();
			                 1009     nop
			                 100a     nop
			                 100b     nop
			                w.c:3     while (more)
			75.00%      600  100c ┌─→ add $0x1,%ecx
			                 100d │┌─ je 0x100f
			                s.h:7 ││  [step] idle();  inlined at w.c:4
			24.00%      192  100e ││  call 0x2000 <idle>
			                w.c:3 ││  [work] while (more)
			 1.00%        8  100f └┴→ jne 0x100c
			                w.c:5
			                 1010   ↑ jmp 0x1000

			idle  10.00% of cycles  in prog
			  Share  Samples         Instruction
			                 i.c:1   (file changed) }\x1b[2J
			100.00%      100  2000   ret

			Cold code is folded; pd-aggregate --unfold or pd-format --percent-limit 0 shows it.
		END
	)"
	contains "$(annotation | LC_ALL=C pd-format)" '100f `+> jne'
}

@test "--percent-limit 0 folds nothing" {
	run -0 pd-format --percent-limit 0 <(annotation)
	equal "$(grep -c nop <<<"$output")" 12
	contains "$output" '1010 └─── jmp 0x1000'
	lacks "$output" folded
}

@test "hot instructions are red and warm ones green" {
	run -0 pd-format --color always <(annotation)
	contains "$output" $'\e[0;31madd '
	contains "$output" $'\e[0;32mjne '
	contains "$output" $'\e[0mnop'
}

@test "the drawing fits any width" {
	local long width
	long=$(printf 'long%.0s' {1..40})
	annotation | sed -E "s/(work|idle|step|prog|w\.c|more)/&$long/g" >table
	for width in 28 40 80 132; do
		equal "$(pd-format --width $width table | grep -E ".{$((width + 1))}")" ''
	done
	contains "$(pd-format --width 80 table)" 'call 0x2000 <idlelong'
}

@test "--top and --percent-limit take or leave whole functions" {
	local limit
	for limit in --top=1 --percent-limit=11; do
		equal "$(annotation | pd-format --csv $limit | cut -d, -f4 | sed -n '2p;$p' | paste -sd' ')" \
			'0x1000 0x1010'
	done
	equal "$(annotation | pd-format --json -S idle | grep -c .)" 1
	contains "$(annotation | pd-format --markdown)" '| 0x100e | call 0x2000 &lt;idle&gt; | s.h:7 |'
}

@test "where a script has dropped rows the drawing says so, and keeps its shares" {
	# shellcheck disable=SC2016
	run -0 pd-format <(rows '$2 > 10')
	contains "$output" 'work  80.00% of cycles'
	contains "$output" '75.00%'
	equal "$(grep -c 'rows left out' <<<"$output")" 1
}

@test "a sorted table is drawn as plain rows, and --top then keeps instructions" {
	annotation | sort -rn >sorted
	equal "$(pd-format --csv --top 3 sorted | cut -d, -f4 | paste -sd' ')" 'vaddr 0x100c 0x100e 0x2000'
	run -0 pd-format sorted
	contains "$output" 'Source Line'
	lacks "$output" sym_rank
	equal "$(grep -c nop <<<"$output")" 12
}
