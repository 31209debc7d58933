#!/usr/bin/env bats
# shellcheck disable=SC2154
load common

setup_file() {
	[[ $(uname -m) == x86_64 ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -o counts "$ROOT/tests/programs/annotate-counts.c"
	"$RECORDER" -o every.data ./counts
	"$RECORDER" -b 32 -c 97 --jitter 40 --samples 3000 -o branches.data ./counts
	cc -O2 -g -o demo "$ROOT/examples/demo.c"
	"$RECORDER" -c 7 --jitter 3 -o demo.data ./demo 300 >/dev/null
	"$RECORDER" -b 29 -e cycles -c 97 --jitter 40 --samples 3000 -o whole.data ./counts
	local name
	for name in every branches whole demo; do
		with_code $name.data >$name.pd
	done
}

setup() {
	setup_with_recorder
	ln -s "$BATS_FILE_TMPDIR"/{*.pd,every.data,counts} .
}

with_code() {
	pd-decode "$1" | pd-symbolize --code "${@:2}"
}

# near TOLERANCE EXPECTED...: each line of standard input is that near its number, or is "-" too.
near() {
	awk -v tolerance="$1" -v expected="${*:2}" '
		BEGIN { count = split(expected, value, " ") }
		($1 == "-") != (value[NR] == "-") || ($1 - value[NR]) ^ 2 > tolerance ^ 2 {
			print "line " NR " is " $1 ", not " value[NR]
			wrong = 1
		}
		END { exit wrong || NR != count }'
}

@test "every instruction has a row, with the samples that it got" {
	run -0 --separate-stderr pd-aggregate --annotate every.pd
	equal "$stderr" ''
	equal "$(columns symoff samples insn <<<"$output" | cut -d' ' -f1-3 | sed -n '1,4p;12,$p')" "$(
		cat <<-END
			main+0x0 1 mov
			main+0x5 400 test
			main+0x8 400 jne
			main+0xa 100 xor
			main+0x20 1 ret
			helper+0x0 300 inc
			helper+0x2 300 ret
		END
	)"
	lacks "$output" executions
}

@test "the weights and names are those of the keys" {
	local names=(overhead samples period vaddr symoff srcline inline sym dso event)
	pd-aggregate --annotate -d demo --top 99 demo.pd | columns "${names[@]}" | awk '$2' | sort >ours
	pd-aggregate -d demo --sort vaddr,symoff,srcline,inline,sym,dso demo.pd | columns "${names[@]}" |
		grep -v 'demo+0x' | sort >keys
	diff ours keys
	grep -q ' divides is_prime ' ours
}

@test "the samples of each instruction are those of perf annotate" {
	need_perf
	cc -O2 -g -o prog "$ROOT/examples/demo.c"
	record -e cpu-clock:u -F 5000 ./prog 1000000 >/dev/null
	perf annotate --stdio -n --no-source -s is_prime 2>/dev/null |
		awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print "0x" substr($3, 1, length($3) - 1), $1 }' >theirs
	with_code perf.data | pd-aggregate --annotate -S is_prime | columns vaddr samples >ours
	diff ours theirs
	[ "$(awk '{ sum += $2 } END { print sum }' ours)" -gt 50 ]
}

runs_in_100_turns() {
	columns executions | awk '{ ran[NR] = $1 } END { for (i = 1; i <= NR; i++) print 100 * ran[i] / ran[2] }'
}

@test "branch records give executions, shares taken and cycles" {
	run -0 --separate-stderr pd-aggregate --annotate branches.pd
	equal "$stderr" ''
	# No block that is recorded holds main's two ends.
	local truth=(0 100 100 25 25 25 25 75 100 100 0 0 75 75)
	runs_in_100_turns <<<"$output" | near 3 "${truth[@]}"
	# Four turns have 14 blocks, so 29 branches hold eight turns wherever the sample falls.
	pd-aggregate --annotate whole.pd | runs_in_100_turns | near 0.2 "${truth[@]}"
	columns taken <<<"$output" | sed 11,12d | near 1.5 - - 75 - - - 100 100 - 100 - 100
	# The modelled cycles of the block with the divide: six instructions, and 20 more.
	equal "$(columns insn cycles <<<"$output" | awk '$1 == "jmp" { print $NF }')" 26.00
	equal "$(columns mispredicted <<<"$output" | sed -n 3p)" \
		"$(mispredicted_at main+0x8)"
}

# The share of the recorded branches from there that were mispredicted, by the text stream.
mispredicted_at() {
	local vaddr
	vaddr=$(pd-aggregate --annotate branches.pd | columns symoff vaddr | awk -v at="$1" '$1 == at { print $2 }')
	pd-symbolize --text branches.pd | awk -F'\t' -v vaddr="$vaddr" '!/^#/ {
		count = 0
		for (i = 12; i <= NF; i++)
			if (sub(/^from=/, "", $i))
				count = split($i, from, ";")
			else if (sub(/^branch_flags=/, "", $i))
				split($i, flags, ";")
		for (i = 1; i <= count; i++)
			if (split(from[i], part, "|") && part[2] == vaddr) {
				all++
				wrong += flags[i] ~ /m/
			}
	} END { printf "%.2f\n", 100 * wrong / all }'
}

@test "-S keeps the branches of samples that were taken elsewhere" {
	equal "$(pd-aggregate --annotate -S helper branches.pd | columns overhead executions)" \
		"$(pd-aggregate --annotate branches.pd | columns sym overhead executions | sed -n 's/^helper //p')"
}

@test "columns come only with what the records hold" {
	"$RECORDER" -b 8 --no-cycles -c 50 ./counts
	run -0 pd-aggregate --annotate <(with_code perf.data)
	contains "$output" $'\texecutions\ttaken\tmispredicted\tsym_share'
	"$RECORDER" -b 8 --calls-only -c 50 ./counts
	run -0 --separate-stderr pd-aggregate --annotate <(with_code perf.data)
	lacks "$output" $'\texecutions'
	contains "$stderr" 'hold only some kinds of branch'
}

@test "each event has its own functions and counts" {
	run -0 pd-aggregate --annotate --top 1 every.pd whole.pd
	equal "$(columns event sym sym_rank <<<"$output" | uniq | paste -sd,)" \
		'cycles:u main 1,instructions:u main 1'
	equal "$(columns event executions <<<"$output" | grep -c 'instructions:u -')" 12
}

@test "the hottest few are chosen, and the rest is told" {
	pd-aggregate --sort sym demo.pd | columns sym | grep -v '+0x' >hottest
	run -0 --separate-stderr pd-aggregate --annotate demo.pd
	equal "$(columns sym <<<"$output" | uniq | head -2)" "$(head -2 hottest)"
	equal "$(columns sym_rank <<<"$output" | uniq | paste -sd' ')" '1 2 3 4 5'
	contains "$output" 'use --top or --symbols'
	equal "$(pd-aggregate --annotate --percent-limit 50 demo.pd | columns sym | uniq)" is_prime
	contains "$(pd-aggregate --annotate -S is_prim demo.pd 2>&1)" 'the nearest are is_prime'
}

@test "source and inlined calls are in the table, and in its drawing" {
	pd-aggregate --annotate -S is_prime --unfold demo.pd >table
	local call
	call=$(grep -n 'if (divides' "$ROOT/examples/demo.c" | cut -d: -f1)
	equal "$(columns insn inline inlined_in inlined_at <table | awk '$1 ~ /div/ { print $(NF - 2), $(NF - 1), $NF }' | uniq)" \
		"divides is_prime demo.c:$call"
	run -0 pd-format table
	contains "$output" "[divides] $(grep -o 'return .*% .*' "$ROOT/examples/demo.c" | head -1)  inlined at demo.c:$call"
	equal "$(sed 1d <<<"$output" | grep -cE ' [0-9a-f]{4} ')" "$(grep -vc '^#' table)"
}

@test "a source file that is newer than the binary is flagged" {
	cp "$ROOT/examples/demo.c" .
	cc -O2 -gdwarf-4 -o prog demo.c
	"$RECORDER" -c 100 ./prog 100 >/dev/null
	lacks "$(with_code perf.data | pd-aggregate --annotate -S is_prime 2>&1)" newer
	touch -d tomorrow demo.c
	run -0 --separate-stderr pd-aggregate --annotate -S is_prime -o table <(with_code perf.data)
	contains "$stderr" 'demo.c is newer than the binary'
	equal "$(columns source_state <table | sort -u)" newer
	contains "$(pd-format table)" '(file newer)'
}

@test "a source file whose checksum differs is flagged" {
	need clang
	cp "$ROOT/examples/demo.c" .
	clang -O2 -gdwarf-5 -o prog demo.c
	"$RECORDER" -c 100 ./prog 100 >/dev/null
	echo >>demo.c
	touch -d yesterday demo.c
	run -0 --separate-stderr pd-aggregate --annotate -d prog -o table <(with_code perf.data)
	contains "$stderr" 'demo.c has another checksum'
	contains "$(pd-format table)" '(file changed)'
}

@test "a function without code is passed over, and its weight is told" {
	{ pd-symbolize --text every.pd | grep -v '^#end' && EVENT=instructions:u sample app 8709 ghost && echo '#end'; } >in.txt
	run -0 --separate-stderr pd-aggregate --annotate --top 1 in.txt
	equal "$stderr" ''
	contains "$output" 'there is no code for ghost (75.0% of instructions:u): '
	equal "$(columns sym <<<"$output" | uniq)" main
	run -0 --separate-stderr pd-aggregate --annotate -S ghost in.txt
	contains "$stderr" 'there is no code for ghost'
}

@test "samples that do not fit the code are told" {
	local start
	start=$(pd-aggregate --sort addr,symoff every.pd | columns symoff addr | sed -n 's/^helper+0x0 counts+//p')
	pd-symbolize --text every.pd >in.txt
	run -0 --separate-stderr pd-aggregate --annotate <(sed "s/frames=1|$start|/frames=1|$(printf %#x $((start + 1)))|/" in.txt)
	contains "$stderr" '50.0% of the samples in helper lie inside an instruction'
	run -0 --separate-stderr pd-aggregate --annotate <(sed "s/frames=1|$start|/frames=1|0xffff|/" in.txt)
	contains "$stderr" '300 of the samples in helper (10.3% of instructions:u) lie beyond its code'
}

@test "blocks that do not fit the code are told" {
	# As if the records had passed over every jmp.
	run -0 --separate-stderr pd-aggregate --annotate <(pd-symbolize --text branches.pd | sed '/^#/s/|j?|/|j|/g')
	contains "$stderr" 'of the blocks recorded in main do not fit its code'
}

@test "a stream without code is refused, with the cure" {
	run -1 pd-aggregate --annotate <(pd-decode every.data | pd-symbolize)
	contains "$output" 'pd-symbolize --code'
	lacks "$output" '#columns'
}

@test "what makes no sense with --annotate is wrong usage" {
	local flags
	for flags in -g -b --children --branch-history --samples '--order key' '--peek f' '--sort sym' '--hide f'; do
		# shellcheck disable=SC2086
		run -2 pd-aggregate /dev/null --annotate $flags
		contains "$output" --annotate
	done
	run -2 pd-aggregate --unfold /dev/null
}
