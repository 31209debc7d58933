#!/usr/bin/env bats
# The recorder is the truth for other tests, so none of pd's tools takes part in checking it.
load common

setup() { setup_with_recorder; }

setup_file() {
	[[ -x $RECORDER ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -o flow "$ROOT/tests/programs/recorder-flow.c" -ldl
	cc -o loop "$ROOT/tests/programs/recorder-loop.c"
	"$RECORDER" -g --truth-text flow.truth -o flow.data --skip load_cosine ./flow
	export FLOW=$PWD/flow LOOP=$PWD/loop
}

# The distinct true stacks that end in FUNCTION, with only the test program's own functions.
callers_of() {
	local symbols
	symbols=$(nm -S -t d "$FLOW")
	perl -e '
		my @symbols = map { [split] } split /\n/, $ARGV[0];
		sub name {
			my ($at) = @_;
			map { $_->[3] } grep { @$_ == 4 && $_->[0] <= $at && $at < $_->[0] + $_->[1] } @symbols;
		}
		while (<STDIN>) {
			my @offsets = map { hex } /flow\+0x(\w+)/g;
			print join(" ", map { name($_) } @offsets), "\n";
		}' "$symbols" <"$BATS_FILE_TMPDIR/flow.truth" | grep " $1\$" | sort -u
}

# The cycles of each branch of the last sample of FILE, newest first.
last_cycles() {
	perf script -i "$1" -F brstack | tail -n 1 | tr -s ' ' '\n' | cut -s -d/ -f6 | xargs
}

@test "a tail call replaces its caller" {
	equal "$(callers_of after_tail_call)" "_start main after_tail_call"
}

@test "a signal handler stands on the interrupted stack, and leaves it as it was" {
	equal "$(callers_of in_handler)" "_start main signals handler in_handler"
	equal "$(callers_of after_handler)" "_start main signals after_handler"
}

@test "longjmp out of a handler on another stack drops the frames between" {
	equal "$(callers_of escaping_handler)" "_start main signals fault escaping_handler"
	equal "$(callers_of after_longjmp)" "_start main signals after_longjmp"
}

@test "the vDSO, lazy binding and a library loaded while running at full speed are all mapped" {
	run cat "$BATS_FILE_TMPDIR/flow.truth"
	contains "$output" "libm.so.6+0x"
	contains "$output" "[vdso]+0x"
	contains "$output" "ld-linux-x86-64.so.2+0x"
	lacks "$output" "[unknown]"
}

@test "every instruction between the start and the stop is a sample" {
	"$RECORDER" --truth-text whole "$LOOP"
	equal "$(wc -l <whole)" 53
	"$RECORDER" --truth-text part --start turn --stop divide "$LOOP"
	equal "$(wc -l <part)" 2
	"$RECORDER" --truth-text sparse -c 10 "$LOOP"
	equal "$(cat sparse)" "$(sed -n '10~10p' whole)"
	"$RECORDER" --truth-text cut --max-steps 7 "$LOOP"
	equal "$(cat cut)" "$(head -n 7 whole)"
}

@test "perf reads the event, the samples and the build-ids" {
	need perf
	run -0 perf report --stdio -i "$BATS_FILE_TMPDIR/flow.data" -g none --no-children
	contains "$output" "of event 'instructions:u'"
	contains "$output" "(approx.): $(wc -l <"$BATS_FILE_TMPDIR/flow.truth")"
	contains "$output" "after_longjmp"
	run -0 perf buildid-list -i "$BATS_FILE_TMPDIR/flow.data"
	contains "$output" "$(readelf -n "$FLOW" | awk '/Build ID/ { print $3 }') $FLOW"
	contains "$output" "[vdso]"
}

@test "perf unwinds the registers and stack bytes to the twin's call chains" {
	need perf
	"$RECORDER" -s 4096 --truth twin.data "$LOOP"
	stacks() {
		perf script -i "$1" -F ip,dso --no-inline | awk '{ print $2 }'
	}
	equal "$(stacks twin.data | grep -c loop)" $((2 * 53))
	equal "$(stacks perf.data)" "$(stacks twin.data)"
}

@test "a block costs its instructions, its divides and what was planted" {
	need perf
	"$RECORDER" -b 4 "$LOOP"
	equal "$(last_cycles perf.data)" "25 25 25 25"
	"$RECORDER" -b 16 --instruction-cost 2 --divide-cost 30 --cost turn+2:7 "$LOOP"
	equal "$(last_cycles perf.data)" "47 47 47 47 47 47 47 47 0"
	"$RECORDER" -b 2 --no-cycles "$LOOP"
	equal "$(last_cycles perf.data)" "0 0"
}

@test "the predictor learns a loop" {
	need perf
	"$RECORDER" -b 16 "$LOOP"
	run -0 perf script -F brstack
	equal "$(tr -s ' ' '\n' <<<"${lines[-1]}" | cut -s -d/ -f3 | xargs)" "P P P P P P P P M"
}

@test "replay gives any number of full samples, and the seed decides the noise" {
	need perf
	local options=(-b 8 -c 7 --jitter 3 --noise 50 --samples 500)
	"$RECORDER" "${options[@]}" --recordings 2 "$LOOP"
	equal "$(perf script -i perf.data.1 -F brstack | awk '{ print NF }' | uniq -c | xargs)" "500 8"
	[ "$(last_cycles perf.data.1)" != "$(last_cycles perf.data.2)" ]
	"$RECORDER" "${options[@]}" --seed 2 "$LOOP"
	equal "$(last_cycles perf.data)" "$(last_cycles perf.data.2)"
}

@test "what cannot be recorded is refused" {
	run -1 "$RECORDER" --start absent "$LOOP"
	contains "$output" "has no symbol 'absent'"
	run -1 "$RECORDER" ./absent
	contains "$output" "No such file"
	run -1 "$RECORDER" -b 32 --samples 5 "$LOOP"
	contains "$output" "too short"
	run -2 "$RECORDER" --jitter 5 "$LOOP"
}
