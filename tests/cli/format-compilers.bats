# The arithmetic of the profiles for compilers, and what they refuse. tests/consumers/compilers.bats
# gives them to the compilers.
# shellcheck disable=SC2034 # LEAF and its kin are for compilers.bash
load common
load compilers

FORMATS='--llvm-profile --gcc-profile --bolt-profile'

# refused STATUS WORDS [ARGUMENT]...: every format says so, and writes nothing.
refused() {
	local format
	rm -f out
	for format in $FORMATS; do
		run "-$1" pd-format "$format" -o out "${@:3}"
		contains "$output" "$2"
		[ ! -e out ]
	done
}

# told WORDS [ARGUMENT]...: every format says so, unless it is to be quiet, and writes a profile.
told() {
	local format
	for format in $FORMATS; do
		run -0 pd-format "$format" -o out "${@:2}"
		contains "$output" "$1"
		[ -s out ]
		run -0 pd-format -q "$format" -o out "${@:2}"
		equal "$output" ''
	done
}

# same_profiles A B: of two lists of inputs.
same_profiles() {
	local format
	for format in $FORMATS; do
		# shellcheck disable=SC2086
		pd-format -q "$format" --dsos prog -o a $1 && pd-format -q "$format" --dsos prog -o b $2
		cmp a b
	done
}

words() {
	od -An -v -tx4 "$@" | xargs -n1 | sed -E 's/^0+(.)/\1/' | xargs
}

@test "--llvm-profile counts lines, inlined code and calls, though every sample is in libc" {
	{ whole_runs && all_code; } >in
	run -0 pd-format --llvm-profile --dsos prog in
	# Line 3 has the greater of 20 and 10, and is then raised to its calls.
	equal "$output" 'main:220:10
 1: 10
 2.1: 80
 3: 30 leaf:20 other:10
 5: 10
 2.1: helper:60
  1: 20
leaf:100:20
 1: 20
 2: 20
other:10:10
 1: 10'
}

@test "--llvm-profile gives 0 to a line that never ran, and no lines to a function only entered" {
	{ ran 3 leaf+0 qsort+0-main+0 main+5-leaf+0 && all_code; } >in
	equal "$(pd-format --llvm-profile --dsos prog in | xargs)" \
		'main:21:3 1: 3 2.1: 0 3: 3 leaf:3 5: 0 2.1: helper:9 1: 3 leaf:0:3'
}

@test "--llvm-profile unpacks discriminators" {
	line() {
		{ whole_runs && DISCRIMINATOR=$1 all_code; } | pd-format --llvm-profile --dsos prog |
			sed -n 3p
	}
	equal "$(line 0)" ' 2: 20'
	equal "$(line 62)" ' 2.31: 20'
	equal "$(line $((1 | 8 << 2)))" ' 2: 160'
	equal "$(line $((3 << 7 | 0x40 | 4 << 1)))" ' 2.100: 20'
	equal "$(line $((3 << 7 | 0x40 | 4 << 1 | (1 << 7 | 0x40) << 14)))" ' 2.100: 640'
}

@test "a branch into a cold part is no call, and its lines are those of its function" {
	LEAF=other.cold SOURCE_NAME=other
	{ whole_runs && all_code; } | pd-format --llvm-profile --dsos prog >out
	equal "$(sed -n '4p;8,$p' out | xargs)" '3: 20 other:10 other:110:10 1: 20 2: 20'
}

@test "--gcc-profile has GCC's layout, only indirect calls, and a line's greatest count last" {
	[[ $(printf '\1\0\0\0' | words) == 1 ]] || skip "this test reads little-endian words"
	LEAF=leaf.isra.0
	{
		whole_runs
		code main size=15 texts=main \
			'insns=2|-|-|1|a;3|-|-|2|b;2|c|-|2|call;2|j?|0x1102|2|jne;5|c|0x1200|3|call;1|r|-|3|ret' \
			'places=0|1|0|0|9|0|10|0|-;0|1|0|0|13|1|10|0|-;0|1|0|0|13|2|10|0|-'
		code leaf size=5 'insns=4|-|-|2|add;1|r|-|2|ret' "texts=$LEAF;in" \
			'places=0|1|0|0|21|7|20|0|-;1|2|0|0|5|0|3|0|-'
		code other size=1 'insns=1|r|-|0|ret'
	} | pd-format -q --gcc-profile --dsos prog -o out
	equal "$(words -N24 out)" '67636461 2 0 aa000000 0 4'
	printf '\1\0\0\0\0\5\0\0\0main\0\5\0\0\0leaf\0\3\0\0\0in\0' | cmp -i 0:24 -n 30 - out
	local main='a 0 1 3 0  30002 0 a 0  30001 1 14 0 7 2 0 a 0  ffff0000 0 a 0'
	local leaf='14 0 2 0 1  10007 3 1 0  20000 0 14 0'
	equal "$(words -j54 out)" "$(xargs <<<"ac000000 0 2 $main $leaf ae000000 0 0")"
}

@test "--gcc-version 16 writes version 3, which sums the counts up first" {
	[[ $(printf '\1\0\0\0' | words) == 1 ]] || skip "this test reads little-endian words"
	{ ran 3 main+2 main+7-main+2 main+5-leaf+0 && all_code; } >in
	pd-format --gcc-profile --gcc-version 15.2.0 in | cmp - <(pd-format --gcc-profile in)
	pd-format --gcc-profile --gcc-version 16 -o out in
	# Two of main's five lines ran three times each, and leaf was entered as often.
	equal "$(words -N84 out)" "$(xargs <<<'67636461 3 0  a8000000 6 0 3 0 3 0 5 0 2 0  10 0  2710 3 0 1 0')"
	equal "$(words -j364 -N36 out)" 'f423f 3 0 2 0 aa000000 0 0 4'
	run -2 pd-format --gcc-profile --gcc-version 9 in
	run -2 pd-format --llvm-profile --gcc-version 16 in
	contains "$output" '--gcc-version is only for --gcc-profile'
}

@test "functions have the names that the compiler will look for" {
	# named SYMBOL NAME LINKAGE_NAME: the function's name, and how main calls it.
	named() {
		LEAF=$1
		{
			whole_runs && main_code && other_code
			code leaf size=5 'insns=4|-|-|1|add;1|r|-|1|ret' "texts=$2;${3-}" \
				"places=0|1|$((${3:+2} + 0))|0|21|0|20|0|-"
		} | pd-format --llvm-profile --dsos prog | sed -n '4s/ 3: [0-9]* //p;8p' | paste -sd ' '
	}
	equal "$(named alias 'f()' _Z1fv)" '_Z1fv:20 other:10 _Z1fv:100:20'
	equal "$(named _ZL1fv f)" '_ZL1fv:20 other:10 _ZL1fv:100:20'
	equal "$(named f 'a<b::c>::g(d::e)::f<h::i>')" 'f<h::i>:20 other:10 f<h::i>:100:20'
	equal "$(named f 'a::operator< <b::c>')" 'operator< <b::c>:20 other:10 operator< <b::c>:100:20'
	equal "$(named _ZN1AD0Ev 'A::~A()' _ZN1AD4Ev)" '_ZN1AD0Ev:20 other:10 _ZN1AD0Ev:100:20'
	equal "$(named _ZN1AD2Ev 'A::~A()' _ZN1AD4Ev)" 'other:10 _ZN1AD4Ev:100:20'
}

@test "--gcc-profile enters every function at least once" {
	{ ran 3 main+2 main+7-main+2 main+5-leaf+0 && all_code; } >in
	equal "$(pd-format --llvm-profile in | head -n 1)" 'main:15:0'
	pd-format --gcc-profile -o out in
	[[ $(words -j58 out) == 'ac000000 0 2 1 0 1 '* ]]
}

@test "--bolt-profile has the branches but returns, and the edges that fall through" {
	{ whole_runs && all_code; } >in
	run -0 pd-format --bolt-profile --dsos prog in
	equal "$output" '1 main 0 1 main 2 0 10
1 main 5 1 leaf/2 0 0 10
1 main 5 1 other 0 0 10
1 main 7 1 main 2 10 10
1 main 7 1 main 9 0 10
1 main 9 1 leaf/2 0 0 10
0 [unknown] 0 1 main 0 0 10'
}

@test "--bolt-profile falls through a call that ends a block, and leaves out interrupts" {
	{
		ran 5 main+0 main+0-leaf+0 leaf+4-main+5 main+7-main+5 main+7-main+5
		ran 2 main+5 main+0-leaf+0 leaf+4-main+5
		ran 1 main+5 main+7-main+5 main+5-irq+0 irq+9-main+5 main+7-main+5
		code main size=9 'insns=5|c|0x1200|0|call;2|-|-|0|add;2|j|0x1105|0|jmp'
		leaf_code
	} >in
	# Two returns were the last thing recorded, and so began no run.
	equal "$(pd-format --bolt-profile --dsos prog in)" '1 main 0 1 main 5 0 5
1 main 0 1 leaf/2 0 0 7
1 main 7 1 main 5 0 12'
}

@test "plain samples are spread over their basic blocks, with a note" {
	{ plain_samples && all_code; } >in
	told 'prog has no branch records, so the counts are estimated' in
	# The loop has 7 samples on 3 instructions.
	equal "$(pd-format -q --llvm-profile in | xargs)" \
		'main:3138:1 1: 0 2.1: 936 3: 250 5: 250 2.1: helper:702 1: 234 leaf:750:150 1: 150 2: 150'
	equal "$(pd-format -q --bolt-profile in)" 'no_lbr cycles:
1 main 2 6
1 main 7 1
1 main e 5
1 leaf/2 4 3'
}

@test "recordings add up, in any order, and compact streams give the same" {
	{ whole_runs && all_code; } >one
	FILE=/srv/prog
	{ ran 3 leaf+0 qsort+0-main+0 main+5-leaf+0 && all_code; } >two
	equal "$(pd-format --llvm-profile --dsos prog one two | head -n 2 | xargs)" 'main:241:13 1: 13'
	same_profiles 'one two' 'two one'
	pd-aggregate --samples -b -o compact one two
	same_profiles 'one two' compact
	pd-aggregate --samples -o compact one two
	told 'the recording had them, and pd-aggregate --samples keeps them with -b' --dsos prog compact
	{ plain_samples && plain_samples && all_code; } >plain
	pd-aggregate --samples -o compact plain
	same_profiles plain compact
}

@test "counts stop at the greatest that a compiler holds" {
	{ ran 9000000000000000000 main+2 && all_code; } >in
	contains "$(pd-format -q --llvm-profile in)" 'main:9223372036854775807:1'
}

@test "names cannot break a format" {
	spelled() {
		{ LEAF=$2 whole_runs && LEAF=$2 all_code; } | pd-format "$1" --dsos prog | sed -n "$3p"
	}
	equal "$(spelled --llvm-profile 'a:1 b\nmain:9:9' 4)" ' 3: 30 a\x3a1 b\nmain\x3a9\x3a9:20 other:10'
	equal "$(spelled --llvm-profile '#a' 8)" '\x23a:100:20'
	equal "$(spelled --llvm-profile '[a]' 8)" '\x5ba]:100:20'
	equal "$(spelled --llvm-profile '7up' 8)" '\x37up:100:20'
	equal "$(spelled --llvm-profile '-[A b:c:]' 8)" '-[A b:c:]:100:20'
	equal "$(spelled --llvm-profile 'f.__uniq.1.llvm.23' 8)" 'f.__uniq.1:100:20'
	equal "$(spelled --bolt-profile 'a b\nc' 2)" '1 main 5 1 a\ b\\nc/2 0 0 10'
	equal "$(spelled --bolt-profile 'puts@plt' 2)" '1 main 5 1 puts@PLT 0 0 10'
}

@test "the binary must be chosen, if there are several, and be of one build" {
	{ ran 30 qsort+0 && plain_samples && all_code; } >in
	refused 2 'choose with --dsos among libc.so.6 (66.7%), prog (33.3%)' in
	refused 2 'is for one binary' --dsos prog,libc.so.6 in
	refused 1 'no sample is in the code that was chosen; choose with --dsos among libc' --dsos pro in
	refused 1 'there are none' --dsos prog --pid 1 in

	BUILD_ID=beef FILE=/new/prog plain_samples >new
	BUILD_ID=beef FILE=/new/prog all_code >>new
	refused 1 '2 files called prog: /new/prog (build-id beef, 25.0%), /opt/prog (build-id c0ffee, 25.0%)' \
		--dsos prog in new
	equal "$(pd-format -q --llvm-profile --dsos /new/prog in new)" "$(pd-format -q --llvm-profile new)"
}

@test "input without code or debug information is refused, and a part without is told of" {
	whole_runs >in
	refused 1 'put pd-symbolize --code before it' --dsos prog in
	{ main_code && other_code; } >>in
	told 'the profile lacks 25.0% of the branches in prog: the stream does not hold it' --dsos prog in

	{ plain_samples && code main size=15 'insns=2|-|-|0|a;5|-|-|0|b;7|-|-|0|c;1|r|-|0|ret'; } >in
	FORMATS='--llvm-profile --gcc-profile' refused 1 'debug information is missing; build with -g' in
	contains "$(pd-format -q --bolt-profile in)" '1 main e 5'
}

@test "branch records of only some kinds, and samples without any, are not mixed in" {
	{ whole_runs && all_code; } >whole
	{ FILTER=0x11 ran 7 leaf+0 qsort+0-main+0 main+5-leaf+0 main+9-leaf+0 && all_code; } >calls
	plain_samples >plain
	told '7 samples were left out, since their records hold only some kinds' --dsos prog whole calls
	told '15 samples in prog were left out, since they have no branch records' --dsos prog whole plain
	same_profiles whole 'whole calls plain'
	told 'has records of only some kinds of branch, so the counts are estimated' --dsos prog calls
	{ ran 7 leaf+0 main+5-leaf+0 && all_code; } >short
	told 'has no runs between recorded branches, so the counts are estimated' short
}

@test "branches that do not fit the code are told of, or refused if most do not" {
	# The first passes a call that was not taken, and the second changes function with no branch.
	{ whole_runs && ran 10 main+0 qsort+0-main+0 main+e-qsort+5 && all_code; } >in
	told '11.1% of the runs between branches in prog do not fit' --dsos prog in
	FILTER=0 ran 90 main+0 main+5-leaf+0 main+9-leaf+0 >>in
	refused 1 '55.6% of the runs between branches in prog do not fit' --dsos prog in
}

@test "one event is taken, and flags that would falsify the counts are refused" {
	{ plain_samples && EVENT=faults ran 1 other+0 && all_code; } >in
	told 'took cycles, which has the most samples, and left out faults' in
	equal "$(pd-format -q --bolt-profile --event faults in | xargs)" 'no_lbr faults: 1 other 0 1'
	refused 2 'leave out --hide' --hide leaf in
	refused 2 'leave out --weight' --weight @bytes in
	refused 2 '--weight is only for' --weight samples in
}

@test "inlining without end is refused" {
	{
		ran 1 other+0
		code other size=1 'insns=1|r|-|50000|ret' texts=other \
			"places=$(seq -f '%.0f|1|0|0|2|0|1|0|-' -s ';' 0 49999)"
	} >in
	FORMATS='--llvm-profile --gcc-profile' refused 1 'nests inlined calls too deeply' in
}

@test "examples/pgo.sh builds a working program from its own profile" {
	need_recorder
	local compiler
	for compiler in gcc clang; do
		need $compiler
		CC=$compiler run -0 "$ROOT/examples/pgo.sh" $compiler
		equal "${lines[-1]}" '62 primes and 19 pairs of twins'
		lacks "$output" pd-format:
		grep -q is_prime $compiler/demo.profile
		run -1 cmp -s $compiler/demo $compiler/demo.optimized
	done
}
