#!/usr/bin/env bats
# Chosen columns, nested keys, events side by side, and perf's names for keys.
load common
load format

# cycles: 100 in all. faults: 10 in all, of which db's load has 7.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	{
		export EVENT=cycles
		DSO=web sample web 30 'main;serve'
		DSO=libc sample web 15 'main;serve;malloc'
		DSO=libc sample web 10 'main;serve;free'
		DSO=libc sample web 10 'main;free'
		DSO=libc sample db 35 'main;memcpy'
		export EVENT=faults
		DSO=db sample db 7 'main;load'
		DSO=libc sample web 3 'main;serve;malloc'
	} >in.txt
	unset EVENT
}

drawn() {
	pd-aggregate -q "$@" in.txt | pd-format | sed '1,/^$/d'
}

@test "--hierarchy gives a subtotal at each level, heaviest first" {
	equal "$(pd-aggregate --hierarchy --event cycles in.txt | columns level period comm dso sym)" \
		"1 65 web - -
2 35 web libc -
3 20 web libc free
3 15 web libc malloc
2 30 web web -
3 30 web web serve
1 35 db - -
2 35 db libc -
3 35 db libc memcpy"
	equal "$(drawn -H --sort dso,sym --event faults)" "Overhead  Samples  Period  Shared Object / Symbol
  70.00%        1       7  db
  70.00%        1       7    load
  30.00%        1       3  libc
  30.00%        1       3    malloc"
}

@test "limits apply at each level, alike in both tools, and leave the subtotals whole" {
	for limit in '--top 1' '--top 2' '--percent-limit 31' '--percent-limit 16 --top 1'; do
		# shellcheck disable=SC2086
		equal "$(pd-aggregate -q -H -g in.txt | pd-format --csv $limit)" \
			"$(pd-aggregate -q -H -g $limit in.txt | pd-format --csv)"
	done
	equal "$(pd-aggregate -H --top 1 in.txt | columns period | xargs)" "65 35 20 7 7 7"
	equal "$(pd-aggregate -H --order key --sort comm,dso --event cycles in.txt | columns period | xargs)" \
		"35 35 65 35 30"
}

@test "only the innermost rows have trees, and a sorted hierarchy is drawn with every key" {
	equal "$(pd-aggregate -q -H -g --sort comm,sym -S free in.txt | columns level depth period frame | xargs)" \
		"1 0 20 - 2 0 20 - - 1 20 free - 2 10 main - 2 10 serve - 3 10 main"
	contains "$(pd-aggregate -H in.txt | sort -n | pd-format)" "Command  Shared Object  Symbol"
}

@test "--group puts events side by side, with each one's own percentages" {
	equal "$(pd-aggregate --group --sort sym in.txt | columns sym overhead overhead:faults period:faults event)" \
		"memcpy 35.00 0.00 0 cycles
serve 30.00 0.00 0 cycles
free 20.00 0.00 0 cycles
malloc 15.00 30.00 3 cycles
load 0.00 70.00 7 cycles"
	equal "$(drawn --lead faults --sort comm -F overhead)" "Overhead  Overhead
  faults    cycles  Command
  70.00%    35.00%  db
  30.00%    65.00%  web"
	run -1 pd-aggregate --lead misses in.txt
	contains "$output" "no sample is of misses"
}

@test "a row of a group stays if any event reaches the limit" {
	for command in 'pd-aggregate --group --percent-limit 31 in.txt | pd-format --csv' \
		'pd-aggregate --group in.txt | pd-format --csv --percent-limit 31'; do
		equal "$(eval "$command" | cut -d, -f6 | xargs)" "sym memcpy load"
	done
}

@test "groups have children, nesting, and the leading event's trees" {
	equal "$(pd-aggregate -q --group --children --sort sym -S serve in.txt | columns children children:faults)" \
		"55.00 30.00"
	equal "$(pd-aggregate --group -H --sort comm,dso in.txt | columns period period:faults dso | xargs)" \
		"65 3 - 35 3 libc 30 0 web 35 7 - 35 0 libc 0 7 db"
	equal "$(pd-aggregate -q --group -g --sort sym -S malloc,load in.txt | columns depth period period:faults | xargs)" \
		"0 15 3 1 15 - 2 15 - 3 15 - 0 0 7"
	equal "$(pd-aggregate --group --event faults in.txt)" "$(pd-aggregate --event faults in.txt)"
}

@test "functions of one name stay apart in both shapes" {
	for twin in a.c b.c; do
		for event in cycles faults; do
			EVENT=$event sample p 1 f "frames=1|0x10|-|0x10|-|$twin|f|-|0" 'modules=file|prog|/prog|-|0|0|0|0|0'
		done
	done >twins.txt
	equal "$(pd-aggregate --group --sort sym twins.txt | columns period period:faults | xargs)" "1 1 1 1"
	equal "$(pd-aggregate -H --sort sym,comm --event cycles twins.txt | columns level | xargs)" "1 2 1 2"
}

@test "--fields chooses columns in every format, and its keys are the keys" {
	equal "$(drawn -F period,dso,sample --event faults)" "Period  Shared Object  Samples
     7  db                   1
     3  libc                 1"
	equal "$(pd-aggregate -F symbol,period --sort comm --top 1 in.txt | pd-format --csv | xargs)" \
		"sym,period,comm,event memcpy,35,db,cycles load,7,db,faults"
	equal "$(pd-aggregate -q -F overhead_children,sym --top 1 --event faults in.txt | pd-format --json)" \
		'{"children":100.00,"sym":"main"}'
	equal "$(pd-aggregate -F +period,pid --top 1 in.txt | pd-format --csv | head -n 1)" \
		overhead,samples,period,comm,dso,sym,pid,event
	equal "$(two_events | pd-format --markdown -F symbol,period | sed -n 1,3p)" "| sym | period |
| --- | ---: |
| serve | 500 |"
	run -2 pd-format -F nope < <(two_events)
	contains "$output" "no column 'nope', only overhead, samples"
}

@test "-t splits fields by any mark, which no name then holds" {
	{ sample p 3 'f(a, b)' && sample p 2 '=cmd()' && sample p 1 '"x|y'; } | pd-aggregate -F period,sym >table
	equal "$(pd-format -t , table)" "# period,sym
3,f(a. b)
2,'=cmd()
1,'\"x|y"
	equal "$(pd-format -t ' | ' table | tail -n 3)" "3 | f(a, b)
2 | '=cmd()
1 | '\"x.y"
	equal "$(pd-format -t '\t' --top 1 table | tail -n 1)" $'3\tf(a, b)'
	for separator in . '' 7 -; do
		run -2 pd-format -t "$separator" table
	done
}

@test "perf's names for keys work, or say what to use" {
	equal "$(pd-aggregate --sort overhead,tgid,symbol in.txt)" "$(pd-aggregate --sort pid,sym in.txt)"
	equal "$(pd-aggregate --sort +cpu in.txt)" "$(pd-aggregate --sort comm,dso,sym,cpu in.txt)"
	equal "$(sample p 1 f @mem_level=L1 @cgroup=/a | pd-aggregate --sort mem,cgroup | columns @mem_level @cgroup)" "L1 /a"
	for case in 'parent:--peek' 'trace:@fd' 'sample:--weight samples' 'overhead_sys:dso'; do
		run -2 pd-aggregate --sort "${case%%:*}" in.txt
		contains "$output" "${case#*:}"
	done
}

@test "shapes that make no sense are refused" {
	for flags in '-H --children' '-H --sort event' '--group --annotate' '-F sym --peek x' '--group --samples' \
		'-F mispredicted' '-F children --no-children'; do
		# shellcheck disable=SC2086
		run -2 pd-aggregate $flags in.txt
		equal "${#lines[@]}" 1
	done
}
