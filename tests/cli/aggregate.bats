#!/usr/bin/env bats
load common
load aggregate

# tree_of SYMBOL OPTION...: the nodes under that row.
tree_of() {
	profile | pd-aggregate --sort sym "${@:2}" | columns sym depth overhead frame |
		awk -v sym="$1" '$1 == sym && $2 { print $2, $3, $4 }' | paste -sd,
}

@test "the table is as pd-stream(5) says, and -n changes nothing" {
	{ sample b 30 f && sample a 30 f && sample a 20 g count=7 && sample a 20 g; } >in.txt
	run -0 pd-aggregate --sort comm,sym in.txt
	equal "$output" "$(tr ' ' '\t' <<-END
		#pd-table 1
		#columns overhead samples period comm sym event
		#types overhead=share:% samples=amount:samples period=amount:nanoseconds comm=text sym=text event=text
		#total cpu-clock 10 100
		#unit cpu-clock nanoseconds
		40.00 8 40 a g cpu-clock
		30.00 1 30 a f cpu-clock
		30.00 1 30 b f cpu-clock
		#end
	END
	)"
	equal "$(pd-aggregate -n -s comm,symbol in.txt)" "$output"
	contains "$(pd-aggregate in.txt)" $'period\tcomm\tdso\tsym\tevent\n'
}

@test "every key has its value" {
	sed -n 2p "$ROOT/tests/formats/samples-1.txt" >in.txt
	local keys=(event comm pid tid cpu dso sym inline srcline srcfile addr stop time)
	run -0 pd-aggregate --sort "$(IFS=, && echo "${keys[*]}")" in.txt
	equal "$(columns "${keys[@]}" <<<"$output")" \
		'cpu-clock prog 100 100 0 prog work(int) step step.h:7 step.h prog+0x1234 complete 1.000000000'
	lacks "$output" $'time\tevent'
	equal "$(pd-aggregate -s srcline --full-source-path in.txt | columns srcline)" /src/step.h:7
	equal "$(pd-aggregate -s inline --children in.txt | columns inline overhead children | paste -sd,)" \
		'step 100.00 100.00,main 0.00 100.00,work(int) 0.00 100.00'
}

@test "wrong usage is one line and status 2" {
	run -2 pd-aggregate --sort sym,colour /dev/null
	contains "$output" "unknown key 'colour'; the keys are comm, pid"
	local flags
	for flags in '-g fractal,sideways' -g101 '--sort symbol_from' '-b --children' '--samples -g' \
		'--time-quantum 0' '--time-quantum 1h' '--top 0' '--focus (' --nonsense --sort; do
		# shellcheck disable=SC2086
		run -2 pd-aggregate /dev/null $flags
		equal "${#lines[@]}" 1
	done
}

@test "events stay apart unless like ones are merged" {
	{
		EVENT=cpu_core/cycles/u sample a 30 f
		EVENT=cpu_atom/cycles/u sample a 10 g
		EVENT=cpu_atom/instructions/ sample a 7 f
	} >in.txt
	equal "$(pd-aggregate in.txt | columns overhead | sort -u)" 100.00
	equal "$(pd-aggregate --merge-events in.txt | columns overhead sym event | paste -sd,)" \
		'75.00 f cycles:u,25.00 g cycles:u,100.00 f instructions'
}

@test "functions that share a name stay apart" {
	{
		sample a 3 helper 'frames=0|0x10|-|0x10|-|a.c|helper|-|0'
		sample a 1 helper 'frames=0|0x20|-|0x20|-|b.c|helper|-|0'
	} >in.txt
	equal "$(pd-aggregate -s sym in.txt | columns period sym | paste -sd,)" '3 helper,1 helper'
}

@test "--children counts recursion once" {
	equal "$(profile | pd-aggregate -s sym --children | columns sym children children_period overhead samples | paste -sd,)" \
		'main 100.00 100 5.00 1,leaf 75.00 75 75.00 3,work 70.00 70 20.00 1'
}

@test "graph trees are shares of the total, in either order" {
	equal "$(tree_of leaf -g)" '1 75.00 leaf,2 50.00 work,3 40.00 main,3 10.00 work,4 10.00 main,2 25.00 main'
	equal "$(tree_of leaf -g caller,20)" '1 75.00 main,2 50.00 work,3 40.00 leaf,2 25.00 leaf'
	equal "$(tree_of leaf -G -g 0,2)" '1 75.00 main,2 50.00 work'
	equal "$(tree_of work --children -g)" \
		'1 50.00 work,2 40.00 leaf,2 10.00 work,3 10.00 leaf,1 20.00 main,2 20.00 work'
	lacks "$(profile | pd-aggregate -g none)" depth
}

@test "a fractal node is a share of its whole parent, even as an only child" {
	equal "$(tree_of main --children -g fractal,15)" \
		'1 100.00 main,2 70.00 work,3 57.14 leaf,2 25.00 leaf'
	equal "$({ sample a 90 'main' && sample a 10 'main;f'; } |
		pd-aggregate -s comm -g fractal,caller | columns overhead frame | tail -1)" '10.00 f'
}

@test "a flat chain has its own weight, not that of its extensions" {
	equal "$(tree_of main --children -g flat,15)" \
		'1 40.00 main,2 40.00 work,3 40.00 leaf,1 25.00 main,2 25.00 leaf,1 20.00 main,2 20.00 work'
	equal "$(tree_of leaf -g folded,15)" '1 40.00 leaf;work;main,1 25.00 leaf;main'
}

@test "a very deep stack makes a tree" {
	sample a 1 "$(seq -f f%g -s ';' 15000)" >in.txt
	equal "$(pd-aggregate -g in.txt | columns depth frame | tail -1)" '15000 f1'
}

@test "questions leave percentages relative to the whole" {
	ask() { profile | pd-aggregate -s sym "$@" | columns overhead sym | paste -sd,; }
	equal "$(ask --symbols work,main)" '20.00 work,5.00 main'
	equal "$(ask --dsos other)" ''
	equal "$(ask --focus '^wo')" '50.00 leaf,20.00 work'
	equal "$(ask --ignore work --focus leaf)" '25.00 leaf'
	equal "$(ask --hide leaf)" '70.00 work,30.00 main'
	equal "$(ask --hide .)" '100.00 [hidden]'
	equal "$(ask --top 1)" '75.00 leaf'
	equal "$(ask --percent-limit 20)" '75.00 leaf,20.00 work'
	equal "$(profile | pd-aggregate -s sym --children -S work | columns children sym)" '70.00 work'
}

@test "--sort time puts samples in slots" {
	{ TIME=1.04 sample a 1 f && TIME=1.26 sample a 2 f && TIME=1.29 sample a 4 f; } >in.txt
	equal "$(pd-aggregate -s time in.txt | columns period time | paste -sd,)" '6 1.200000000,1 1.000000000'
	equal "$(pd-aggregate -s time --time-quantum 1s in.txt | columns period time)" '7 1.000000000'
}

@test "--samples combines equal samples and changes no report" {
	{ profile && PID=7 profile; } >in.txt
	equal "$(pd-aggregate --samples --text in.txt | grep -c count=2)" 5
	equal "$(pd-aggregate --samples in.txt | pd-aggregate --children -g)" "$(pd-aggregate --children -g in.txt)"
	equal "$(pd-aggregate --samples -s pid in.txt | pd-aggregate -s pid | columns pid period | paste -sd,)" '7 100,100 100'
	equal "$(pd-aggregate --samples "$ROOT/tests/formats/samples-1.pd" | pd-aggregate 2>&1)" \
		"$(pd-aggregate "$ROOT/tests/formats/samples-1.pd" 2>&1)"
}

@test "a healthy profile, and one with 1% of broken stacks, say nothing" {
	{ sample a 99 f stop=complete && sample a 1 f stop=bad-frame; } >in.txt
	run -0 --separate-stderr pd-aggregate in.txt
	equal "${stderr-}" ''
	lacks "$output" '#note'
}

@test "notes are told once, with their share and their cure, and kept in the table" {
	run -0 --separate-stderr pd-aggregate "$ROOT/tests/formats/samples-1.txt"
	local told=${stderr-}
	equal "$(wc -l <<<"$told")" 4
	contains "$told" '2 samples were lost while recording (25.0% of'
	contains "$told" '75.0% of the weight of cpu-clock has broken stacks (truncated), ending in libgone.so'
	contains "$told" 'dwarf,16384'
	contains "$told" '75.0% of the weight of cpu-clock passes through code without names, though none was sampled in it: /opt/example/libgone.so'
	equal "$(grep '^#note' <<<"$output" | cut -f3)" "${told//pd-aggregate: /}"

	run -0 --separate-stderr pd-aggregate -q "$ROOT/tests/formats/samples-1.txt"
	equal "${stderr-}" ''
	run -0 pd-aggregate --comms prog "$ROOT/tests/formats/samples-1.txt"
	lacks "$output" libgone
}

@test "a larger copy is not the cure for a frame that is out of reach" {
	sample a 1 f stop=truncated stack_needed=4294967295 >in.txt
	run -0 pd-aggregate <(pd-aggregate --samples in.txt)
	contains "$output" 'where no copy reaches'
	lacks "$output" 'dwarf,'
}

@test "a report of callers says if pd-unwind was left out" {
	grep 'regs=' "$ROOT/tests/formats/samples-1.txt" >in.txt
	lacks "$(pd-aggregate in.txt 2>&1)" pd-unwind
	contains "$(pd-aggregate --children in.txt 2>&1)" '100.0% of the weight lacks its user callers'
	contains "$(pd-format --folded --event page-faults "$ROOT/tests/formats/samples-1.pd" 2>&1)" 'put pd-unwind after'
	contains "$(pd-aggregate --samples in.txt | pd-aggregate -g 2>&1)" '1 samples lack their user callers'
}

@test "totals that overflow are not passed off as right" {
	{ sample a 18446744073709551615 f && sample a 2 f; } >in.txt
	run -0 --separate-stderr pd-aggregate in.txt
	contains "${stderr-}" 'the totals are wrong'
}

@test "the trees of a deep stack are written as they are made" {
	need_plain_build
	need /usr/bin/time
	sample prog 7 "$(seq -f f%g -s ';' 1500)" >in
	printf '#note\tother\tsomething\n' >>in
	/usr/bin/time -o kilobytes -f %M pd-aggregate -q --sort sym --children -g in >table
	[ "$(<kilobytes)" -lt 60000 ]
	contains "$(head table)" something
	equal "$(columns depth <table | grep -cx 0) $(grep -c '^#pd-table' table) $(tail -n 1 table)" "1500 1 #end"
	equal "$(columns sym frame <table | grep -c '^f1 f[0-9]*$')" 1500
}

@test "stacks that end in libc are no reproach to the program, unless nearly all do" {
	in_libc() { DSO=libc.so.6 sample prog "$1" malloc stop=no-frame-pointer && sample prog 50 'main;f' stop=complete; }
	told=$(in_libc 50 | pd-aggregate -g 2>&1 >/dev/null)
	contains "$told" "50.0% of the weight lacks its callers, since \`perf record -g\` cannot see past this system's libc.so.6"
	lacks "$told" pointer
	contains "$(in_libc 5000 | pd-aggregate 2>&1 >/dev/null)" -fno-omit-frame-pointer
}

# stacks PROGRAM: the samples that an awk program makes with put(WEIGHT, STACK, LEAF).
stacks() {
	awk 'function put(weight, stack, leaf) {
		printf "-\tcycles\t-\t-\t-\tapp\t%d\tapp\t%s\t%s;%s\t-\n", weight, leaf, stack, leaf
	} BEGIN { srand(1) } '"BEGIN { $1 }"
}

@test "stacks are found again after more frames than one and two bytes can number" {
	stacks 'for (i = 0; i < 70000; i++) {
		if (i % 100 == 0) put(100, "main;a;b", "c")
		put(1, "main", "f" i)
	}' | pd-aggregate --sort sym --children -g --top 3 >table
	equal "$(columns sym depth period frame <table | awk '$2' | paste -sd,)" \
		"$(printf '%s\n' 'main 1 140000 main' 'main 2 70000 a' 'main 3 70000 b' 'main 4 70000 c' \
			'c 1 70000 main' 'c 2 70000 a' 'c 3 70000 b' 'c 4 70000 c' \
			'a 1 70000 a' 'a 2 70000 b' 'a 3 70000 c' | paste -sd,)"
}

@test "a million light frames at the ends of the stacks change no tree above them" {
	local length
	for length in 1 400; do
		stacks 'for (i = 0; i < '$length'; i++) tail = tail ";tail"
		for (i = 0; i < 3000; i++) {
			stack = "main"
			for (depth = rand() * 9; depth > 0; depth--) stack = stack ";f" int(rand() ^ 3 * 12)
			if (i % 20) put(1 + i % 7, stack ";own" i tail, "tail")
			else put(1 + i % 7, stack, "f" i % 12)
		}' | pd-aggregate --sort sym --children -g | columns sym depth samples period frame |
			grep -v ^tail >"trees-$length"
	done
	grep -q '^f0 5 ' trees-1
	cmp trees-1 trees-400
}

@test "trees are whole when their rows are gathered in several batches" {
	stacks 'for (i = 0; i < 70000; i++) {
		stack = "main"
		for (depth = 0; depth < 20; depth++) stack = stack ";f" int(rand() * 500)
		put(1 + i % 7, stack, "leaf")
	}' | pd-aggregate --sort sym --children -g fractal,60 >table
	equal "$(columns sym depth period children_period <table |
		awk '!$2 { whole = $4 } $2 == 1 && $3 == whole { good++ } END { print good }')" 502
}
