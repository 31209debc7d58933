# That the benchmark runs, and notices a wrong result. Its times are not looked at.
load common

bench() {
	env BENCH_DATA="$BATS_FILE_TMPDIR" PD_BUILD="${UNDER_TEST:-$BUILD}" WORKLOADS=cxx SCALE=0.02 RUNS=1 \
		SAMPLY=no-such-samply python3 -B "$ROOT/tests/bench/bench.py" "$@"
}

@test "the benchmark races perf, skips a peer that is absent, and reuses its recording" {
	need_perf
	need python3 g++ /usr/bin/time
	run -0 bench flat samply
	[[ $output =~ cxx\ +[0-9.]+\ +[0-9.]+\ +[0-9.]+x.*decode\ [0-9]+.*perf\ [0-9]+ ]]
	contains "$output" "skipped: no-such-samply is not installed"
	run -0 bench record
	lacks "$output" recording
}

@test "the benchmark fails when a sample goes missing" {
	need_perf
	need python3 g++ /usr/bin/time
	mkdir -p lossy/bin
	cat >lossy/bin/pd-symbolize <<-SCRIPT
		#!/bin/sh
		'$BUILD/bin/pd-symbolize' --text | awk '/^#/ || seen++'
	SCRIPT
	chmod +x lossy/bin/pd-symbolize
	UNDER_TEST=$PWD/lossy run -1 bench flat
	contains "$output" "FAILED: we count"
}

@test "the benchmark lists its parts when given an unknown one" {
	need python3
	run -2 bench sprint
	contains "$output" "graph inlines flat samply"
}
