#!/usr/bin/env bash
set -eu
for version in 4 5; do
	clang -O2 -gdwarf-$version -gsplit-dwarf -fPIC -c \
		"${BASH_SOURCE[0]%/*}/../../programs/symbolize-inline.c" -o "$1/unit.o"
	clang -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro "$1/unit.o" -o "$1/unit.so"
	llvm-dwp "$1/unit.dwo" -o "$1/unit.dwp"
	cat "$1"/unit.{so,dwp} >"$1/version-$version"
	rm "$1"/unit.*
done
