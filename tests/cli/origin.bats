#!/usr/bin/env bats
# Where a stream came from.
load common

# from HOST: a stream of two seconds.
from() {
	sample app 1 f
	printf '#origin\trecording=a.data\thostname=%s\trelease=6.1\tcpu=Z80\tcommand=perf record ./app' "$1"
	printf '\tfirst-time=1.000000000\tlast-time=3.000000000\track=7\n'
}

@test "a saved stream says what its recording says, after every stage" {
	need_perf
	# shellcheck disable=SC2016
	record -e cpu-clock -F 2000 -g -- /bin/sh -c 'i=0; while [ $((i += 1)) -lt 50000 ]; do :; done'
	pd-decode --header --stats perf.data |
		grep -P '^(recording|hostname|release|arch|cpu|command|first-time|last-time)\t' >expected
	contains "$(<expected)" $'hostname\t'"$(uname -n)"
	pd-decode perf.data | pd-unwind --stitch | pd-symbolize --text >run.txt
	pd-aggregate --samples run.txt >run.pd
	gzip -k run.pd
	for saved in run.txt run.pd run.pd.gz; do
		pd-decode --header "$saved" | cmp - expected
		pd-decode --header < <(cat "$saved") | cmp - expected
	done
	run -1 pd-decode run.pd
	contains "$output" 'already decoded'
}

@test "facts that pd does not know are kept, and an origin is listed once" {
	run -0 pd-decode --header < <(cat <(from a) <(from b) <(from a) | pd-unwind)
	equal "$(grep -P '^(hostname|rack)\t' <<<"$output" | cut -f2 | paste -sd,)" a,7,b,7
}

@test "a stream without an origin says so" {
	run -0 --separate-stderr pd-decode --header "$ROOT/tests/formats/samples-1.pd"
	equal "$output" ''
	# shellcheck disable=SC2154
	contains "$stderr" 'does not say where it came from'
}

@test "drawn reports and flame graphs show a line of it" {
	line='a.data, 2.000 s; web1; Linux 6.1; Z80; perf record ./app'
	equal "$(from web1 | pd-aggregate | pd-format | sed -n 2p)" "From $line"
	contains "$(from web1 | pd-format --flamegraph)" ">From $line</text>"
	run -0 pd-format <(pd-blockdiff -c delta <(from web1) <(from web2))
	equal "${lines[3]}" "From OLD: $line"
	equal "${lines[4]}" "From NEW: ${line/web1/web2}"
	equal "$(pd-format --flamegraph --base <(from web1) <(from web2) | grep -oP '>From .*\Kweb\d' | paste -sd,)" web2,web1
}

@test "a merged profile is summed up in one line" {
	for host in a b c d e; do from $host; done | pd-aggregate | pd-format >report
	equal "$(sed -n 2p report)" 'From 5 recordings, 10.000 s; a, b, c and 2 more; Linux 6.1; Z80; perf record ./app'
}

@test "a long value is cut in a report, but not in the stream" {
	long=x$(printf 'é%.0s' {1..200})
	equal "$(from "$long" | pd-aggregate | pd-format | grep -oP '; \Kx[^;]*')" "${long:0:50}..."
	contains "$(from "$long" | pd-unwind | pd-decode --header)" "$long"
}

@test "an origin stays text wherever it is shown" {
	from $'<script>\e[2J\\nx' >in.txt
	contains "$(pd-format --flamegraph in.txt)" '&lt;script&gt;\x1b[2J\nx'
	contains "$(pd-aggregate in.txt | pd-format)" '<script>\x1b[2J\nx'
	contains "$(pd-decode --header in.txt)" $'hostname\t<script>\\x1b[2J\\nx\n'
}
