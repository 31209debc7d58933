#!/bin/sh
cp "$(dirname "$0")"/../../formats/samples-*.txt "$1"
for program in gzip xz zstd; do
	$program <"$1/samples-1.txt" >"$1/$program"
done
