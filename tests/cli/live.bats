#!/usr/bin/env bats
# Stages as processes: Ctrl-C, idle and non-blocking pipes, closed descriptors, failures.
load common

many_samples() {
	yes "$(sample app 7 'main;f')" | head -n "$1" || :
}

has_lines() {
	[ "$(grep -c "$2" "$3")" = "$1" ]
}

handles_interrupt() {
	(($(awk '$1 == "SigCgt:" { print "0x" $2 }' "/proc/$1/status") & 2))
}

has_no_signal_pending() {
	! grep -qE '^(Sig|Shd)Pnd:.*[1-9a-f]' "/proc/$1/status" 2>/dev/null
}

# start_fed COMMAND...: starts it as `stage`, reading what is written to descriptor 7.
start_fed() {
	mkfifo feed
	env --default-signal=INT "$@" <feed >out 2>err 3>&- &
	stage=$!
	exec 7>feed
	eventually grep -q '^pd-' "/proc/$stage/comm"
	eventually handles_interrupt "$stage"
}

interrupt() {
	kill -INT "$stage"
	eventually has_no_signal_pending "$stage"
}

ends_with() {
	local status=0
	wait "$stage" || status=$?
	equal "$status" "$1"
}

@test "after one Ctrl-C a stage reads to the end and reports" {
	start_fed pd-aggregate --sort sym
	sample app 7 f >&7
	interrupt
	sample app 5 g >&7
	printf '1.0\tcpu-cl' >&7 # a script that died in the middle of a line
	exec 7>&-
	ends_with 0
	equal "$(columns sym period <out | xargs)" "f 7 g 5"
}

@test "the second Ctrl-C ends it" {
	start_fed pd-aggregate
	interrupt
	interrupt
	ends_with 130
	[ ! -s out ]
}

@test "if Ctrl-C ended the stage before, it dies of it too, without a message or a file" {
	many_samples 100 | pd-unwind >whole
	start_fed pd-aggregate -o report
	head -c -10 whole >&7
	interrupt
	exec 7>&-
	ends_with 130
	[ ! -s err ]
	[ ! -e report ]
}

@test "a stage whose input goes idle passes on what it holds" {
	for stages in 'pd-unwind --text' 'pd-unwind | pd-symbolize --text' \
		'pd-symbolize | pd-format --json' 'pd-format --script'; do
		: >out
		# shellcheck disable=SC2094 # the feeder watches the output
		{
			many_samples 10
			eventually has_lines 10 cpu-clock out
		} | bash -c "$stages" | cat >>out
	done
}

@test "non-blocking pipes are waited for, at both ends" {
	many_samples 60000 >in
	for stage in 'pd-unwind --text' 'pd-format --json'; do
		$stage in >expected
		{ sleep 0.2 && cat in; } |
			{ dd iflag=nonblock oflag=nonblock count=0 status=none && $stage; } |
			{ sleep 0.5 && cat; } >actual
		cmp actual expected
	done
}

@test "with standard error closed, a warning does not land in the output file" {
	{ printf '#pd-samples\t1\n' && sample app 7 f; } >cut.txt
	run -0 pd-aggregate -o open cut.txt
	contains "$output" "no #end line"
	pd-aggregate -o closed cut.txt 2>&-
	cmp open closed
	run -1 bash -c 'pd-aggregate -q cut.txt >&-'
	contains "$output" "cannot write standard output"
}

@test "the failure of a text stage travels, through scripts too" {
	many_samples 20000 | pd-unwind >whole
	head -c -1000 whole >cut.pd
	run -1 pd-symbolize --text cut.pd
	pd-symbolize --text cut.pd 2>/dev/null | sort >failed || :
	for stage in pd-aggregate 'pd-format --folded'; do
		# shellcheck disable=SC2086
		run -1 --separate-stderr $stage failed
		equal "$output" ""
		contains "${stderr:?}" "an earlier stage failed"
	done
	run -0 pd-aggregate <(pd-symbolize --text whole | head -n 100)
	contains "$output" "no #end line"
}

@test "so does running out of memory" {
	need_plain_build
	{ many_samples 20000 && head -c 200M /dev/zero | tr '\0' x; } |
		(ulimit -v 150000 && pd-unwind --text) >failed 2>err || :
	equal "$(<err)" "pd-unwind: out of memory"
	run -1 pd-aggregate failed
	contains "$output" "an earlier stage failed"
}
