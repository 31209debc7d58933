#!/bin/bash
# diff.seeds.sh FOLDER: writes pairs of short recordings of two builds, in both encodings.
set -euo pipefail

source=$(dirname "$0")/../../../examples/div.c
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

for level in 1 2; do
	cc -O$level -g -o "$work/div$level" "$source"
	"$RECORDER" -o "$work/$level" --start churn -g -b 8 -c 30 --samples 6 --noise 2 "$work/div$level" 50
done
for choice in 00 03 04 08 0e 10 1a 1c 32; do
	code=()
	[[ $choice != 10 && $choice != 32 ]] || code=(--code)
	for flag in --quiet --text; do
		{
			printf '%b' "\\x$choice"
			pd-decode "$work/1" | pd-symbolize $flag "${code[@]}"
			printf '<NEW>'
			pd-decode "$work/2" | pd-symbolize $flag "${code[@]}"
		} >"$1/$choice$flag"
	done
done
