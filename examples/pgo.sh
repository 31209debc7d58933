#!/bin/bash
# pgo.sh FOLDER: builds demo.c there, records its branches, and builds it again with that profile.
# CC may name gcc or clang. See record-branches.sh for machines that record no branches.
set -euo pipefail

examples=$(realpath "$(dirname "$0")")
mkdir -p "${1:?usage: pgo.sh FOLDER}"
cd "$1"

# Both builds need the same flags, since the profile goes by lines and discriminators.
build=("${CC:-cc}" -O2 -g "$examples/demo.c")
if [[ $("${CC:-cc}" --version) == *clang* ]]; then
	build+=(-fdebug-info-for-profiling)
	format=(--llvm-profile) use=-fprofile-sample-use
else
	format=(--gcc-profile --gcc-version "$("${CC:-cc}" -dumpversion)") use=-fauto-profile
fi
"${build[@]}" -o demo

limit=()
[[ -z ${RECORDER-} ]] || limit=(300)
"$examples/record-branches.sh" ./demo "${limit[@]}" | pd-symbolize --code |
	pd-format "${format[@]}" --dsos demo -o demo.profile

"${build[@]}" "$use=demo.profile" -o demo.optimized
./demo.optimized "${limit[@]}"
