#!/usr/bin/env bats
# Waits, lifetimes and spans in real recordings of examples/waits.c, which measures itself too.
load common

EXAMPLES=$ROOT/examples
SWITCHES=(-e context-switches/period=1/ --switch-events)
SCHED=(-e sched:sched_switch -e sched:sched_waking)

setup_file() {
	cc -O2 -g -fno-omit-frame-pointer -fno-ipa-sra -fno-ipa-cp -pthread \
		-o "$BATS_FILE_TMPDIR/waits" "$EXAMPLES/waits.c"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_perf
	cp "$BATS_FILE_TMPDIR/waits" .
}

# near PERCENT COUNT: of the lines "NAME VALUE" on standard input, COUNT are in the file truth, and
# each of those is within PERCENT of it.
near() {
	awk -v percent="$1" -v count="$2" '
		NR == FNR { truth[$1] = $2; next }
		$1 in truth {
			found++
			off = 100 * ($2 / truth[$1] - 1)
			if (off > percent || off < -percent) { print $1 " is off by " off "%"; wrong = 1 }
		}
		END { if (found != count) print "found " found + 0; exit wrong || found != count }' truth -
}

lives_add_up() {
	pd-decode --wall perf.data | pd-aggregate -q --sort tid | columns tid period | near 3 2
}

# is_right_with ARGUMENT...: records so, and holds the waits and the lives to the truth.
is_right_with() {
	need_events "$@"
	# At perf's usual rate, stack copies fill its buffer in 16 ms, and no wait spans a loss.
	record -e cpu-clock/freq=199/ "$@" ./waits >truth
	[[ $(pd-decode --stats perf.data) != *$'\nlost\t'[1-9]* ]] || skip "perf lost records"
	pd-decode --off-cpu perf.data | pd-unwind | pd-symbolize --no-inline -o waits.pd
	pd-aggregate -q --event offcpu-time --tid "$(awk '/^[0-9]/ { print $1 }' truth | paste -sd,)" \
		--children --sort sym waits.pd | columns sym children_period | near 5 3
	lives_add_up
}

@test "context switches with frame pointers give each wait to its function" {
	is_right_with "${SWITCHES[@]}" -g
	lacks "$(pd-aggregate waits.pd 2>&1)" 'time waited'
}

@test "context switches with DWARF give each wait to its function" {
	is_right_with "${SWITCHES[@]}" --call-graph dwarf
}

@test "the scheduler's tracepoints with switch records also name the waker" {
	is_right_with "${SCHED[@]}" --switch-events --call-graph dwarf
	waker() {
		pd-aggregate -q --event offcpu-time --comms waiter --focus "$1" --sort @state,@waker --top 1 waits.pd |
			columns @state @waker
	}
	equal "$(waker wait_for_lock)" 'sleeping holder'
	equal "$(waker wait_for_pipe)" 'sleeping holder'
}

@test "sched_switch alone serves for the whole system" {
	is_right_with -a -e sched:sched_switch -g
}

@test "sched_switch and switch records serve together for the whole system" {
	is_right_with -a "${SCHED[@]}" --switch-events -g
}

@test "sched_switch alone for one program gives estimates, and the cure" {
	is_right_with -e sched:sched_switch -g
	contains "$(pd-aggregate waits.pd 2>&1)" 'add --switch-events to perf record'
}

@test "switch records alone give lifetimes, and say what stands in for the stacks" {
	record -e cpu-clock:u --switch-events -g ./waits >truth
	lives_add_up
	run -0 --separate-stderr pd-aggregate <(pd-decode --off-cpu perf.data)
	# shellcheck disable=SC2154
	contains "$stderr" "last sample stands in"
	contains "$stderr" 'perf record -e cpu-clock -e context-switches/period=1/ --switch-events -g'
}

@test "without the flag a report points to it, but gives no warning" {
	record -e cpu-clock:u --switch-events ./waits >truth
	run -0 --separate-stderr pd-aggregate --sort comm <(pd-decode perf.data)
	contains "$output" 'pd-decode --off-cpu'
	lacks "$output" offcpu-time
	equal "$stderr" ''
}

@test "--event chooses the same in pd-decode as in a later stage" {
	need_events "${SCHED[@]}"
	record -e cpu-clock "${SCHED[@]}" --switch-events -g ./waits >truth
	pd-decode --off-cpu perf.data -o all.pd
	for event in offcpu-time sched:sched_waking cpu-clock,sched:sched_switch; do
		pd-decode --off-cpu --event $event perf.data | pd-symbolize --text >early
		grep -q "${event%,*}" early
		# The later stage also looks up the frames of the other events, which may lack names.
		pd-symbolize --text --event $event all.pd | diff -I '^#note.stripped' - early
	done
}

@test "pd-decode cuts waits at the limits of --time" {
	record -e cpu-clock:u --switch-events ./waits >truth
	run -0 pd-aggregate -q --sort comm <(pd-decode --off-cpu --event offcpu-time --time +0.3,+0.4 perf.data)
	equal "$(columns comm samples period <<<"$output" | grep ^waits)" 'waits 1 100000001'
	contains "$(pd-decode --stats --off-cpu perf.data)" $'event\toffcpu-time\tsamples='
}

@test "spans of a system call last as long as the program says" {
	need_events -e syscalls:sys_enter_read
	record -e syscalls:sys_enter_read,syscalls:sys_exit_read ./waits >truth
	pd-decode --span sys_enter_read,syscalls:sys_exit_read --comms waiter perf.data -o spans.pd
	equal "$(pd-aggregate --sort @count,@ret spans.pd | columns samples @count @ret event)" '4 1 1 span-time'
	pd-aggregate --weight @duration --sort comm spans.pd | columns period | sed 's/^/wait_for_pipe /' | near 5 1
}

@test "a span that is not two of the recording's events is refused" {
	record -e cpu-clock /bin/true
	for wrong in one 'one,' ,two one,two,three; do
		run -2 pd-decode --span "$wrong" perf.data
	done
	run -1 pd-decode --span cpu-clock,other -o out.pd perf.data
	contains "$output" "has no event 'other'; its events are cpu-clock"
	[ ! -e out.pd ]
}

# The empty environment keeps the user's out of the stack bytes.
example() {
	run -0 --separate-stderr env -i PATH="$PATH" "$1" ./waits
}

@test "why-idle.sh shows the states, and the calls that waited" {
	need_events "${SWITCHES[@]}"
	example "$EXAMPLES/why-idle.sh"
	grep -qE 'waiter +sleeping' <<<"$output"
	grep -qE 'waiter +running' <<<"$output"
	for function in take_nap wait_for_lock wait_for_pipe; do
		contains "$output" "% $function"
	done
}

@test "lock-holders.sh names the holder, and where it lets go" {
	need_events "${SCHED[@]}"
	example "$EXAMPLES/lock-holders.sh"
	grep -qE 'waiter +holder$' <<<"$output"
	contains "$output" wait_for_lock
	lacks "$output" wait_for_pipe
	grep -qE ' hold$' <<<"$output"
}

@test "top-writers.sh counts the bytes of each descriptor, with their callers" {
	need_events -e syscalls:sys_enter_write
	example "$EXAMPLES/top-writers.sh"
	grep -qE '% +4 +4 +holder +[0-9]+$' <<<"$output"
	grep -qE ' hold$' <<<"$output"
	contains "$output" @duration:log2
}
