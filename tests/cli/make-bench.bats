# That the benchmark runs, and notices a wrong result. Its times are not looked at.
load common

bench() {
	env BENCH_DATA="$BATS_FILE_TMPDIR" PD_BUILD="${UNDER_TEST:-$BUILD}" WORKLOADS="${ON:-cxx}" \
		SCALE=0.02 RUNS=1 PERF="${RIVALS:-perf}" SAMPLY=no-such-samply BASELINE="$BUILD/bin" \
		python3 -B "$ROOT/tests/bench/bench.py" "$@"
}

# script PATH: makes a shell script of the standard input.
script() {
	mkdir -p "${1%/*}"
	{ echo '#!/bin/sh' && cat; } >"$1"
	chmod +x "$1"
}

@test "the benchmark races perf, skips a peer that is absent, and reuses its recording" {
	need_perf
	need python3 g++
	run -0 bench flat report overhead samply
	[[ $output =~ every\ stage(\ +-?[0-9.]+){2} ]]
	[[ $output =~ cxx(\ +[0-9.]+){3}(\ +[0-9.]+x){2}.*decode\ [0-9]+.*perf\ [0-9]+\.[0-9]+: ]]
	contains "$output" "skipped: no-such-samply is not installed"
	run -0 bench record
	lacks "$output" recording
}

@test "the benchmark races the fastest perf, and stops a slower one" {
	need_perf
	need python3 g++
	script old/perf <<-SCRIPT
		[ "\$1" = --version ] && exec echo perf version 1.0
		touch '$PWD/started'
		sleep 60
		touch '$PWD/finished'
	SCRIPT
	script new/perf <<-SCRIPT
		[ "\$1" = --version ] && exec echo perf version 99.1
		sleep 0.5
	SCRIPT
	script quick/perf <<-SCRIPT
		echo perf version 0.2
	SCRIPT
	RIVALS="perf $PWD/old/perf $PWD/new/perf $PWD/quick/perf" run -0 bench first
	contains "$output" "; perf 0.2:"
	[ -e started ]
	[ ! -e finished ]
}

@test "the benchmark times inflating beside a compressed recording" {
	need_perf
	need python3 g++ zstd
	perf version --build-options | grep -q 'zstd: .*on' || skip "this perf has no zstd"
	ON=cxx-z run -0 bench flat
	[[ $output =~ inflating\ alone\ +[0-9.]+ ]]
}

@test "the benchmark fails when a sample goes missing" {
	need_perf
	need python3 g++
	script lossy/bin/pd-symbolize <<-SCRIPT
		'$BUILD/bin/pd-symbolize' --text | awk '/^#/ || seen++'
	SCRIPT
	UNDER_TEST=$PWD/lossy run -1 bench flat
	contains "$output" "FAILED: we count"
}

@test "the benchmark fails when a warm cache changes a report" {
	need_perf
	need python3 g++
	script moody/bin/pd-aggregate <<-SCRIPT
		'$BUILD/bin/pd-aggregate' "\$@"
		[ -n "\$PD_CACHE_DIR" ] || exit 0
		[ -e "\$PD_CACHE_DIR/seen" ] && echo
		touch "\$PD_CACHE_DIR/seen"
	SCRIPT
	UNDER_TEST=$PWD/moody run -1 bench flat
	contains "$output" "FAILED: the report differs with a cache"
}

@test "the benchmark fails when a damaged cache changes a report" {
	need_perf
	need python3 g++
	script trusting/bin/pd-format <<-'SCRIPT'
		cat >/dev/null
		entry=${PD_CACHE_DIR:-.}/entry
		[ -e "$entry" ] || { echo report >"$entry.$$" && mv "$entry.$$" "$entry"; }
		cat "$entry"
	SCRIPT
	UNDER_TEST=$PWD/trusting run -1 bench cache
	contains "$output" "FAILED: the report differs with a damaged cache"
}

@test "the benchmark holds distinct stacks against a baseline" {
	need python3
	run -0 bench stacks
	contains "$output" "stacks: 20000 distinct"
	contains "$output" "times as fast"
}

@test "the benchmark races perf annotate, passes over a perf that fails, and notices a wrong count" {
	need_perf
	need python3 g++ objdump
	script broken/perf <<-SCRIPT
		[ "\$1" = --version ] && echo perf version 99.1
	SCRIPT
	RIVALS="perf $PWD/broken/perf" run -0 bench annotate
	contains "$output" "broken/perf is left out of this race"
	[[ $output == *"with samples in perf have the same"* || $output != *"no perf here can annotate"* ]] ||
		skip "this perf fails to annotate"
	contains "$output" "with samples in perf have the same"
	RIVALS=$PWD/broken/perf run -0 bench annotate
	contains "$output" "skipped: no perf here can annotate"
	script lossy/bin/pd-aggregate <<-SCRIPT
		'$BUILD/bin/pd-aggregate' "\$@" | awk -F'\t' -v OFS='\t' '!/^#/ { \$2++ } 1'
	SCRIPT
	UNDER_TEST=$PWD/lossy run -1 bench annotate
	contains "$output" "FAILED: we count"
}

@test "the benchmark lists its parts when given an unknown one" {
	need python3
	run -2 bench sprint
	contains "$output" "graph inlines flat report first samply"
}

@test "the benchmark races on tracepoints, and notices a wrong count" {
	need_perf
	need python3 gcc
	run -0 bench fields waits
	[[ $output != *"cannot be recorded"* ]] || skip "tracepoints cannot be recorded here"
	contains "$output" "both count the same 20000 writes"
	contains "$output" "alike by thread and state"
	script lossy/bin/pd-aggregate <<-SCRIPT
		'$BUILD/bin/pd-aggregate' "\$@" | awk '/^#/ || seen++'
	SCRIPT
	UNDER_TEST=$PWD/lossy run -1 bench fields waits
	contains "$output" "FAILED: we count these writes"
	contains "$output" "FAILED: we count these waits"
}
