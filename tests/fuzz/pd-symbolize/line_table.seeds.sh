#!/usr/bin/env bash
set -eu
for version in 4 5; do
	cc -O2 -gdwarf-$version "${BASH_SOURCE[0]%/*}/../../programs/symbolize-inline.c" -o "$1/program"
	objcopy --dump-section ".debug_line=$1/dwarf-$version" "$1/program"
done
rm "$1/program"
