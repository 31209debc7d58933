#!/usr/bin/env bats
# Tables drawn for people.
load common
load format

SAVED=$ROOT/tests/formats/table-1.tsv

# on_terminal COLUMNS COMMAND
on_terminal() {
	env -u COLUMNS TERM=xterm SHELL="$BASH" script -qec "stty cols $1; $2" /dev/null </dev/null |
		tr -d '\r'
}

# The part below the totals and notes.
body() {
	sed '1,/^$/d'
}

# one_name NAME WIDTH: how a name is shown in that many columns.
one_name() {
	printf '#columns\tsym\n%s\n' "$1" | pd-format --width "$2" | tail -n 1
}

@test "a call graph has totals and notes on top, and a percentage wherever the weight changes" {
	equal "$(pd-format "$SAVED")" "cpu-clock: 10 samples, period 10000 ns (10.00 us)
Call graph: trees, caller first; percentages are of the event's total
Note: 3 samples were lost; record with a larger -m

Children    Self  Samples  Period  Command  Symbol
  90.00%   0.00%        0       0  server   main
  └─ 90.00% main
     │      handle
     ├─ 60.00% parse (inlined)
     │         scan
     │  20.00% refill
     └─ 30.00% sys_read

  30.00%  30.00%        2    3000  server   sys_read
  10.00%  10.00%        2    1000  logger   tab\\there
  └─ 10.00% tab\\there"
}

@test "a locale without UTF-8 gets ASCII" {
	run -0 env LC_ALL=C pd-format "$SAVED"
	contains "$output" '     |- 60.00% parse'
	equal "$(LC_ALL=C grep -c '[^ -~]' <<<"$output")" 0
}

@test "flat chains are drawn one by one, each with its own weight" {
	{ sample p 30 'main;a' && sample p 10 'main;b;a'; } >run.txt
	equal "$(pd-aggregate --sort sym -g flat,0,caller run.txt | pd-format | body | tail -n +3)" \
		'  ├─ 75.00% main
  │         a
  └─ 25.00% main
            b
            a'
}

@test "in a fractal graph an only child does not claim its parent's own weight" {
	{ sample p 30 'main;a' && sample p 10 'main'; } >run.txt
	run -0 pd-format --top 1 <(pd-aggregate --sort sym --children -g fractal,0,caller run.txt)
	contains "$output" 'percentages are of the parent'
	contains "$output" ' 75.00% a'
}

@test "a tree shows periods or counts in place of percentages when asked" {
	{ sample p 3000 'main;a' count=2 && sample p 100 'main;b;a'; } >run.txt
	equal "$(pd-aggregate --sort sym -g graph,0,caller,period run.txt | pd-format | tail -n 4)" \
		'  └─ 3100 main
     ├─ 3000 a
     └─  100 b
             a'
	run -0 pd-format <(pd-aggregate --sort sym -g graph,0,caller,count run.txt)
	contains "$output" 'numbers are samples'
	contains "$output" '├─ 2 a'
}

@test "a branch's cycles and prediction stand beside its frame" {
	tabs >t.tsv <<-'EOF'
		#columns  overhead  period  sym  depth  frame  cycles  predicted  iterations
		100.00  1  f  0  -  -  -  -
		100.00  1  f  1  f a.c:3 iter:9  4.5  90.0  9
		100.00  1  f  2  f a.c:5  -  -  -
	EOF
	equal "$(pd-format t.tsv)" 'Overhead  Period  Symbol
 100.00%       1  f
  └─100.00% f a.c:3 iter:9 cycles:4.5 predicted:90.0%
            f a.c:5'
}

@test "each event has its own section, unless the rows are mixed" {
	{ sample p 5 a && sample p 3 b && EVENT=faults sample p 1 c; } | pd-aggregate --sort sym >t.tsv
	equal "$(pd-format t.tsv | body)" 'Event cpu-clock
Overhead  Samples  Period  Symbol
  62.50%        1       5  a
  37.50%        1       3  b

Event faults
Overhead  Samples  Period  Symbol
 100.00%        1       1  c'
	contains "$(sed -e '/\tb\t/{h;d}' -e "\$G" t.tsv | pd-format)" '37.50%        1       3  b       cpu-clock'
}

@test "a script's table is aligned, wide characters too" {
	equal "$(printf '#columns\thost\tcost\n東京\t5\nlondon\t-12.5\né\t-\n' | pd-format)" 'host     cost
東京        5
london  -12.5
é           -'
}

@test "a long name loses its least telling part first" {
	local name='void ns::table<std::pair<int, long> >::insert<float const>(int, long) [clone .cold]'
	equal "$(one_name "$name" 100)" "$name"
	equal "$(one_name "$name" 80)" \
		'void ns::table<std::pair<…> >::insert<float const>(int, long) [clone .cold]'
	equal "$(one_name "$name" 50)" 'void ns::table<…>::insert<…>(…) [clone .cold]'
	equal "$(one_name "$name" 20)" 'ns::table::insert'
	equal "$(one_name 'Token<(char)48, (char)57, Number>::parse(Input&)' 46)" \
		'Token<(…)48, (…)57, Number>::parse(Input&)'
	equal "$(one_name 'operator<<(std::ostream&, thing const&)' 20)" 'operator<<(…)'
	equal "$(one_name 'some::deeply::nested::module::function' 20)" '…d::module::function'
	equal "$(one_name 'a_very_long_plain_function_name' 20)" 'a_very_…unction_name'
}

@test "brackets that belong to a name survive its shortening" {
	shown() { sample a 1 "$1" | pd-aggregate --sort sym | pd-format --width "$2" | tail -n 1; }
	lists='<first_argument, second_argument>(first_argument const&, second_argument const&)'
	contains "$(shown "void db::(anonymous namespace)::flush$lists" 64)" '  db::(anonymous namespace)::flush'
	for width in {40..70}; do
		row=$(shown 'main.(*ConnectionPool).AcquireIdleSlot' "$width")
		contains "$row" IdleSlot
		lacks "$row" 'main..'
		lacks "$row" '(…)'
	done
}

@test "no line is wider than the window, however deep the tree" {
	local stack=main level width
	for level in {1..80}; do
		stack+=";a_function_with_quite_a_long_name_関数_$level"
		sample a-long-command 1 "$stack;leaf"
	done >run.txt
	pd-aggregate --children -g graph,0,caller run.txt >t.tsv
	for width in 50 80 160; do
		pd-format --top 3 --width "$width" t.tsv >out
		[ "$(wc -L <out)" -le "$width" ]
		grep -q '_80$' out
	done
}

@test "a column that gives way to names is named" {
	sample prog 1000000 a_function_with_quite_a_long_name | pd-aggregate >t.tsv
	equal "$(pd-format --width 72 t.tsv | body)" 'Left out: Period (too narrow a window)
Overhead  Samples  Command  Shared Object  Symbol
 100.00%        1  prog     prog           a_function_…quite_a_long_name'
}

@test "only a terminal gets colour and shortened names, and NO_COLOR is honoured" {
	need script
	sample prog 1 "$(printf 'x%.0s' {1..200})" >run.txt
	pd-aggregate run.txt >t.tsv
	COLUMNS=80 pd-format t.tsv >piped
	is_harmless piped
	[ "$(wc -L <piped)" -gt 200 ]
	contains "$(NO_COLOR='' on_terminal 80 'pd-format t.tsv')" $'\e[0;31m100.00%'
	NO_COLOR=1 on_terminal 70 'pd-format t.tsv' >plain
	is_harmless plain
	equal "$(wc -L <plain)" 70
	equal "$(NO_COLOR=1 on_terminal 70 'pd-aggregate run.txt')" "$(<plain)"
}

@test "a block diff lists blocks under their functions" {
	equal "$(block_diff | pd-format)" 'Old cycles: 100 samples, period 5000
New cycles: 120 samples, period 6000
Old, New and Delta are cycles a pass; Impact is a share of all old cycles.

    Old    New  Delta  95% CI   Impact  Old Count  New Count  Match     Offsets     Lines

churn  div  80.00% of baseline
  10.75  18.00  +7.25   ±0.50  +12.00%          8          4  source    0x10..0x24  div.c:22..25
   5.00   5.00  -0.10   ±0.30   -0.20%          9          9  source    0x0..0x8    div.c:20..flag.h:7

main  div  20.00% of baseline
      -   7.00      -       -        -          0          3  only-new  0x4..0x4    div.c:40'
}

@test "only a change beyond its interval is coloured" {
	run -0 pd-format --color always <(block_diff)
	contains "$output" $'\e[0;31m+7.25'
	lacks "$output" $'\e[0;32m'
}

@test "--hist charts old and new cycles on one axis, and follows its rows" {
	contains "$(block_diff | pd-format --hist)" 'div.c:22..25
      old    10 ▃▆······· 18 cycles
      new    10 ········▇ 18 cycles
'
	equal "$(block_diff | pd-format --hist --symbols main | grep 'cycles$')" \
		'      new     7 ▇ 7 cycles'
	run -1 pd-format --hist <(block_diff | grep -v 0x24)
	contains "$output" 'does not fit that row'
}

@test "an ordinary diff is drawn in points, and --percent-limit keeps what has grown" {
	{ sample p 90 kept count=900 && sample p 10 gone count=100; } >old.txt
	{ sample p 60 kept count=600 && sample p 40 fresh count=400; } >new.txt
	run -0 pd-format --percent-limit 20 <(pd-blockdiff -c delta --sort sym old.txt new.txt)
	[[ ${lines[-2]} =~ ^\ +0.00%\ +40.00%\ +\+40.00%\ +±[0-9.]+%.*only-new\ +fresh$ ]]
	[[ ${lines[-1]} =~ ^\ +90.00%\ +60.00%\ +-30.00%.*kept$ ]]
}

@test "a terminal shows each note once, and a saved table still draws its notes" {
	need script
	{ sample prog 1 f && printf '#note\tother\tsomething odd\n'; } >in
	on_terminal() { script -qec "$1" /dev/null </dev/null | grep -c 'something odd'; }
	equal "$(on_terminal 'pd-aggregate in')" 1
	equal "$(on_terminal 'pd-aggregate in | tee table | pd-format')" 1
	equal "$(on_terminal 'pd-format <table')" 1
	sample prog 1 f >plain
	equal "$(on_terminal 'pd-blockdiff -c delta in plain')" 1
	equal "$(on_terminal 'pd-blockdiff -c delta in plain | pd-format')" 1

	{ sample prog 1 f && printf '#note\tdamage\tsomething odd\n'; } >damaged
	contains "$(script -qec 'pd-aggregate damaged | head -n -1 | pd-format' /dev/null </dev/null)" "no #end line"
}
