#!/usr/bin/env bats
# Our profiles equal those of LLVM's converters, and clang, gcc and BOLT build programs from them.
load ../cli/common

setup() { setup_with_recorder; }

C=("$ROOT"/tests/programs/compilers-{main,other}.c)
CXX=(-std=c++17 "$ROOT/tests/programs/compilers-shapes.cc")
FLAGS=(-O2 -g '-Wl,-q')
CLANG_FLAGS=("${FLAGS[@]}" -fdebug-info-for-profiling)

# profile BRANCHES OPTION...: records ./prog into perf.data, and writes ours.
profile() {
	"$RECORDER" -e cycles -c 200 --jitter 50 --samples 3000 ${1:+-b "$1"} ./prog >expected
	pd-decode perf.data | pd-symbolize --code | pd-format "${@:2}" --dsos prog -o ours 2>said
}

from_branches() {
	profile 32 "$@"
	equal "$(cat said)" ''
}

from_samples() {
	profile '' "$@"
	contains "$(cat said)" 'prog has no branch records'
}

works() {
	equal "$("$1")" "$(cat expected)"
}

equals_profgen() {
	need "$1" llvm-profgen-19 llvm-profdata-19 perf
	"$@" "${CLANG_FLAGS[@]}" -o prog
	from_branches --llvm-profile
	llvm-profgen-19 --binary prog --perfdata perf.data --format text -o theirs
	contains "$(llvm-profdata-19 overlap --sample theirs ours)" 'sample overlap: 100.000%'
	diff theirs ours
}

# BOLT makes up a name for the start of the PLT, which has no symbol, and leaves all of it alone.
outside_plt() {
	grep -vE 'PSEUDO_\.plt|^1 \S+@PLT ' "$1" | sort
}

equals_perf2bolt() {
	need "$1" perf2bolt-19 perf
	"$@" "${FLAGS[@]}" -o prog
	from_branches --bolt-profile
	perf2bolt-19 -aggregate-only prog -p perf.data -o theirs
	diff <(outside_plt theirs) <(outside_plt ours)
}

@test "--llvm-profile equals llvm-profgen's, for C" {
	equals_profgen clang-19 "${C[@]}"
	grep -q '^  2: rotate:' ours
	equals_profgen clang-19 "${C[@]}" -fno-pie -no-pie
}

@test "--llvm-profile equals llvm-profgen's, for C++" {
	equals_profgen clang++-19 "${CXX[@]}"
	grep -qE '^ +[0-9.]+: [0-9]+ _ZNK6shapes6Square4areaEj:[0-9]+ _ZNK6shapes6Stairs4areaEj' ours
	equals_profgen clang++-19 "${CXX[@]}" -fno-pie -no-pie
}

@test "--bolt-profile equals perf2bolt's, for C" {
	equals_perf2bolt gcc "${C[@]}"
	grep -q '^1 guarded/1 [0-9a-f]* 1 guarded.cold/1 0 ' ours
	grep -q '^1 other [0-9a-f]* 1 step/2 0 ' ours
	equals_perf2bolt clang-19 "${C[@]}" -fno-pie -no-pie
}

@test "--bolt-profile equals perf2bolt's, for C++ and for plain samples" {
	equals_perf2bolt g++ "${CXX[@]}"
	equals_perf2bolt clang++-19 "${CXX[@]}"
	from_samples --bolt-profile
	perf2bolt-19 -aggregate-only prog -nl -p perf.data -o theirs
	diff <(outside_plt theirs) <(outside_plt ours)
}

@test "clang applies the profile, and promotes the indirect call by it" {
	need clang-19
	rebuild() {
		run -0 clang-19 "${CLANG_FLAGS[@]}" "${C[@]}" -o rebuilt -fprofile-sample-use=ours \
			-Rpass-analysis=sample-profile -Rpass=pgo-icall-prom
		lacks "$output" warning:
		count=$(awk '/^[^ ]/ { inside = /^often:/ } inside && $1 == "2:" { print $2 }' ours)
		contains "$output" "Applied $count samples from profile (offset: 2)"
		works ./rebuilt
	}
	clang-19 "${CLANG_FLAGS[@]}" "${C[@]}" -o prog
	from_branches --llvm-profile
	rebuild
	contains "$output" 'Promote indirect call to often'
	from_samples --llvm-profile
	rebuild
}

# gcc_rebuilds COMPILER ARGUMENT...: leaves what it made of the profile in `dump`.
gcc_rebuilds() {
	rm -f dump ./*.afdo
	"$@" "${FLAGS[@]}" -o rebuilt -fauto-profile=ours -fdump-ipa-afdo 2>said
	equal "$(cat said)" ''
	cat ./*.afdo >dump
	works ./rebuilt
}

# gcc_counts NAME: those of the function's blocks, greatest first.
gcc_counts() {
	awk -v name="$1" '/^[^ \t]/ && / \(/ { header = $0 } /^{/ { inside = index(header, name " (") }
		inside && /<bb [0-9]+> \[count: [0-9]+\]/ { sub(/].*/, "", $4); print $4 }' dump | sort -rn
}

# llvm_count NAME: the greatest of the function's lines, which LLVM's text shows.
llvm_count() {
	pd-decode perf.data | pd-symbolize --code | pd-format -q --llvm-profile --dsos prog |
		awk -v name="$1" '/^[^ ]/ { inside = index($0, name ":") == 1; next }
			inside && $2 + 0 > most { most = $2 + 0 } END { print most }'
}

# gcc_takes_counts COMPILER
gcc_takes_counts() {
	local often seldom
	"$1" "${FLAGS[@]}" "${C[@]}" -o prog
	from_branches --gcc-profile --gcc-version "$("$1" -dumpversion)"
	gcc_rebuilds "$1" "${C[@]}"
	# In each of main's 60 turns, it calls one or the other.
	often=$(gcc_counts often | head -n 1) seldom=$(gcc_counts seldom | head -n 1)
	((seldom > 100 && often > 6 * seldom && often < 12 * seldom))
	(($(gcc_counts unrolled | head -n 1) > 2 * often))
}

@test "gcc takes its counts from the profile, for C" {
	need "${GCC:=gcc}"
	gcc_takes_counts "$GCC"
	from_samples --gcc-profile
	gcc_rebuilds "$GCC" "${C[@]}"
	equal "$(gcc_counts often | head -n 1)" "$(llvm_count often)"
}

@test "GCC 16 takes its counts from version 3 of the profile" {
	[[ -x $BUILD/consumers/gcc/bin/gcc ]] || skip "GCC 16 is not installed; it takes micromamba"
	gcc_takes_counts "$BUILD/consumers/gcc/bin/gcc"
}

@test "gcc takes its counts from the profile, for C++" {
	need "${GXX:=g++}"
	"$GXX" "${FLAGS[@]}" "${CXX[@]}" -o prog
	from_branches --gcc-profile
	gcc_rebuilds "$GXX" "${CXX[@]}"
	for name in main Square::area median Tally::Tally 'Square::~Square'; do
		echo "$name"
		(($(gcc_counts "$name" | head -n 1) > 5))
	done
}

@test "BOLT finds no fault with the profile, and makes a working program" {
	need llvm-bolt-19 gcc g++
	bolts() {
		run -0 llvm-bolt-19 prog -data ours -o bolted -reorder-blocks=ext-tsp \
			-reorder-functions=cdsort -split-functions
		[[ $output =~ INFO:\ ([0-9]+)\ out\ of\ [0-9]+\ functions.*non-empty\ execution\ profile ]]
		((BASH_REMATCH[1] >= $1))
		[[ $output =~ reordering\ modified\ layout\ of\ [1-9] ]]
		lacks "$output" 'invalid (possibly stale)'
		works ./bolted
	}
	gcc "${FLAGS[@]}" "${C[@]}" -o prog
	from_branches --bolt-profile
	bolts 12
	from_samples --bolt-profile
	bolts 10
	contains "$output" 'basic samples profiling data'
	g++ "${FLAGS[@]}" "${CXX[@]}" -o prog
	from_branches --bolt-profile
	bolts 5
}

@test "LLVM and BOLT read a profile whose names would break it" {
	need llvm-profdata-19 llvm-bolt-19 gcc
	load ../cli/compilers
	gcc "${FLAGS[@]}" "${C[@]}" -o prog
	export LEAF
	for LEAF in '#a' '[a' '!a' ' a ' '1 a:1 b:2' ':' 'two\nlines\t\xff\x5c'; do
		{ whole_runs && all_code; } >in
		pd-format --llvm-profile --dsos prog -o ours in
		llvm-profdata-19 merge --sample --text ours -o - | diff - ours
		pd-format --bolt-profile --dsos prog -o ours in
		run -0 llvm-bolt-19 prog -data ours -o bolted
		lacks "$output" 'profile data'
	done
}

@test "the benchmark races LLVM's converters, and notices a wrong profile" {
	need python3 perf clang-19 llvm-profgen-19 llvm-profdata-19 perf2bolt-19
	bench() {
		BENCH_DATA=$PWD PD_BUILD=$1 SCALE=0.005 RUNS=1 PERF=perf \
			python3 -B "$ROOT/tests/bench/bench.py" llvm bolt
	}
	run -0 bench "$BUILD"
	contains "$output" 'overlap by 100.000%'
	contains "$output" 'both have the same'
	mkdir -p lossy/bin
	printf '#!/bin/sh\n"%s" "$@" | sed -n 1,3p\n' "$BUILD/bin/pd-format" >lossy/bin/pd-format
	chmod +x lossy/bin/pd-format
	run -1 bench "$PWD/lossy"
	contains "$output" '2 failed'
}
