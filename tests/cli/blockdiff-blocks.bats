# The block diff, on recorded programs.
# shellcheck disable=SC2154 # bats sets $stderr
load common
load blockdiff

setup() { setup_with_recorder; }

setup_file() {
	[[ -x $RECORDER ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -o div "$DIV"
	div_branches base ./div 200
	div_branches slow --divide-cost 40 ./div 200
	export PROGRAM=$PWD/div BASE=$PWD/base SLOW=$PWD/slow
}

# hot: leaves out blocks that run once in the program, which a side's samples may miss.
hot() {
	awk -F'\t' '/^#/ || $6 + $7 > 100'
}

# across EDIT FLAG...: diffs div.c with a copy that sed has edited, whose divides cost 20 more.
across() {
	sed "$1" "$DIV" >edited.c
	"${@:2}" -o before "$DIV"
	"${@:2}" -o after edited.c
	div_branches old ./before 200
	div_branches new --divide-cost 40 ./after 200
	pd-blockdiff old new | hot
}

@test "a planted slowdown shows as +20 in the divide's block and 0 in the others" {
	run -0 --separate-stderr pd-blockdiff "$BASE" "$SLOW"
	equal "$stderr" ""
	contains "$output" $'#columns\tbaseline\told_cycles\tnew_cycles\tdelta\tci95\told_count\tnew_count\timpact\tmatch\tstart\tend\tstart_line\tend_line\tdso\tsym\n'
	equal "$(changes <<<"$output")" "20.00 address"
	divide=$(objdump -d "$PROGRAM" | awk '/<churn>:/ { start = $1 } $0 ~ /\tdiv/ { print "0x" $1 " - 0x" start }' | tr -d :)
	while read -r delta start end; do
		equal "$delta" "$((start <= divide && divide <= end ? 20 : 0)).00"
	done < <(pd-blockdiff -S churn "$BASE" "$SLOW" | columns delta start end)
}

@test "it still does after a statement is added above, whatever the compiler" {
	need clang
	for compiler in gcc clang; do
		for level in -O0 -O1 -O2; do
			across '/^\tfor (long turn/i result = 1;' "$compiler" -g "$level" >table
			equal "$compiler $level $(changes <table)" "$compiler $level 20.00 source"
		done
	done
}

@test "a statement added inside the loop costs only its own instruction" {
	across '/if (value >> 24/i result = 1;' gcc -g -O0 >table
	equal "$(changes <table)" "1.00 source 21.00 source"
}

@test "a block stays paired when the added statement becomes its start" {
	need clang
	for build in "gcc -O0" "gcc -O2" "clang -O0" "clang -O2"; do
		read -ra words <<<"$build"
		across 's/^\t*result = value.*/{ result = 1;\n& }/' "${words[@]}" -g >table
		equal "$build $(changes <table)" "$build 21.00 source"
	done
}

@test "without debug information, unchanged code pairs by address and changed code is ambiguous" {
	across '/if (value >> 24/i result = 1;' gcc -O0 >table
	equal "$(columns sym match <table | sort -u | xargs)" "churn ambiguous next_random address"
	run -0 pd-blockdiff --fail-over 1 old new
	contains "$output" "--fail-over did not judge"
}

@test "one binary with two inputs shows no change in any paired block" {
	div_branches seldom "$PROGRAM" 200 30
	div_branches always "$PROGRAM" 200 256
	equal "$(pd-blockdiff -S churn,next_random "$BASE" seldom | columns delta | grep -v '^-$' | sort -u)" 0.00
	pd-blockdiff "$BASE" always | hot >table
	equal "$(changes <table)" "- only-old"
	equal "$(columns match new_cycles new_count impact <table | grep only | sort -u)" "only-old - 0 -"
	equal "$(pd-blockdiff --by function "$BASE" seldom | columns sym delta | grep churn)" "churn 0.00"
}

@test "a block's cycles, lines and histograms are those of its instructions" {
	cc -g -o loop "$ROOT/tests/programs/recorder-loop.c"
	branches old --branches 4 --samples 100 ./loop
	branches new --branches 4 --samples 100 --cost divide:5 ./loop
	pd-blockdiff old new >table
	equal "$(columns baseline old_cycles new_cycles delta ci95 old_count impact start end dso sym <table)" \
		"100.00 25.00 30.00 5.00 0.00 300 20.00 0x5 0x10 loop main"
	contains "$(<table)" $'#meta\thist\t0 25:300 30:300\n'
	contains "$(pd-blockdiff -S next_random "$BASE" "$SLOW" | columns start_line end_line)" " div.c:17"
}

@test "functions go by baseline share, which is pd-aggregate's, and blocks by size of change" {
	pd-blockdiff "$BASE" "$SLOW" >table
	equal "$(columns baseline sym <table | uniq | head -n 2)" \
		"$(pd-aggregate --sort sym "$BASE" | columns overhead sym | head -n 2)"
	equal "$(columns sym delta <table | head -n 1)" "churn 20.00"
}

@test "--order impact ranks by cost, and a function's impact is the sum of its blocks'" {
	div_branches new --divide-cost 22 --cost next_random:10 "$PROGRAM" 200
	pd-blockdiff --order impact "$BASE" new >table
	equal "$(columns sym delta <table | head -n 2 | xargs)" "next_random 10.00 churn 2.00"
	pd-blockdiff --by function --order impact "$BASE" new >functions
	equal "$(columns sym unpaired <functions | head -n 2 | xargs)" "next_random 0.00 churn 0.00"
	columns sym impact <table | awk -v whole="$(columns impact <functions | sed -n 2p)" '
		$1 == "churn" { sum += $2 } END { exit !(whole > 1 && (sum - whole) ^ 2 < 0.001) }'
}

@test "narrowing leaves impacts relative to the whole" {
	whole=$(pd-blockdiff "$BASE" "$SLOW" | columns sym baseline impact | grep ^churn)
	equal "$(pd-blockdiff -S churn "$BASE" "$SLOW" | columns sym baseline impact)" "$whole"
	equal "$(pd-blockdiff -d libc.so.6 "$BASE" "$SLOW" | columns sym | grep -c churn)" 0
	equal "$(pd-blockdiff --focus nothing "$BASE" "$SLOW" | columns sym)" ""
}

@test "each block that was made slower shows its own modelled cost, and no other changes" {
	div_branches old "$PROGRAM" 200 256
	div_branches new --divide-cost 40 --cost next_random:3 "$PROGRAM" 200 256
	equal "$(pd-blockdiff old new | hot | columns sym delta | sort | xargs)" \
		"churn 0.00 churn 20.00 next_random 3.00"
}

@test "text between the stages changes nothing" {
	equal "$(pd-blockdiff <(pd-symbolize --text "$BASE") <(pd-symbolize --text "$SLOW"))" \
		"$(pd-blockdiff "$BASE" "$SLOW")"
}

@test "blocks without names pair by offset in equal builds, and in no others" {
	pd-blockdiff -q <(pd-decode "$BASE.data") <(pd-decode "$SLOW.data") >table
	equal "$(changes <table)" "20.00 address"
	contains "$(columns sym start <table | head -n 1)" "div+0x"
	cc -O2 -g -Wl,--build-id=0x1234 -o div "$DIV"
	div_branches other ./div 200
	equal "$(pd-blockdiff -q -d div <(pd-decode "$BASE.data") <(pd-decode other.data) | changes)" \
		"- only-new - only-old"
}

@test "static functions of one name stay apart" {
	for file in one two; do
		echo "static volatile int v = 7; static int work(int x) { return x $([ $file = one ] && echo / || echo +) v; }
			int $file(int x) { return work(x); }" >$file.c
	done
	echo 'int one(int), two(int); int main(void) { for (int i = 0; i < 30; i++) one(i), two(i); }' >main.c
	cc -g -o old.exe one.c two.c main.c
	cc -g -o new.exe main.c two.c one.c
	branches old ./old.exe
	branches new --divide-cost 40 ./new.exe
	equal "$(pd-blockdiff -S work old new | columns delta match | sort | xargs)" "0.00 source 20.00 source"
}

@test "runs of different builds on one side are pointed out" {
	cc -O1 -g -o div "$DIV"
	div_branches other ./div 200
	run -0 --separate-stderr pd-blockdiff --old "$BASE" --old other --new "$SLOW"
	contains "$stderr" "OLD has several builds of div"
}

@test "events are kept apart" {
	div_branches by-cycles --event cycles --samples 50 --divide-cost 90 "$PROGRAM" 200
	cat <(pd-symbolize --text "$SLOW") <(pd-symbolize --text by-cycles) >both
	run -0 --separate-stderr pd-blockdiff "$BASE" both
	contains "$(changes <<<"$output")" "20.00 address"
	contains "$stderr" "the branches of event cycles:u are left out; choose it with --event"
}

@test "input without branches, without cycles or with only calls is refused, with the cure" {
	refused() {
		run -1 pd-blockdiff "$BASE" "$1"
		contains "$output" "NEW ($1) $2"
		contains "$output" "perf record -b -e cycles:u"
	}
	sample prog 1 main >flat
	refused flat "has no branch records"
	div_branches untimed --no-cycles "$PROGRAM" 200
	refused untimed "has branches but no cycle counts"
	div_branches calls --calls-only "$PROGRAM" 200
	refused calls "has only calls"
	pd-symbolize --text calls | sed 's/\tbranch_filter=[^\t]*//' >unlabelled
	refused unlabelled "has only calls"
	pd-symbolize --text "$SLOW" | sed 's/\tbranch_filter=[^\t]*/\tbranch_filter=0x401/' >conditional
	refused conditional "has only some kinds of branch"
}

@test "examples/div.sh finds the divide" {
	run -0 "$ROOT/examples/div.sh" folder
	contains "$output" churn
	grep -P '\+ 0x\w+ +divl <divisor>' <<<"$output"
	grep -P '^ +- 0x\w+ +shr ' <<<"$output"
	read -r symbol delta match < <(pd-blockdiff --order impact folder/{old,new}.pd | columns sym delta match)
	equal "$symbol $match" "churn source"
	((${delta%.*} >= 18 && ${delta%.*} <= 24))
}

@test "examples/ci-gate.sh fails a slower build and passes a faster one" {
	cc -O2 -g -DDIVISOR=8 -o shift "$DIV"
	RUNS=3 run -3 "$ROOT/examples/ci-gate.sh" ./shift "$PROGRAM" 200
	contains "$output" "a regression costs"
	RUNS=3 run -0 "$ROOT/examples/ci-gate.sh" "$PROGRAM" ./shift 200
	run -1 "$ROOT/examples/record-branches.sh" ./missing
}
