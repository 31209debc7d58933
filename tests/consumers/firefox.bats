#!/usr/bin/env bats
# pd-format --firefox in profiler-cli, which loads a profile with the Firefox Profiler's own code.
load ../cli/common
load ../cli/format
load consumers

setup() {
	need_npm_packages
	need jq
	[[ ! -d $BUILD/consumers/node ]] || PATH=$BUILD/consumers/node/bin:$PATH
	(($(node -p 'parseInt(process.versions.node)') >= 24)) || skip 'profiler-cli needs Node.js 24'
	cd "$BATS_TEST_TMPDIR" || return
	# A socket's path must be short.
	PROFILER_CLI_SESSION_DIR=$(mktemp -d -p /tmp)
	export PROFILER_CLI_SESSION_DIR PROFILER_CLI_NO_SYMBOLICATE=1
}

teardown() {
	[[ -d ${PROFILER_CLI_SESSION_DIR-} ]] || return 0
	cli stop --all >/dev/null || true
	rm -rf "$PROFILER_CLI_SESSION_DIR"
}

cli() {
	"$NODE_PATH/.bin/profiler-cli" "$@" 3>&-
}

# open [OPTION]...: exports standard input, and loads that.
open() {
	pd-format -q --firefox -o profile.json.gz "$@"
	# It may give up on a slow start, although its daemon comes up.
	cli load profile.json.gz --session test >/dev/null || eventually ask '.threads' thread list
}

# ask FILTER COMMAND...: the answer, through jq.
ask() {
	cli "${@:2}" --session test --json | jq -r "$1"
}

choose() {
	ask . thread select "$(ask ".threads[] | select(.name == \"$1\") | .threadHandle" thread list)" >/dev/null
}

categories() {
	ask '.categoryBreakdown.categories[] | "\(.name) \(.percentage | round)"' thread samples | xargs
}

@test "threads, times, inlined frames, lines, categories and broken stacks arrive" {
	profile | open
	equal "$(ask '.threads[] | "\(.processName) \(.name) \(.pid) \(.tid) \(.cpuMs > 0)"' thread list)" \
		"server server 7 7 true
server logger 7 8 true"
	choose server
	equal "$(categories)" "User 67 Kernel 33"
	tree=$(cli thread samples-top-down --session test)
	contains "$tree" "server!parse (inl) [total: 66.7%, self: 66.7%]"
	contains "$tree" "[kernel.kallsyms]!sys_read [total: 33.3%"
	handle=$(ask '.topFunctionsByTotal[] | select(.name == "server!handle") | .functionHandle' thread samples)
	contains "$(cli function annotate "$handle" --mode src --session test)" handle.c
	equal "$(ask '[.srcAnnotation.lines[] | select(.totalSamples > 0) | .lineNumber] | join(" ")' \
		function annotate "$handle" --mode src)" "31 35"
	# The kernel's samples are at 4 s and 5 s, and the profile starts at 1 s.
	ask . zoom push 2.9,4.1 >/dev/null
	equal "$(categories)" "Kernel 100"
	ask . zoom clear >/dev/null
	choose logger
	contains "$(cli thread samples-top-down --session test)" "[truncated] [total: 100.0%"
}

@test "a wait is spread over its time, in a category of its own, and is a marker too" {
	export EVENT=wall-time
	{
		TIME=1.001 sample app 1000000 'main;hash' unit=nanoseconds @state=running
		TIME=1.999 sample app 998000000 'main;read' unit=nanoseconds @state=disk @waker=kworker
		TIME=2.000 DSO='[JIT] tid 100' sample app 1000000 'main;hot' unit=nanoseconds @state=running
	} | open
	equal "$(ask '[.categoryBreakdown.categories[] | "\(.name) \(.samples * 1000 | round)"] | sort | join(" ")' thread samples)" \
		"JIT 1000 User 1000 Waiting 998000"
	equal "$(ask '.byType[].topMarkers[] | "\(.label) \(.start) \(.duration) \(.hasStack)"' thread markers)" \
		"state=disk waker=kworker 0 998 true"
	ask . zoom push 0.25,0.5 >/dev/null
	equal "$(ask '.categoryBreakdown.totalSamples / 10 | round' thread samples)" 25
}

@test "tracepoints and spans are markers with their fields, beside the clock's samples" {
	{
		TIME=1.0 sample app 1000000 'main;work'
		for time in 1.1 1.2 1.3; do
			TIME=$time EVENT=syscalls:sys_enter_write sample app 1 'main;write' @fd=3 @type=x '@a}.{b=1'
		done
		TIME=1.5 EVENT=span-time sample app 200000000 'main;write' unit=nanoseconds @ret=9
		TIME=1.6 EVENT=page-faults sample app 1 'main;touch'
	} >in.txt
	contains "$(pd-format --firefox in.txt 2>&1 >/dev/null)" "took cpu-clock, and left out page-faults"
	open <in.txt
	equal "$(ask '.topFunctionsBySelf[0].name' thread samples)" 'prog!work'
	equal "$(ask '.byType[] | "\(.markerName) \(.count) \(.topMarkers[0] | "\(.label) \(.start) \(.duration)")"' thread markers)" \
		"syscalls:sys_enter_write 3 fd=3 type=x 100 null
span-time 1 ret=9 300 200"
}

@test "samples without a time or a thread keep their weight, and hostile names stay names" {
	hostile_profile | pd-aggregate --samples >compact.pd
	contains "$(pd-format --firefox compact.pd 2>&1 >/dev/null)" "11 samples have no time"
	open --weight samples <compact.pd
	equal "$(ask '.threads | length' thread list)" 11
	choose '=cmd()'
	equal "$(ask '.topFunctionsBySelf[0] | "\(.name) \(.selfSamples)"' thread samples)" 'prog!=cmd() 1'
}

@test "a profile without samples opens too" {
	profile | open --comms nobody
	equal "$(ask '.threads[].name' thread list)" "no samples"
}

@test "a real recording has the weights that pd-aggregate gives" {
	recorded_profile
	open <run.pd
	equal "$(ask '.categoryBreakdown.totalSamples * 1000000 | round' thread samples)" "$(total 4)"
	read -r period dso name < <(pd-aggregate -q --sort dso,inline --where 'inline !~ 0x' --top 1 run.pd | columns period dso inline)
	equal "$(ask "[.functions[] | select(.name == \"$dso!$name\" or .nameWithLibrary == \"$dso!$name\") | .selfSamples] | add * 1000000 | round" \
		thread functions --limit 0)" "$period"
}
