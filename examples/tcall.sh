#!/bin/bash
# tcall.sh FOLDER: builds tcall.c there, and shows the branches that lead to its leaf function.
# See record-branches.sh for machines that record no branches.
set -euo pipefail

examples=$(realpath "$(dirname "$0")")
mkdir -p "${1:?usage: tcall.sh FOLDER}"
cd "$1"
cc -O1 -g -o tcall "$examples/tcall.c"

rounds=20000000
[[ -z ${RECORDER-} ]] || rounds=50
"$examples/record-branches.sh" ./tcall "$rounds" >tcall.pd
pd-aggregate --branch-history --symbols leaf -g 5 tcall.pd | pd-format
