#!/bin/bash
# fuzz.sh BUILD/tests/fuzz/OWNER/NAME: fuzzes one target for $FUZZ_SECONDS, and reports in TAP.
# Its corpus grows from run to run, and what breaks it is saved, both beside the target.
set -euo pipefail

target=$1
source=$PWD/tests/fuzz/${target##*/tests/fuzz/}
work=$(realpath "$target").work
echo 1..1

rm -rf "$work/seeds"
mkdir -p "$work/seeds" "$work/corpus"
if [[ -d $source.seeds ]]; then
	cp -R "$source.seeds/." "$work/seeds"
fi
if [[ -e $source.seeds.sh ]]; then
	"$source.seeds.sh" "$work/seeds"
fi
options=()
if [[ -e $source.dict ]]; then
	options+=("-dict=$source.dict")
fi

if "$target" -max_total_time="$FUZZ_SECONDS" -seed="$FUZZ_SEED" -timeout=25 -close_fd_mask=3 \
	-artifact_prefix="$work/" "${options[@]}" "$work/corpus" "$work/seeds" 2>"$work/log"; then
	echo "ok 1 $(tail -n 1 "$work/log")"
else
	echo "not ok 1 $target"
	tail -n 80 "$work/log"
	exit 1
fi
