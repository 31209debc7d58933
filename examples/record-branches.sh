#!/bin/bash
# record-branches.sh PROGRAM [ARGUMENT]...: writes a symbolized sample stream, with branches.
# Many processors and most virtual machines record no branches. There, set RECORDER to the
# single-step recorder of pd's tests, which models the cycles and suits only very short runs.
set -euo pipefail

: "${1:?usage: record-branches.sh PROGRAM [ARGUMENT]...}"
recording=$(mktemp)
trap 'rm -f "$recording" "$recording.old"' EXIT

if [[ -n ${RECORDER-} ]]; then
	"$RECORDER" -o "$recording" --branches 32 --event cycles --every 500 --jitter 250 \
		--samples 2000 --noise 2 --seed "$RANDOM" "$@" >&2
else
	perf record -q -o "$recording" -b -e cycles:u -- "$@" >&2
fi
pd-decode "$recording" | pd-symbolize
