#!/usr/bin/env bats
# The sample stream as scripts and people meet it.
load common

SAVED=$ROOT/tests/formats

# A stage that has no work here: the saved streams name no file that exists.
pass_on() {
	pd-symbolize --no-inline "$@"
}

# edit PROGRAM: the first saved sample, through awk.
edit() {
	sed -n 2p "$SAVED/samples-1.txt" | awk -F'\t' -v OFS='\t' "$1"
}

# A writer may call a format anything.
unhashed() {
	sed -E 's/(format[=\t])0x[0-9a-f]+/\1/'
}

# The name in the format of each sample that has one.
formats() {
	pass_on --text | awk -F'\t' '
		$1 == "#format" { split($3, lines, /\\n/); name["format=" $2] = substr(lines[2], 7) }
		!/^#/ { for (i = 12; i <= NF; i++) if ($i ~ /^format=/) print name[$i] }' | xargs
}

tree() {
	pd-aggregate --sort sym -g caller,srcline | columns frame | sed 1d | paste -sd,
}

@test "saved streams of version 1 open whole" {
	local saved
	for saved in "$SAVED"/samples-1{.txt,.pd,-short-branches.pd}; do
		equal "$(pass_on --text "$saved" | grep -v '^#note.no-binary')" \
			"$(sed '1s/$/.4/; /^#note.no-binary/d' "$SAVED/samples-1.txt")"
		run -0 --separate-stderr pd-aggregate "$saved"
		contains "$output" $'#total\tcpu-clock\t4\t1000000\n#total\tpage-faults\t2\t128'
		contains "$output" 'libgone.so is missing'
	done
}

@test "saved streams of version 1.1, with labels, origins and inlined linkage names, open whole" {
	local saved
	for saved in "$SAVED"/samples-1.1{.txt,.pd}; do
		equal "$(pass_on --text "$saved" | sed 1d)" "$(sed 1d "$SAVED/samples-1.1.txt")"
		equal "$(pd-aggregate --sort @tenant --weight @bytes "$saved" | columns @tenant period | paste -sd,)" \
			'acme 4096,12 512'
		contains "$(pd-decode --header "$saved")" $'hostname\texample-host'
	done
}

@test "saved streams of version 1.2, with formats and data places, open whole" {
	local saved
	for saved in "$SAVED"/samples-1.2{.txt,.pd}; do
		equal "$(pd-unwind "$saved" | pass_on --text | unhashed | sed 1d)" "$(unhashed <"$SAVED/samples-1.2.txt" | sed 1d)"
		equal "$(pd-aggregate --event mem-loads --sort @data_sym --weight @mem_latency "$saved" | columns @data_sym period)" \
			'stock 14'
	done
}

@test "saved streams of version 1.3, with shifts and code, open whole" {
	local saved
	for saved in "$SAVED"/samples-1.3{.txt,.pd}; do
		equal "$(pd-unwind "$saved" | pass_on --text | sed 1d)" "$(sed 1d "$SAVED/samples-1.3.txt")"
		equal "$(pd-aggregate --sort vaddr,symoff --order key "$saved" | columns vaddr symoff | paste -sd,)" \
			'0x401102 work(int)+0x2,0x802010 moved+0x10'
	done
}

@test "saved streams with unnamed functions, placed files and inherited JIT code open whole" {
	local saved
	for saved in "$SAVED"/samples-1.4{.txt,.pd}; do
		equal "$(pd-unwind --text "$saved" | sed 1d)" "$(sed 1d "$SAVED/samples-1.4.txt")"
		run -0 --separate-stderr pd-aggregate --sort func --order key "$saved"
		equal "$(columns samples func <<<"$output" | paste -sd,)" '1 [JIT] tid 9+0x7f0000001004,1 app.dll+0x1004,2 prog+0x1100'
		contains "$output" 'generated code: run java with'
	done
}

@test "code goes through sorting, joining, resets and compacting, once" {
	local saved=$SAVED/samples-1.3 expected
	expected=$(grep '^#code' "$saved.txt")
	equal "$(sort -r "$saved.txt" | pass_on --text | grep '^#code' | sort)" "$(sort <<<"$expected")"
	equal "$(cat "$saved.pd" "$SAVED/samples-1.pd" "$saved.pd" | pass_on --text | grep '^#code')" "$expected"
	equal "$(pd-aggregate --samples --text "$saved.pd" "$saved.txt" | grep '^#code')" "$expected"
	# Another machine has the same build on another disk.
	equal "$(sed 's/|8|1|4242|/|9|9|9|/' "$saved.txt" | pass_on --text "$saved.pd" - | grep '^#code')" "$expected"
	equal "$(cat "$saved.pd" "$saved.pd" | pass_on | pd-aggregate --sort vaddr | columns samples vaddr | sort | xargs)" \
		'2 0x401102 2 0x802010'
}

@test "shifts must be few, in order and hexadecimal; without them a note explains vaddr" {
	local shifts
	for shifts in '0x1|0x2' x "$(seq -f '0x0:0x%g' -s '|' 17)"; do
		run -1 pass_on <(sed "s/shifts=[^\t]*/shifts=$shifts/" "$SAVED/samples-1.3.txt")
		contains "$output" ':2: shifts: '
	done
	run -0 --separate-stderr pd-aggregate --sort vaddr "$SAVED/samples-1.2.pd"
	equal "$(columns vaddr <<<"$output" | uniq)" -
	contains "$output" 'some vaddrs are missing, as in prog'
}

@test "a sample whose #format line is gone, late or malformed loses only its format" {
	local script
	# shellcheck disable=SC2016
	for script in '/^#format/d' '/^#format/{h;d}; $G' 's/^#format\t0x/&z/' 's/^\(#format\t[^\t]*\).*/\1/' \
		's/^#format.*/#format/' 's/\tformat=0x/&z/'; do
		sed "$script" "$SAVED/samples-1.2.txt" >in
		run -0 pass_on --text in
		equal "$output" "$(sed '1s/2$/4/; /^#format/d; s/\tformat=[^\t]*//' "$SAVED/samples-1.2.txt")"
	done
}

@test "samples keep their own formats when streams are mixed, and across resets" {
	sed 's/name: order/name: refund/; s/shop:order/shop:refund/' "$SAVED/samples-1.2.txt" >same-name.txt
	pass_on --text same-name.txt >other.txt
	pass_on other.txt >other.pd
	equal "$(sort -s -k1,1 "$SAVED/samples-1.2.txt" other.txt | formats)" 'order refund order refund'
	equal "$(cat "$SAVED/samples-1.2.txt" same-name.txt | formats)" 'order order refund refund'
	equal "$(cat "$SAVED/samples-1.2.pd" other.pd "$SAVED/samples-1.2.pd" | pass_on | formats)" \
		'order order refund refund order order'

	# Names enough to make a stage forget them, between a format's line and its last use.
	{
		sed '$d' "$SAVED/samples-1.2.txt"
		awk 'BEGIN { for (i = 0; i < 8000; i++) printf "4\te\t0\t1\t1\t%01000d\t1\tprog\tf\tf\t-\n", i }'
		grep -v '^#[fp]' "$SAVED/samples-1.2.txt"
	} | pass_on >long.pd
	equal "$(formats <long.pd)" 'order order order order'
	equal "$(pass_on --text long.pd | grep -c '^#format')" 2
	equal "$(pass_on --text long.pd | grep mem-loads | uniq)" "$(grep mem-loads "$SAVED/samples-1.2.txt")"
}

@test "a data place must name a module of its line, and an offset" {
	local place
	for place in '3|0x10:within range' '2:MODULE|0xOFFSET' '2|x:hexadecimal'; do
		run -1 pass_on <(sed "s/data_place=[^\t]*/data_place=${place%:*}/" "$SAVED/samples-1.2.txt")
		contains "$output" ':4: data_place: '
		contains "$output" "${place#*:}"
	done
}

@test "an inlined function that a script renames loses its linkage name" {
	run -0 pass_on --text <(sed -n '2s/;step()/;other/p' "$SAVED/samples-1.1.txt")
	contains "$output" '|_Z4worki|'
	lacks "$output" _Z4stepv
}

@test "saved streams with chains, kernel sizes and the stop reasons of chains open whole" {
	local saved
	for saved in "$SAVED"/samples-1-chains.{txt,pd}; do
		equal "$(pass_on --text "$saved")" "$(sed '1s/$/.4/' "$SAVED/samples-1-chains.txt")"
		equal "$(pd-aggregate -q --sort stop "$saved" | columns stop | xargs)" "complete hidden-caller no-frame-pointer"
	done
}

@test "lines may be sorted, or lose their # lines and their details" {
	local expected
	expected=$(pd-aggregate -q "$SAVED/samples-1.pd" | grep -v '^#')
	equal "$(sort -r "$SAVED/samples-1.txt" | pd-aggregate -q | grep -v '^#')" "$expected"
	equal "$(grep -v '^#' "$SAVED/samples-1.txt" | pd-aggregate | grep -v '^#')" "$expected"
	equal "$(cut -f1-11 "$SAVED/samples-1.txt" | pd-aggregate -q | columns period sym)" \
		"$(pd-aggregate -q "$SAVED/samples-1.pd" | columns period sym)"
}

@test "edited fixed fields win, and what was not edited keeps its lines" {
	# shellcheck disable=SC2016
	{
		equal "$(edit '{ $7 = 5; $8 = "lib"; $9 = "f" } 1' | pd-aggregate | columns period dso sym)" '5 lib f'
		equal "$(edit '{ sub(/step/, "leap", $10) } 1' | tree)" \
			'main main.c:12,work(int) a.cc:20,leap step.h:7 (inlined)'
		equal "$(edit '{ sub(/main;/, "", $10) } 1' | tree)" 'work(int) a.cc:20,step step.h:7 (inlined)'
		equal "$(edit '{ $10 = "host;" $10 } 1' | tree)" \
			'host,main main.c:12,work(int) a.cc:20,step step.h:7 (inlined)'
		equal "$(edit '{ $10 = "step;work(int);main" } 1' | tree)" 'step step.h:7,work(int),main'
		equal "$(edit '{ $10 = "main" } 1' | pd-aggregate | columns sym)" 'work(int)'
		equal "$(edit '{ $11 = "main>work(int)" } 1' | pd-aggregate -b -s srcline_from | columns branches srcline_from cycles)" \
			'1 main.c:12 -'
	}
}

@test "text reads the same however it was saved" {
	local expected
	expected=$(pd-aggregate -q "$SAVED/samples-1.txt")
	equal "$(sed 's/$/\r/' "$SAVED/samples-1.txt" | pd-aggregate -q)" "$expected"
	equal "$({ printf '\xef\xbb\xbf' && cat "$SAVED/samples-1.txt"; } | pd-aggregate -q)" "$expected"
	equal "$(sed 's/^/\n \n/' "$SAVED/samples-1.txt" | pd-aggregate -q)" "$expected"
	equal "$(printf %s "$(cat "$SAVED/samples-1.txt")" | pd-aggregate -q)" "$expected"
}

@test "text with bare carriage returns, or in quotes, is refused as that" {
	{ sample a 1 f && sample a 2 g; } >bare.txt
	pd-aggregate bare.txt >table.tsv
	for file in "$SAVED/samples-1.txt" bare.txt table.tsv; do
		run -1 pd-format --json < <(tr '\n' '\r' <"$file")
		contains "$output" "carriage return (CR) alone"
		run -1 pd-format --json < <(sed 's/[^\t]\+/"&"/g' "$file")
		contains "$output" "fields in quotes"
		run -1 pd-format --json < <(sed '/^#/!s/[^\t]\+/"&"/g' "$file")
		contains "$output" "fields in quotes"
	done
}

@test "direction marks reach neither a report, a stream nor a message" {
	for mark in '\xd8\x9c' '\xe2\x80\x8e' '\xe2\x80\x8f' '\xe2\x80\xae' '\xe2\x81\xa6'; do
		name=$(printf "größe%b." "$mark")
		EVENT=$name sample a 1 "$name" >in
		contains "$(pd-aggregate in | pd-format | tail -n 1)" "größe$mark."
		contains "$(pass_on --text in)" "größe$mark."
		run -1 pd-aggregate --event absent in
		contains "$output" "größe$mark."
	done
}

@test "a malformed line is named by its number" {
	{ sample a 1 f && echo && sample a 1,5 f; } >bad.txt
	run -1 pd-aggregate bad.txt
	equal "$output" "pd-aggregate: bad.txt:3: period: '1,5' is not a whole number"
	{ sample a 1 f && sample a 1 f | tr '\t' ' '; } >bad.txt
	run -1 pd-aggregate bad.txt
	contains "$output" 'bad.txt:2: a sample has at least 11 fields'
}

@test "a sample or row that starts with a spreadsheet's error is refused, not skipped" {
	{ sample a 1 f && sample a 1 g; } >good.txt
	pd-aggregate good.txt >good.tsv
	local cell
	for cell in '#VALUE!' '#NAME?' '#DIV/0!' '#N/A' '#####' '#ЗНАЧ!'; do
		sed "2s|^[^\t]*|$cell|" good.txt >bad.txt
		run -1 pd-aggregate bad.txt
		contains "$output" "bad.txt:2: time: '$cell'"
		sed "s|^50.00|$cell|" good.tsv >bad.tsv
		run -1 pd-format --csv bad.tsv
		contains "$output" "overhead in row 1 is '$cell'"
	done
	for cell in '#' '##' '#TODO' '# why?' '#later!'; do
		equal "$({ printf '%s\tx\n' "$cell" && cat good.txt; } | pd-aggregate)" "$(<good.tsv)"
	done
}

@test "unknown records and fields are skipped, and a newer major version is refused" {
	{ printf '#pd-samples\t1.7\n#later\tx\n' && sample a 3 f later=1 && echo '#end'; } >later.txt
	run -0 pd-aggregate later.txt
	equal "$(columns period <<<"$output")" 3
	{ head -c 12 "$SAVED/samples-1.pd" && printf '\xc8\x02\x00\x00xy' && tail -c +13 "$SAVED/samples-1.pd"; } >later.pd
	equal "$(pd-aggregate -q later.pd)" "$(pd-aggregate -q "$SAVED/samples-1.pd")"

	sed -i 's/1\.7/2/' later.txt
	{ head -c 8 later.pd && printf '\x02\x00\x00\x00'; } >newer.pd
	for file in later.txt newer.pd; do
		run -1 pd-aggregate "$file"
		contains "$output" 'version 2'
	done
}

@test "a short branch must name a jump that was defined" {
	BRANCHES='f>g' sample a 1 f cycles=5 | pass_on >whole.pd
	equal "$(pd-aggregate -b whole.pd | columns cycles)" 5.00
	local word
	for word in '\x05\x00\x00\x00' '\x05\x20\x00\x00'; do
		{ head -c -8 whole.pd && printf %b "$word" && tail -c 4 whole.pd; } >bad.pd
		run -1 pd-aggregate -b bad.pd
		contains "$output" 'never defined'
	done
}

@test "a cut binary stream gives no report, and cut text gives a warning" {
	head -c -4 "$SAVED/samples-1.pd" >cut.pd
	run -1 --separate-stderr pd-aggregate cut.pd
	equal "$output" ''
	contains "${stderr-}" 'stops before its end mark'
	head -2 "$SAVED/samples-1.txt" >cut.txt
	run -0 pd-aggregate cut.txt
	contains "$output" 'pd-aggregate: cut.txt has no #end line'
	run -1 pd-aggregate --strict cut.txt
}

@test "streams joined with cat are read as one" {
	equal "$(cat "$SAVED"/samples-1.pd "$SAVED"/samples-1.pd | pd-aggregate -q)" \
		"$(pd-aggregate -q "$SAVED"/samples-1.{pd,txt})"
}

@test "other kinds of input say what to run instead" {
	printf 'PERFILE2\x68\0\0\0\0\0\0\0' >perf.data
	printf '# captured on\nprog  12 [001]  5.000123:  250000 cpu-clock: \n\t  1234 main+0x4 (/prog)\n' >script.txt
	sample a 1 f | iconv -t utf-16 >wide.txt
	sample a 1 f | pd-aggregate >table.tsv
	local case
	for case in perf.data:pd-decode 'script.txt:perf script' wide.txt:iconv \
		'table.tsv:is a table' /dev/null:empty '.:Is a directory'; do
		run -1 pd-aggregate "${case%%:*}"
		contains "$output" "${case#*:}"
		equal "${#lines[@]}" 1
	done
}

@test "selection flags choose samples, and percentages are of what is left" {
	{
		TIME=1.5 CPU=0 PID=1 TID=1 sample a 1 f
		TIME=2.5 CPU=2 PID=1 TID=2 sample b,c 2 g
		TIME=3.5 CPU=3 PID=3 TID=3 EVENT=cpu/event=1,umask=2/ sample d 4 h
		TIME=- CPU=- EVENT=cycles:u sample d 8 i
	} >in.txt
	chosen() { pd-aggregate "$@" in.txt | columns sym | sort | paste -sd ''; }
	equal "$(chosen --comms a,d)" fhi
	equal "$(chosen --comms b,c)" g
	equal "$(chosen --pid 1 --tid 2,3)" g
	equal "$(chosen --cpu 1-2,3)" gh
	equal "$(chosen --time 2,)" gh
	equal "$(chosen --time ',1.5 3,4')" fh
	equal "$(chosen --event cycles,cpu/event=1,umask=2/)" hi
	equal "$(pd-aggregate --tid 2 in.txt | columns overhead)" 100.00
	run -1 pd-aggregate --event cycle in.txt
	contains "$output" 'the events are cpu-clock, cpu/event=1,umask=2/, cycles:u'
	run -2 pd-aggregate --cpu 3-1 in.txt
	run -2 pd-aggregate --time 10 in.txt
}

@test "a selection leaves no stack bytes of the samples that it drops" {
	has_bytes() { od -An -v -tx1 | tr -d ' \n' | grep -c 4011400000000000 || true; }
	equal "$(pass_on "$SAVED/samples-1.pd" | has_bytes)" 1
	equal "$(pass_on --event cpu-clock "$SAVED/samples-1.pd" | has_bytes)" 0
}

@test "-o writes a file whole or not at all, even over its own input" {
	mkdir out
	echo precious >out/kept
	chmod 600 out/kept
	head -c -4 "$SAVED/samples-1.pd" >cut.pd
	run -1 pass_on -o out/kept cut.pd
	run -1 pass_on -o out/new cut.pd
	equal "$(ls -A out) $(cat out/kept)" 'kept precious'
	cat "$SAVED/samples-1.pd" >out/kept
	pd-aggregate --samples -o out/kept out/kept out/kept
	contains "$(pd-aggregate -q out/kept)" $'#total\tcpu-clock\t8\t2000000'
	equal "$(ls -A out) $(stat -c %a out/kept)" 'kept 600'
}

@test "an address that recurs in text is named every time" {
	echo 'int main(void) { return 0; }' | cc -x c -o prog -
	local offset
	offset=$(objdump -dF prog | sed -n 's/.*<main> (File Offset: \(0x[0-9a-f]*\)):$/\1/p')
	for _ in 1 2 3; do
		sample a 1 "prog+$offset" "frames=1|$offset" "modules=file|prog|$PWD/prog"
	done >in.txt
	equal "$(pd-symbolize in.txt | pd-aggregate | columns samples sym)" '3 main'
}

@test "--event takes every modifier, and no longer name" {
	for event in cycles:{u,upp,R,ppR,uX,GHI} cpu_core/cycles/uX cycles/period=9/; do
		equal "$(EVENT=$event sample a 1 f | pd-aggregate --event cycles | columns event)" "$event"
	done
	for event in cycles-t:u cycles:switch 'cycles#2'; do
		run -1 pd-aggregate --event cycles < <(EVENT=$event sample a 1 f)
	done
}

@test "a filter that matches nothing says so once, with the nearest values" {
	{
		TIME=1.5 PID=40 sample server 1 'main;db::parse'
		TIME=9.5 PID=50 DSO=libz.so sample worker 1 'main;inflate'
	} >in
	while IFS='|' read -r flags message; do
		for tool in pd-aggregate 'pd-aggregate --samples -o out' 'pd-format --folded'; do
			# shellcheck disable=SC2086
			run -0 --separate-stderr $tool $flags in
			contains "${stderr-}" "$message"
			equal "$(wc -l <<<"$stderr")" 1
		done
	done <<-'END'
		--comms wroker|--comms wroker matches no sample; the nearest are worker, server
		--pid 44|--pid 44 matches no sample; the nearest are 40, 50
		--time 10,|the nearest is 9.500000000
		--comms server --pid 50|no sample matches all of --comms server --pid 50
		--symbols parse|--symbols parse matches no sample; the nearest are db::parse,
		--symbols main|--focus by its callers too
		--dsos libz|the nearest are libz.so, prog
		--focus inflote|the nearest are inflate,
		--ignore main|no sample is left after --ignore main
	END
	equal "$({ pass_on --comms x in | pd-aggregate --comms x -S y >/dev/null; } 2>&1 | wc -l)" 1
	contains "$(pd-aggregate in | pd-format -S inflote 2>&1)" "the nearest are inflate"
	contains "$(pd-blockdiff -c delta -S inflote in in 2>&1)" "the nearest are inflate"
	equal "$(pd-aggregate -q --comms x in 2>&1 >/dev/null)" ""
}
