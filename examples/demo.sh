#!/bin/bash
# demo.sh FOLDER: builds demo.c there, records it and shows the report.
# Where perf may not record, it uses $RECORDER, the single-step recorder of pd's tests.
set -euo pipefail

source=$(realpath "$(dirname "$0")/demo.c")
mkdir -p "${1:?usage: demo.sh FOLDER}"
cd "$1"
rm -f perf.data
cc -O2 -g -o demo "$source"

# The empty environment keeps yours out of the recorded stack bytes.
record=(record -q -N -e cpu-clock -F 999 --call-graph dwarf ./demo 3000000)
if perf=$(command -v perf) && env -i "$perf" "${record[@]}" >/dev/null 2>&1; then
	echo "\$ perf ${record[*]}"
elif [[ -x ${RECORDER-} ]]; then
	echo 'perf cannot record here (see kernel.perf_event_paranoid), so the recorder stands in.'
	"$RECORDER" --stack 8192 --every 101 --jitter 50 ./demo 2000 >/dev/null
else
	echo 'demo.sh: perf cannot record here; install it, or lower kernel.perf_event_paranoid' >&2
	exit 1
fi

report=(pd-report --sort sym -g --percent-limit 1 --no-cache --no-pager perf.data)
echo "\$ ${report[*]}"
"${report[@]}"
printf '\nThat ran: %s\n' "$("${report[@]}" --dry-run)"
printf 'The recording is %s/perf.data, and the tools are in %s.\n' \
	"$PWD" "$(dirname "$(command -v pd-decode)")"
