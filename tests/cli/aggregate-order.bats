#!/usr/bin/env bats
# pd-aggregate --order key: the order, the bars and their gaps, and pd-format on such a table.
load common

# sized PERIOD:SIZE...: a sample for each, with the label @n.
sized() {
	local word
	for word; do
		sample app "${word%%:*}" f "@n=${word#*:}"
	done
}

# The lines below the titles of the table on standard input, in ASCII, each
# without its shares and counts.
drawn() {
	LC_ALL=C pd-format | sed -E '1,/Samples|Branches/d; s/^( +[0-9.]+%)+ +[0-9]+ +//; s/ +/ /g'
}

bar() {
	printf "%$1s" '' | tr ' ' "${2:-#}"
}

@test "rows go by key, and numbers by value; weight is the default" {
	{ sized 1:100 2:9 5:-3 4:word 3:10 && sample app 9 f; } >in.txt
	equal "$(pd-aggregate --sort @n --order key in.txt | columns @n | xargs)" "-3 9 10 100 word -"
	pd-aggregate --sort @n --order key --order weight in.txt | cmp - <(pd-aggregate --sort @n in.txt)
	equal "$(diff <(pd-aggregate --sort @n in.txt | sort) \
		<(pd-aggregate --sort @n --order key in.txt | sort) | grep '^[<>]')" $'> #meta\torder\tkey'
	lacks "$(pd-aggregate --sort @n in.txt | LC_ALL=C pd-format)" '#'
	run -2 pd-aggregate --order size in.txt
	run -2 pd-aggregate --order key --samples in.txt
}

@test "--top and --percent-limit choose the heaviest rows, alike in both tools" {
	{
		sized 1:1 30:2 5:3 30:4 34:5
		EVENT=faults sized 1:1 2:2 3:3
		sample app 30 'f;g' @n=1
	} >in.txt
	equal "$(pd-aggregate --sort @n --order key --top 2 in.txt | columns event @n | xargs)" \
		"cpu-clock 1 cpu-clock 5 faults 2 faults 3"
	local shape limit
	for shape in '--sort @n' '--sort @n,sym --children' '--sort sym,@n -g --children'; do
		for limit in --top={1,2,3,4} --percent-limit=20; do
			# shellcheck disable=SC2086 # split into words
			diff <(pd-aggregate --order key $shape "$limit" in.txt | pd-format --csv) \
				<(pd-aggregate --order key $shape in.txt | pd-format --csv "$limit")
		done
	done
}

@test "bars are in proportion, and a little is not nothing" {
	sized 8000:1 4100:2 1:4 0:8 | pd-aggregate --sort @n:log2 --order key >table
	equal "$(drawn <table)" "8000 1 $(bar 40)
4100 2 $(bar 21)
1 4 .
0 8"
	equal "$(pd-format table | tail -n 3 | awk '{ print $5 }' | xargs)" "████████████████████▌ ▏"
}

@test "missing powers of two are told, on both sides of zero" {
	equal "$(sized 1:{-9,-2,0,5,8,64,word} | pd-aggregate --sort @n:log2 --order key | drawn |
		sed 's/^1 //; s/ #*$//')" "-16
 -- 2 groups without a row
-2
 -- 1 group without a row
0
 -- 2 groups without a row
4
8
 -- 2 groups without a row
64
word"
	contains "$(sized 1:{-1,2} | pd-aggregate --sort @n:log2 --order key | drawn)" "2 groups"
	lacks "$(sized 1:{0,0.25,0.5,1} | pd-aggregate --sort @n:log2 --order key | drawn)" without
	lacks "$(sized 1:{1,64} | pd-aggregate --sort @n --order key | drawn)" without
}

@test "missing time slots are told, whatever the quantum and the other keys" {
	{
		TIME=10.01 sample b 1 f && TIME=10.11 sample b 1 f && TIME=10.51 sample b 1 f
		TIME=10.91 sample c 1 f && TIME=9.99 sample a 1 f && TIME=- sample c 1 f
	} >in.txt
	gaps() { pd-aggregate --order key "$@" in.txt | drawn | awk '{ printf "%s,", $1 == "--" ? $2 : NF ? "row" : "" }'; }
	equal "$(gaps --sort time)" row,row,row,3,row,3,row,row,
	equal "$(gaps --sort time --time-quantum 250ms)" row,row,1,row,row,row,
	equal "$(gaps --sort time,comm)" row,row,row,3,row,3,row,row,
	equal "$(gaps --sort comm,time)" row,,row,row,3,row,,row,row,
}

@test "each event has its own scale and its own gaps" {
	{ sized 1000:1 500:2 && EVENT=faults sized 2:64 1:128; } >in.txt
	local keys
	for keys in @n:log2 event,@n:log2; do
		pd-aggregate --sort "$keys" --order key in.txt | drawn >picture
		equal "$(grep -o '#*$' picture | xargs)" "$(bar 40) $(bar 20) $(bar 40) $(bar 20)"
		lacks "$(cat picture)" without
	done
}

@test "children are told from self, and trees stay under their rows" {
	{ sample app 10 main && sample app 30 'main;work'; } >in.txt
	pd-aggregate --sort sym --children -g --order key in.txt >table
	contains "$(LC_ALL=C pd-format table)" "Bars: # self, = in callees"
	equal "$(drawn <table | grep '#')" "10 main $(bar 10)$(bar 30 =)
30 work $(bar 30)"
	sample app 90 'zz' >>in.txt
	equal "$(pd-aggregate --sort sym -g --order key in.txt | columns sym frame | xargs)" \
		"main - main main work - work work work main zz - zz zz"
}

@test "branches are drawn by their count" {
	BRANCHES='z>y;z>y;a>b' sample app 7 f | pd-aggregate -b --sort symbol_from --order key >table
	equal "$(drawn <table)" "- - a $(bar 20)
- - z $(bar 40)"
}

@test "bars fit the screen, and have colour only where the rest has" {
	{ sample app 9 "$(bar 90 x)" && TIME=2 sample app 5 g; } >in.txt
	pd-aggregate --sort time,sym --order key in.txt >table
	local width
	for width in 56 60 80 100 200; do
		LC_ALL=C pd-format --width $width table >picture
		[ "$(wc -L <picture)" -le $width ]
		equal "$(grep -c '####$' picture)" 2
	done
	contains "$(pd-format --color always table)" $'\e[0;36m█'
	need script
	on_terminal() { COLUMNS=70 TERM=xterm script -qec "$*" /dev/null </dev/null | tr -d '\r'; }
	equal "$(NO_COLOR=1 on_terminal pd-aggregate --sort time,sym --order key in.txt)" \
		"$(pd-format --width 70 table)"
}
