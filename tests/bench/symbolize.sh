#!/usr/bin/env bash
# Races pd-symbolize against llvm-symbolizer and addr2line on libc, a C++ program from gcc and from
# clang, and a Rust program, and prints how far it agrees with llvm-symbolizer.
set -euo pipefail

root=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
build=${PD_BUILD:-$root/build}
scratch=$build/bench/symbolize
export PATH=$build/bin:$PATH DEBUGINFOD_URLS=
mkdir -p "$scratch"

have() {
	command -v "$1" >/dev/null && return
	echo "skipped $2: $1 is not installed"
	return 1
}

# program NAME SOURCE COMPILER FLAG...
program() {
	local output=$scratch/$1 source=$root/tests/programs/$2
	have "$3" "$1" || return 0
	[ "$output" -nt "$source" ] || "${@:3}" "$source" -o "$output"
	files+=("$output")
}

have llvm-symbolizer "the race" || exit 0
have addr2line "the race" || exit 0
files=("$(realpath "$(cc -print-file-name=libc.so.6)")")
program cxx-gcc symbolize-library.cc g++ -O2 -g -DWITH_REGEX
program cxx-clang symbolize-library.cc clang++ -O2 -g -DWITH_REGEX
program rust symbolize-words.rs rustc -O -g --edition 2021 --crate-name words
exec python3 "$root/tests/bench/symbolize_race.py" --race --addresses 10000 "${files[@]}"
