#!/bin/bash
# The seeds are the recordings that pd-decode's unit tests make up. Run at the root.
set -euo pipefail

build=$(realpath --relative-to=. "${PD_BUILD:-build}")
for name in containers machine samples stacks fields memory waits lifetimes spans; do
	make -s BUILD="$build" "$build/tests/unit/pd-decode/$name"
	PD_KEEP_RECORDINGS=$1 "$build/tests/unit/pd-decode/$name" >/dev/null 2>&1
done
