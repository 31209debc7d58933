#!/usr/bin/env bats
# Reading tables, choosing their rows, and CSV, JSON and Markdown.
load common
load format

SAVED=$ROOT/tests/formats/table-1.tsv

# refused STATUS TEXT PART [OPTION]...: the table TEXT gets one line, which holds PART.
refused() {
	printf %b "$2" >bad.tsv
	run "-$1" --separate-stderr pd-format "${@:4}" bad.tsv
	equal "$output" ''
	# shellcheck disable=SC2154
	equal "${#stderr_lines[@]}" 1
	contains "${stderr_lines[0]}" "$3"
}

@test "a saved version 1 table opens" {
	run -0 pd-format --csv "$SAVED"
	equal "${#lines[@]}" 11
	equal "${lines[0]}" overhead,samples,period,comm,sym,event,children,children_period,depth,frame
	equal "${lines[1]}" 0.00,0,0,server,main,cpu-clock,90.00,9000,0,
	equal "${lines[4]}" '60.00,6,6000,server,main,cpu-clock,,,3,parse (inlined)'
}

@test "a table reads the same as people save it" {
	local expected
	expected=$(pd-format "$SAVED")
	equal "$(sed 's/$/\r/' "$SAVED" | pd-format)" "$expected"
	equal "$({ printf '\xef\xbb\xbf' && cat "$SAVED"; } | pd-format)" "$expected"
	equal "$(sed G "$SAVED" | pd-format)" "$expected"
	equal "$(printf %s "$(<"$SAVED")" | pd-format 2>&1)" "$expected"
	equal "$(sed 's/$/\t\t/' "$SAVED" | pd-format 2>&1)" "$expected"
}

@test "# lines may be anywhere, and unknown ones and minor versions are passed over" {
	local expected
	expected=$(pd-format "$SAVED")
	equal "$({ grep -v '^#' "$SAVED" && grep '^#' "$SAVED" | sort -r; } | pd-format 2>&1)" "$expected"
	equal "$(sed -e '1s/$/.7/' -e '2a#colour\tblue' -e '/^#total/s/$/\tmore/' "$SAVED" | pd-format)" \
		"$expected"
}

@test "a malformed table is refused by line" {
	refused 1 '#pd-table\t2.0\n#columns\ta\n' 'bad.tsv:1: this table is version 2.0'
	refused 1 '#columns\ta\tb\n1\t2\n\n3\n' 'bad.tsv:4: this row has 1 field, but the table has 2'
	refused 1 '#columns\ta\n1\t2\n' 'bad.tsv:2: this row has 2 fields'
	refused 1 '#columns\ta\ta\n' "bad.tsv:1: two columns are named 'a'"
	refused 1 '#pd-table\t1\n#columns a b\n' 'bad.tsv:2: #columns needs tabs'
	refused 1 '#columns\ta\n#total\tcycles\t1,000\t5\n' 'bad.tsv:2: #total needs'
	refused 1 '#pd-table\t1\n1\n#end\n' 'no #columns line'
	refused 1 "$(two_events && two_events)" 'bad.tsv:11: a second table'
}

@test "a respelled measure is refused, not taken for 0" {
	refused 1 '#columns\toverhead\tsym\n1.5\tf\n12,5\tg\n' "bad.tsv:3: overhead in row 2 is '12,5'"
	refused 1 '5\t1,000\n#columns\toverhead\tperiod\n' "period in row 1 is '1,000'"
	refused 1 '#columns\toverhead\tdepth\tframe\n5\t1.0\tf\n' "depth in row 1 is '1.0'"
	equal "$(printf '#columns\toverhead\tperiod\n  1.50\t\n' | pd-format --json)" \
		'{"overhead":1.50,"period":null}'
	equal "$(printf '#columns\tperiod\nQ1\n' | pd-format --json)" '{"period":"Q1"}'
}

@test "a table cut short is drawn with a warning, or refused under --strict" {
	two_events | sed -n 1,6p >cut.tsv
	run -0 --separate-stderr pd-format cut.tsv
	contains "$output" 'Note: the table has no #end line'
	# shellcheck disable=SC2154
	equal "$stderr" 'pd-format: cut.tsv: the table has no #end line, so rows may be missing'
	run -1 pd-format --strict -o out.txt cut.tsv
	[ ! -e out.txt ]
}

@test "a table's notes are shown but not told again" {
	run -0 --separate-stderr pd-format "$SAVED"
	contains "$output" 'Note: 3 samples were lost'
	equal "$stderr" ''
}

@test "--top counts each event's rows" {
	equal "$(two_events | pd-format --csv --top 1 | cut -d, -f7 | xargs)" 'sym serve load'
}

@test "--top and --percent-limit take a row's tree with it" {
	equal "$(pd-format --csv --top 1 "$SAVED" | cut -d, -f9 | xargs)" 'depth 0 1 2 3 4 5 3'
	# main has no weight of its own, and stays for that of its children.
	equal "$(pd-format --csv --percent-limit 30 "$SAVED" | cut -d, -f9 | xargs)" \
		'depth 0 1 2 3 4 5 3 0'
}

@test "a filter leaves percentages relative to the whole" {
	equal "$(two_events | pd-format --csv --dsos libc.so.6 | cut -d, -f1,7 | xargs)" \
		'overhead,sym 30.00,memcpy 20.00,malloc'
	equal "$(two_events | pd-format --csv --symbols load | cut -d, -f1 | xargs)" 'overhead 75.00'
}

@test "a selection makes totals and percentages those of what is left" {
	equal "$(two_events | pd-format --csv --pid 1 | cut -d, -f1 | xargs)" \
		'overhead 71.43 28.57 100.00'
	run -0 pd-format --comms web --event cycles <(two_events)
	equal "${lines[0]}" 'cycles: 7 samples, period 700'
	lacks "$output" faults
}

@test "selecting from a table gives what selecting the samples gives" {
	profile >run.txt
	local style
	for style in graph fractal; do
		equal "$(pd-aggregate -q --children -g "$style,0" run.txt | pd-format --csv --comms server)" \
			"$(pd-aggregate -q --children -g "$style,0" --comms server run.txt | pd-format --csv)"
	done
}

@test "a selection from part of a profile says what its percentages are of" {
	run -0 pd-format --comms web <(two_events | grep -v memcpy)
	contains "$output" 'still of the whole'
	contains "$output" '50.00%'
}

@test "flags that a table cannot answer are refused" {
	refused 2 "$(two_events)" '--cpu: this table has no cpu column' --cpu 0
	refused 2 "$(two_events)" '--focus needs whole stacks' --focus main
	refused 1 "$(two_events)" 'the events are cycles, faults' --event misses
	refused 2 '#columns\ta\n1\n' 'no overhead or baseline column' --percent-limit 1
	refused 2 "$(two_events)" 'has no histograms' --hist
	refused 2 "$(two_events)" 'is a table, but --folded needs samples' --folded
	refused 2 "$(two_events)" 'two formats' --csv --json
	refused 2 "$(two_events)" '--reverse is only for' --reverse
	refused 2 "$(two_events)" 'tables do not add up' "$SAVED"
}

@test "--json has numbers as numbers, names as strings and null for no value" {
	need jq
	tabs >t.tsv <<-'EOF'
		#columns  delta  comm  start  mine  code
		+1.50  123  10  1e3  007
		-  \x2d  0x1f  -2  8
	EOF
	equal "$(pd-format --json t.tsv | jq -c 'map_values(if type == "number" then . + 0 else . end)')" \
		'{"delta":1.5,"comm":"123","start":"10","mine":1000,"code":"007"}
{"delta":null,"comm":"-","start":"0x1f","mine":-2,"code":"8"}'
}

@test "--csv quotes, and disarms formulas but not negative numbers" {
	printf '#columns\tdelta\t=sym\n' >t.tsv
	printf -- '-1.5\t%s\n' '=cmd()' '+1' '-2' '@a' ' =b' 'f(a, "b")' 'a;=c' '\t=d' >>t.tsv
	equal "$(pd-format --csv t.tsv)" "$(
		cat <<-'EOF'
			delta,'=sym
			-1.5,'=cmd()
			-1.5,'+1
			-1.5,'-2
			-1.5,'@a
			-1.5,"' =b"
			-1.5,"f(a, ""b"")"
			-1.5,"a;'=c"
			-1.5,\t=d
		EOF
	)"
}

@test "--markdown aligns numbers, escapes markup and keeps totals and notes" {
	printf '#columns\tsamples\tsym\n#total\tcycles\t3\t9\n#note\tlost\t*some* lost\n' >t.tsv
	printf '1\t%s\n' 'a|b' '__run_it<T>' >>t.tsv
	equal "$(pd-format --markdown t.tsv)" '| samples | sym |
| ---: | --- |
| 1 | a\|b |
| 1 | \_\_run_it&lt;T&gt; |

- Total of cycles: 3 samples, period 9
- Note: \*some\* lost'
}

@test "hostile names do no harm in any format" {
	local format
	for format in --color=never --width=30 --csv --json --markdown; do
		hostile_table | pd-format "$format" >out
		is_harmless out
	done
	equal "$(hostile_table | pd-format --csv | wc -l)" $((1 + ${#HOSTILE_NAMES[@]}))
	need jq
	equal "$(hostile_table | pd-format --json | jq -r .sym | sed -n '1p;5p')" \
		"${HOSTILE_NAMES[0]}"$'\n''bad\xff\xfeutf8'
}
