#!/bin/bash
# lock-holders.sh COMMAND [ARGUMENT]...: who holds the lock? A thread that waits for a mutex is woken
# by the one that unlocks it. Shows who waited for whom and where, and then where the holders let go.
# Tracepoints need root, or access to /sys/kernel/tracing. Try it on waits.c.
set -euo pipefail

: "${1:?usage: lock-holders.sh COMMAND [ARGUMENT]...}"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

perf record -q -N -o "$work/perf.data" -e sched:sched_switch -e sched:sched_waking --switch-events \
	--call-graph dwarf --user-callchains -- "$@" >&2
pd-decode --off-cpu "$work/perf.data" | pd-unwind | pd-symbolize --no-inline -o "$work/waits.pd"

pd-aggregate --event offcpu-time --focus 'mutex_lock' --sort comm,@waker -g graph,1,caller \
	"$work/waits.pd" | pd-format
echo
pd-aggregate -q --event sched:sched_waking --focus 'mutex_unlock' --sort comm -g graph,1,caller \
	"$work/waits.pd" | pd-format
