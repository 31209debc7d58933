#!/usr/bin/env bats
# pd-decode on what the installed perf really writes, with perf's own reading as the reference.
load common

# shellcheck disable=SC2016 # for the recorded shell to expand
SPIN='i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_perf
}

# The thread, time and period of each sample, in order.
ours() {
	pd-decode --strict --text "$@" | awk -F'\t' '!/^#/ { print $5, $1, $7 }'
}

perfs() {
	perf script -i "$1" -G --ns -F tid,time,period | awk '{ print $1, substr($2, 1, length($2) - 1), $3 }'
}

agrees_with_perf() {
	perfs "$1" | sort >expected
	[ -s expected ]
	ours "$1" >actual
	sort -c -s -n -k 2,2 actual
	sort actual | diff - expected
}

@test "file mode, with two processes and two events" {
	record -g -e cpu-clock -e page-faults -- /bin/sh -c "($SPIN) & $SPIN; wait"
	agrees_with_perf perf.data
	run -0 pd-decode --stats perf.data
	contains "$output" $'event\tpage-faults'
}

@test "pipe mode, live and saved" {
	record -e cpu-clock --call-graph dwarf -o - -- /bin/sh -c "$SPIN" | tee saved | ours >live
	agrees_with_perf saved
	diff live actual
	contains "$(pd-decode --header saved)" $'container\tpipe'
}

@test "--no-callers gives the same flat table from a smaller stream, and no warning of stacks" {
	for mode in dwarf fp; do
		record -e cpu-clock --call-graph "$mode" -- /bin/sh -c "$SPIN"
		pd-decode perf.data >whole
		pd-decode --no-callers perf.data >flat
		(($(wc -c <flat) < $(wc -c <whole)))
		pd-symbolize --no-inline whole | pd-aggregate -q | grep -v '^#note' >expected
		pd-symbolize --no-inline flat | pd-aggregate 2>warnings | grep -v '^#note' | diff - expected
		run ! grep -E 'unw[io]u?nd|stack' warnings
	done
}

@test "perf record -z" {
	need_perf_zstd
	record -z -e cpu-clock --call-graph dwarf -- /bin/sh -c "$SPIN"
	contains "$(pd-decode --stats perf.data)" COMPRESSED
	agrees_with_perf perf.data
}

@test "perf record --threads, plain and compressed" {
	need_perf_zstd
	[[ $(perf record -h 2>&1) == *--threads* ]] || skip "this perf has no --threads"
	for flag in -g -z; do
		rm -rf perf.data
		record --threads "$flag" -e cpu-clock -- /bin/sh -c "($SPIN) & $SPIN; wait"
		agrees_with_perf perf.data
	done
}

@test "--header lists the build-ids that only the maps carry, once each" {
	record --buildid-mmap -e cpu-clock -- /bin/sh -c '/bin/true; /bin/true'
	record --buildid-mmap -e cpu-clock -o - -- /bin/sh -c '/bin/true; /bin/true' >piped
	id=$(readelf -n /bin/true | sed -n 's/.*Build ID: //p')
	for file in perf.data piped; do
		equal "$(pd-decode --header "$file" | grep -F "$id")" $'build-id\t'"$id"$'\t'"$(realpath /bin/true)"
	done
}

@test "leader sampling" {
	record -e '{cpu-clock,page-faults}:S' -- /bin/sh -c "$SPIN"
	agrees_with_perf perf.data
}

@test "a fixed period" {
	record -e cpu-clock -c 500000 -- /bin/sh -c "$SPIN"
	equal "$(ours perf.data | cut -d ' ' -f 3 | sort -u)" 500000
}

@test "samples flow while the recorder is still running" {
	mkfifo stream
	# It spins until its first sample has come out of pd-decode.
	record -m 8 -e cpu-clock -o - -- "$(command -v timeout)" 60 /bin/sh -c \
		'until [ -e seen ]; do :; done; : >ended' | pd-decode --text >stream &
	{
		grep -qv '^#'
		: >seen
		cat >/dev/null
	} <stream
	wait $!
	[ -e ended ]
}

@test "a killed recorder's samples are salvaged" {
	# shellcheck disable=SC2016 # the shell's parent is the recorder
	run record -m 8 -e cpu-clock -- /bin/sh -c 'round=0
		until [ "$(wc -c <perf.data)" -gt 60000 ] || [ $((round += 1)) = 300 ]; do '"$SPIN"'; done
		kill -9 $PPID'
	run -0 --separate-stderr pd-decode --stats perf.data
	contains "${stderr:?}" "the recorder was killed"
	[ "$(sed -n 's/^samples\t//p' <<<"$output")" -gt 100 ]
	contains "$output" $'event\tcpu-clock'
}

@test "a program that is replaced while recording does not get its successor's build-id" {
	echo 'int main(void) { for (volatile long i = 0; i < 5e7 + N; i++) { } }' >p.c
	cc -DN=1 -Wl,--build-id=0x1111111111111111 -o prog p.c
	cc -DN=2 -Wl,--build-id=0x2222222222222222 -o next p.c
	ln prog first
	record -e cpu-clock -- /bin/sh -c './prog; /bin/mv next prog; ./prog'
	pd-decode --text perf.data | awk -F'\t' '$8 == "prog"' >samples
	lacks "$(head -n 1 samples)" 2222222222222222
	contains "$(tail -n 1 samples)" 2222222222222222
}
