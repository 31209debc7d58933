#!/usr/bin/env bats
# The formats for samples. tests/consumers opens them in the programs that they are for.
load common
load format

FORMATS=(--folded --flamegraph --pprof --speedscope --firefox --script --json)

# The tooltips of a flame graph, one a line.
tooltips() {
	tr '\n' ' ' | grep -oP '(?<=<title>).*?(?=</title>)'
}

@test "--folded has the command as root, and weighs by period or samples" {
	equal "$(profile | pd-format -q --folded)" 'logger;flush 1000
server;main;handle;parse 6000
server;main;handle;sys_read 3000'
	equal "$(profile | pd-format -q --folded --weight samples --reverse)" 'flush;logger 2
parse;handle;main;server 6
sys_read;handle;main;server 2'
}

@test "--folded turns ; into : and merges what then reads the same" {
	{ sample 'a;b' 1 'f\x3bg' && sample a:b 2 f:g && DSO=other sample a:b 4 f:g; } >run.txt
	equal "$(pd-format --folded run.txt)" 'a:b;f:g 7'
}

@test "several inputs add up, in any order and either encoding" {
	profile >run.txt
	pd-aggregate -q --samples run.txt >run.pd
	equal "$(pd-format -q --folded --weight samples run.txt run.pd | cut -d' ' -f2 | xargs)" '4 12 4'
	equal "$(tac run.txt | pd-format -q --flamegraph)" "$(pd-format -q --flamegraph run.pd)"
}

@test "a combined sample keeps its count in every format" {
	need jq
	sample p 10 'main;f' count=3 >run.txt
	equal "$(pd-format --folded --weight samples run.txt)" 'p;main;f 3'
	equal "$(pd-format --json run.txt | jq -c '[.count, .period]')" '[3,10]'
	equal "$(pd-format --speedscope --weight samples run.txt | jq -c '.profiles[0].weights')" '[3]'
	equal "$(pd-format --script run.txt | awk '/^p/ { print $5 }' | xargs)" '4 3 3'
	contains "$(pd-format --flamegraph run.txt | tooltips)" 'f 3 samples, period 10 ns, 100.00%'
	run -1 pd-format --script <(sample p 10 f count=99999999999)
}

@test "a format that holds one event says which it took and how to choose" {
	{ EVENT=faults sample p 900 a && sample p 1 b && sample p 1 b; } >run.txt
	local format
	for format in --flamegraph --speedscope --folded; do
		run -0 --separate-stderr pd-format "$format" run.txt
		# shellcheck disable=SC2154
		equal "$stderr" "pd-format: $format holds one event: took cpu-clock, which has the most \
samples, and left out faults; choose with --event"
	done
	equal "$output" 'p;b 2'
	equal "$(pd-format --folded --event faults run.txt 2>&1)" 'p;a 900'
	contains "$(pd-format -q --flamegraph run.txt)" 'Note: --flamegraph holds one event'
}

@test "every format tells the notes once, unless -q" {
	profile >run.txt
	local format
	for format in "${FORMATS[@]}"; do
		equal "$(pd-format "$format" -o out run.txt 2>&1 | grep -c 'broken stacks')" 1
		equal "$(pd-format -q "$format" -o out run.txt 2>&1)" ''
	done
}

@test "a stream that is cut yields no file" {
	profile | pd-aggregate -q --samples >whole.pd
	head -c -3 whole.pd >cut.pd
	local format
	for format in "${FORMATS[@]}"; do
		run -1 pd-format "$format" -o out cut.pd
		[ ! -e out ]
	done
	run -1 pd-format --flamegraph --base cut.pd -o out whole.pd
	[ ! -e out ]
}

@test "a stream without samples is no error, and a full disk is one" {
	local format
	for format in "${FORMATS[@]}"; do
		profile | pd-format "$format" --comms nobody -o out
		run -1 pd-format -q "$format" -o /dev/full <(profile)
	done
	contains "$(profile | pd-format --flamegraph --comms nobody)" 'no samples to draw'
}

@test "filters narrow an export, and percentages stay those of the whole" {
	profile >run.txt
	equal "$(pd-format -q --folded --focus sys_ --hide '^handle$' run.txt)" 'server;main;sys_read 3000'
	equal "$(pd-format -q --folded --ignore main run.txt)" 'logger;flush 1000'
	equal "$(pd-format -q --folded --dsos server --symbols handle run.txt)" 'server;main;handle;parse 6000'
	pd-format -q --flamegraph --focus sys_ run.txt >flame.svg
	contains "$(tooltips <flame.svg)" 'all 2 samples, period 3000 ns (3.00 us), 30.00%'
	grep -q 'only the 30.00% that matches' flame.svg
}

@test "--flamegraph's tooltips give samples, period, unit and kind" {
	equal "$(profile | pd-format -q --flamegraph | tooltips)" "all 10 samples, period 10000 ns (10.00 us), 100.00%
logger 2 samples, period 1000 ns (1.00 us), 10.00%
[truncated] (the stack's outer frames are missing) 2 samples, period 1000 ns (1.00 us), 10.00%
flush 2 samples, period 1000 ns (1.00 us), 10.00%
server 8 samples, period 9000 ns (9.00 us), 90.00%
main 8 samples, period 9000 ns (9.00 us), 90.00%
handle 8 samples, period 9000 ns (9.00 us), 90.00%
parse (inlined) 6 samples, period 6000 ns (6.00 us), 60.00%
sys_read (kernel) 2 samples, period 3000 ns (3.00 us), 30.00%"
}

@test "a narrow box shows the function's own name, not its return type or scope" {
	local name='void some::scope::of<std::vector<long> >::work<int>(int, long) const'
	{ sample p 70 "a;$name" && sample p 22 "b;$name" && sample p 8 "c;$name"; } >run.txt
	equal "$(pd-format --flamegraph run.txt | grep -oP '[^>]*work[^>]*(?=</text>)')" \
		'void some::scope::of&lt;std::vector&lt;long&gt; &gt;::work&lt;int&gt;(int, long) const
some::scope::of::work
work'
}

@test "--reverse merges a leaf's callers under it" {
	{ sample p 1 'a;leaf' && sample p 3 'b;leaf'; } | sed s/cpu-clock/cycles/ >run.txt
	equal "$(pd-format --flamegraph --reverse run.txt | tooltips | sed -n 2,3p)" \
		'leaf 2 samples, period 4 cycles, 100.00%
a 1 sample, period 1 cycles, 25.00%'
}

@test "--base compares shares, under the same filters, and owns up to what vanished" {
	export EVENT=cycles
	{ sample p 20 'main;hidden;a' && sample p 30 'main;gone' && sample p 50 'main;b'; } >old.txt
	{ sample p 100 'main;b' && sample p 100 'main;a' && sample q 5 c; } >new.txt
	pd-format --flamegraph --base old.txt --hide hidden --comms p new.txt >flame.svg
	contains "$(tooltips <flame.svg)" \
		'a 1 sample, period 100 cycles, 50.00% +30.00 points from 1 sample, period 20 cycles, 20.00%'
	grep -q '30.00% of the base was in stacks that no longer occur' flame.svg

	run -1 pd-format --flamegraph --base <(EVENT=faults sample p 1 a) new.txt
	contains "$output" 'has no samples of cycles'
	run -1 pd-format --flamegraph --base "$ROOT/tests/formats/table-1.tsv" new.txt
	contains "$output" 'is a table'
}

@test "thin frames are one outline in the picture, and take few bytes each" {
	{
		sample p 1000000 heavy
		sample p 1 'N;a;b;c;d;e;f;g;h;i;j;k;l;m;n;o;p;q;r;s' |
			awk '{ for (i = 0; i < 12000; i++) { line = $0; sub(/N/, i, line); print line } }'
	} | pd-format --flamegraph >flame.svg
	equal "$(grep -c '<path id="thin"' flame.svg) $(tooltips <flame.svg | wc -l)" '1 3'
	contains "$(tooltips <flame.svg)" 'p 12001 samples, period 1012000 ns'
	[ "$(wc -c <flame.svg)" -lt 1000000 ]
}

@test "--base pairs commands that have changed their names, by their functions" {
	{ sample old 50 'main;work' && sample old-io 30 'main;read' && sample sh 15 run && sample ls 5 list; } >old.txt
	{ sample io 50 'main;read' && sample new 30 'main;work' && sample sh 15 run && sample cat 5 copy; } >new.txt
	for reverse in '' --reverse; do
		pd-format --flamegraph $reverse --base old.txt new.txt >flame.svg
		equal "$(tooltips <flame.svg | sed -nE 's/^(io|new|sh|cat|read|work) .*% ([-+0-9.]+) points.*/\1 \2/p' | sort | xargs)" \
			"cat +5.00 io +20.00 new -20.00 read +20.00 sh +0.00 work -20.00"
		contains "$(<flame.svg)" "compared: new with old, io with old-io<"
		contains "$(<flame.svg)" "5.00% of the base was in stacks that no longer occur"
	done
}

@test "--speedscope orders each thread by time" {
	need jq
	profile | tac | pd-format -q --speedscope >run.json
	equal "$(jq -c '.profiles[] | [.name, .unit, .endValue, .weights]' run.json)" \
		'["server (pid 7, tid 7)","nanoseconds",9000,[1000,1000,1000,1500,1500,1000,1000,1000]]
["logger (pid 7, tid 8)","nanoseconds",1000,[500,500]]'
	equal "$(jq -c '[.shared.frames[.profiles[0].samples[0][]]]' run.json)" \
		'[{"name":"main","file":"main.c","line":10},{"name":"handle","file":"handle.c","line":30},{"name":"parse","file":"parse.h","line":5}]'
}

@test "--script has the layout of perf script" {
	equal "$(profile | sed -n '1p;7p' | pd-format --script | sed 's/$/|/')" \
		'server       7 [000]     1.000000:       1000 cpu-clock: |
	            2040 parse+0x40 (inlined)|
	            2040 handle+0x40 (/opt/server)|
	            1021 main+0x21 (/opt/server)|
|
server       7 [000]     4.000000:       1500 cpu-clock: |
	ffffffff81005008 sys_read+0x8 ([kernel.kallsyms])|
	            2011 handle+0x11 (/opt/server)|
	            1021 main+0x21 (/opt/server)|
|'
}

@test "--script names JIT code's object as perf does" {
	for path in - //anon /home/jit-7.dump; do
		DSO='[JIT] tid 7' sample vm 1 f 'frames=1|0x14|-|0x10|-|-|f|-|0' "modules=jit|[JIT] tid 7|$path|-|7" >in
		contains "$(pd-format --script in)" 'f+0x4 (/tmp/perf-7.map)'
	done
}

@test "--json has a sample's fields" {
	need jq
	equal "$(profile | sed -n 1p | pd-format --json | jq -c '.time += 0')" \
		'{"time":1,"event":"cpu-clock","cpu":0,"pid":7,"tid":7,"comm":"server","period":1000,"count":1,"dso":"server","sym":"handle","offset":"0x2040","file":"parse.h","line":7,"stop":"complete","stack":["main","handle","parse"]}'
	TIME=- CPU=- BRANCHES='a>b' sample p 1 b cycles=4 branch_flags=m addr=0xffffffffffffff01 weight=9 \
		raw=00ff | pd-format --json >run.json
	equal "$(jq -c '[.time, .cpu, .address, .weight, .raw,
		(.branches[] | .from.sym, .to.sym, .cycles, .mispredicted)]' run.json)" \
		'[null,null,"0xffffffffffffff01",9,"00ff","a","b",4,true]'
}

@test "hostile names do no harm in any format" {
	hostile_profile >run.txt
	local format
	for format in --folded --script --speedscope --json --flamegraph; do
		pd-format "$format" run.txt >out
		is_harmless out
		case $format in
		--folded) equal "$(wc -l <out)" "${#HOSTILE_NAMES[@]}" ;;
		--script) equal "$(wc -l <out)" $((4 * ${#HOSTILE_NAMES[@]})) ;;
		--flamegraph) equal "$(grep -c -e '</script' -e '<img' -e $'\xef\xbf\xbf' out)" 1 ;;
		*) lacks "$(<out)" '</script' ;;
		esac
	done
}

@test "samples without a format get advice" {
	profile >run.txt
	run -2 pd-format run.txt
	contains "$output" 'for a report run pd-aggregate first'
	run -2 pd-format --csv run.txt
	contains "$output" '--csv needs a table'
	run -2 pd-format --json --top 3 run.txt
	contains "$output" '--top is only for tables'
	run -2 pd-format --folded --weight bytes run.txt
	contains "$output" 'period, samples'
}
