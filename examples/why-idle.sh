#!/bin/bash
# why-idle.sh COMMAND [ARGUMENT]...: why is it slow while the CPU is idle? Shows how much of each
# thread's life was running and how much waiting, and then the calls that waited. Try it on waits.c.
set -euo pipefail

: "${1:?usage: why-idle.sh COMMAND [ARGUMENT]...}"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

perf record -q -N -o "$work/perf.data" -e cpu-clock -e context-switches/period=1/ --switch-events \
	--call-graph dwarf --user-callchains -- "$@" >&2
pd-decode --wall "$work/perf.data" | pd-unwind | pd-symbolize --no-inline -o "$work/wall.pd"

pd-aggregate --sort comm,@state "$work/wall.pd" | pd-format --percent-limit 1
echo
pd-aggregate -q --where '@state != running' --sort comm -g graph,2,caller "$work/wall.pd" | pd-format
