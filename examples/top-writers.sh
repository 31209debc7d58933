#!/bin/bash
# top-writers.sh COMMAND [ARGUMENT]...: which calls write the most? Shows the bytes that write(2)
# took, by descriptor and with their callers, and then a histogram of how long the calls lasted.
# Tracepoints need root, or access to /sys/kernel/tracing.
set -euo pipefail

: "${1:?usage: top-writers.sh COMMAND [ARGUMENT]...}"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

perf record -q -N -o "$work/perf.data" -e syscalls:sys_enter_write/call-graph=dwarf/ \
	-e syscalls:sys_exit_write -- "$@" >&2
pd-decode --span sys_enter_write,sys_exit_write "$work/perf.data" | pd-unwind |
	pd-symbolize --no-inline -o "$work/writes.pd"

# @count is what a call was given, and @ret what it wrote.
pd-aggregate --where '@ret >= 0' --weight @ret --sort comm,@fd -g graph,1,caller "$work/writes.pd" |
	pd-format
echo
pd-aggregate -q --weight samples --sort @duration:log2 --order key "$work/writes.pd" | pd-format
