#!/bin/bash
# div.sh FOLDER: builds div.c there with a constant divisor and with a variable one, and shows
# which block got slower, with its old and new instructions. See record-branches.sh for machines
# that record no branches.
set -euo pipefail

examples=$(realpath "$(dirname "$0")")
mkdir -p "${1:?usage: div.sh FOLDER}"
cd "$1"
cc -O2 -g -DDIVISOR=8 -o div.old "$examples/div.c"
cc -O2 -g -o div.new "$examples/div.c"

turns=100000000
[[ -z ${RECORDER-} ]] || turns=300
"$examples/record-branches.sh" ./div.old "$turns" | pd-symbolize --code >old.pd
"$examples/record-branches.sh" ./div.new "$turns" | pd-symbolize --code >new.pd
pd-blockdiff --annotate --symbols churn,next_random old.pd new.pd | pd-format --hist
