#!/bin/bash
# ci-gate.sh OLD_PROGRAM NEW_PROGRAM [ARGUMENT]...: exits with 3 if a block of the new build is
# significantly slower, and that costs more than LIMIT percent (default 1). Each build is run RUNS
# times (default 5), in turns, so that a machine that drifts is no regression.
set -euo pipefail

: "${2:?usage: ci-gate.sh OLD_PROGRAM NEW_PROGRAM [ARGUMENT]...}"
record=$(dirname "$0")/record-branches.sh
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

runs=()
for ((run = 0; run < ${RUNS:-5}; run++)); do
	"$record" "$1" "${@:3}" >"$work/old.$run"
	"$record" "$2" "${@:3}" >"$work/new.$run"
	runs+=(--old "$work/old.$run" --new "$work/new.$run")
done

# Through a file, so that the status is pd-blockdiff's whatever becomes of the report.
status=0
pd-blockdiff --order impact --fail-over "${LIMIT:-1}" "${runs[@]}" -o "$work/table" || status=$?
[[ ! -e $work/table ]] || pd-format --top 10 "$work/table"
exit "$status"
