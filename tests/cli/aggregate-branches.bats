#!/usr/bin/env bats
load common

setup_file() {
	[[ $(uname -m) == x86_64 ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O1 -g -o tcall "$ROOT/examples/tcall.c"
	"$RECORDER" -b 32 -g -e cycles -c 13 --jitter 5 ./tcall 50
	pd-decode perf.data | pd-symbolize >tcall.pd
}

need_tcall() {
	TCALL=$BATS_FILE_TMPDIR/tcall.pd
	need_recorder
}

line_of() {
	echo "tcall.c:$(grep -n "$1" "$ROOT/examples/tcall.c" | cut -d: -f1)"
}

# trace STACK BRANCH...: the history of one sample, without symbols or branch types, in order of
# execution. Addresses are hexadecimal; STACK is root first, and branches are oldest first.
trace() {
	local stack branches
	stack=$(sed -E 's/[0-9a-f]+/p+0x&/g' <<<"$1")
	branches=$(printf '%s\n' "${@:2}" | tac | paste -sd';' | sed -E 's/[0-9a-f]+/p+0x&/g')
	DSO=p BRANCHES=$branches sample a 1 "$stack" | pd-aggregate --branch-history -G |
		columns frame | sed '1d; s/p+0x//' | paste -sd,
}

@test "calls that the branches show are not repeated from the call chain" {
	equal "$(trace '10005;20005;30008' '20000>30000')" '10005,20000,30000,30008'
	equal "$(trace '10005;20005;30008' '10000>20000' '20000>30000')" '10000,20000,20000,30000,30008'
	# A call that has returned is no overlap.
	equal "$(trace '10005;20010' '20000>30000' '30010>20005')" '10005,20000,30000,30010,20005,20010'
	# Recursion: of three calls from one site, one has returned and one is older than the branches.
	equal "$(trace '10005;90005;90005;20008' '90000>20000' '90000>20000' '20010>90005' '90010>20004')" \
		'10005,90005,90000,20000,90000,20000,20010,90005,90010,20004,20008'
}

@test "a loop is one turn, marked with the back edges taken" {
	equal "$(trace 140 '120>110' '120>110' '120>110')" '120 iter:3,110,140'
	# With a branch inside: the first turn and the unfinished last one are not shown again.
	equal "$(trace 140 '114>118' '120>110' '114>118' '120>110' '114>118')" '120 iter:2,110,114,118,140'
	# Turns that take different paths are one loop all the same.
	equal "$(trace 140 '120>110' '114>118' '120>110' '120>110')" '120 iter:3,110,140'
}

@test "each run of an inner loop is counted by itself" {
	equal "$(trace 150 '120>110' '120>110' '130>100' '120>110' '120>110' '130>100' '120>110' '120>110')" \
		'130 iter:2,100,120 iter:2,110,150'
	# A function that starts with its loop, called twice.
	equal "$(trace 90020 '90000>10000' '10008>10000' '10008>10000' '10010>90005' \
		'90010>10000' '10008>10000' '10008>10000' '10008>10000' '10010>90015')" \
		'90000,10000,10008 iter:2,10000,10010,90005,90010,10000,10008 iter:3,10000,10010,90015,90020'
}

@test "user branches come before the kernel frames of a sample" {
	DSO=- BRANCHES='p+0x100>p+0x200' sample a 1 'p+0x105;p+0x210;k+0x1;k+0x2' \
		'frames=1|0x105|r;1|0x210|-;2|0x1|rk;2|0x2|k' 'modules=file|p;kernel|k' \
		'from=1|0x100|-' 'to=1|0x200|-' >in.txt
	equal "$(pd-aggregate --branch-history -G in.txt | columns frame | paste -sd,)" \
		'-,p+0x100,p+0x200,p+0x210,k+0x1,k+0x2'
}

@test "-b counts branches, with their mean cycles and share mispredicted" {
	{
		BRANCHES='f>g;f>g;g>f' sample a 1000 f 'cycles=10;0;3' 'branch_flags=m;p;-'
		BRANCHES='f>g' sample a 5 f count=2 cycles=1 branch_flags=p
	} >in.txt
	run -0 pd-aggregate -b in.txt
	contains "$output" $'#total\tcpu-clock\t5\t5'
	equal "$(columns overhead branches symbol_from symbol_to cycles mispredicted <<<"$output" | paste -sd,)" \
		'80.00 4 f g 4.00 25.00,20.00 1 g f 3.00 -'
	equal "$(pd-aggregate -b -s mispredict in.txt | columns branches mispredict | paste -sd,)" '3 N,1 -,1 Y'
	equal "$(pd-aggregate -b --samples in.txt | pd-aggregate -b)" "$output"
}

@test "a history's means hold past 65,535 branches, and for combined samples" {
	local slow fast order
	slow=$(DSO=p BRANCHES='p+0x120>p+0x110;p+0x120>p+0x110' sample a 1 p+0x140 'cycles=65535;65535' 'branch_flags=m;m')
	fast=$(DSO=p BRANCHES='p+0x120>p+0x110;p+0x120>p+0x110' sample a 1 p+0x140 'cycles=3;3' 'branch_flags=p;p' count=40000)
	awk -v line="$slow" 'BEGIN { while (n++ < 40000) print line }' >in.txt
	echo "$fast" >>in.txt
	for order in caller callee; do
		equal "$(pd-aggregate --branch-history -g "$order" in.txt | columns frame cycles predicted iterations | grep iter)" \
			'p+0x120 iter:2 32769.00 50.00 2.00'
	done
}

@test "input without branches says how to record them" {
	sample a 1 f >in.txt
	for flag in -b --branch-history; do
		run -0 --separate-stderr pd-aggregate "$flag" in.txt
		contains "${stderr-}" 'perf record -b'
	done
}

@test "-b counts what perf counts" {
	need perf
	need_tcall
	# Some perf 6.1 releases crash on cycle counts.
	"$RECORDER" -b 32 -c 13 --no-cycles "$BATS_FILE_TMPDIR/tcall" 50
	HOME=$PWD perf report --stdio -n -b -t, --sort symbol_from,symbol_to >perf.txt
	equal "$(pd-decode perf.data | pd-symbolize | pd-aggregate -b -s symbol_from,symbol_to |
		columns branches symbol_from symbol_to | grep -E '( (main|caller|leaf)){2}$' | sort)" \
		"$(awk -F'[ ,]+' '/\[\.\]/ { sub(/^ +/, ""); print $2, $4, $6 }' perf.txt |
			grep -E '( (main|caller|leaf)){2}$' | sort)"
}

@test "tcall's history shows both call sites and iter:9, and no percentage passes 100" {
	need_tcall
	run -0 pd-aggregate --branch-history --symbols leaf "$TCALL"
	equal "$(columns depth frame <<<"$output" | grep '^3 caller' | sort -u | paste -sd,)" \
		"3 caller $(line_of 'first call site'),3 caller $(line_of 'second call site')"
	contains "$output" $'\t'"main $(line_of 'turn < 10') iter:9"$'\t'
	equal "$(pd-aggregate --branch-history --children "$TCALL" | columns overhead children predicted |
		tr ' ' '\n' | sort -g | tail -1)" 100.00
}

@test "the two orders of a history are each other's reverse" {
	need_tcall
	chains() { pd-aggregate --branch-history -s comm -g "folded,0,$1" "$TCALL" | columns frame | sed 1d; }
	equal "$(chains caller | sort)" \
		"$(chains callee | awk -F';' '{ for (i = NF; i; i--) printf "%s%s", $i, (i > 1 ? ";" : "\n") }' | sort)"
}

@test "paths merge across processes" {
	need_tcall
	"$RECORDER" -b 32 -g -e cycles -c 13 --jitter 5 "$BATS_FILE_TMPDIR/tcall" 50
	pd-decode perf.data | pd-symbolize >again.pd
	equal "$(pd-aggregate --branch-history "$TCALL" again.pd | columns overhead depth frame)" \
		"$(pd-aggregate --branch-history "$TCALL" | columns overhead depth frame)"
}

@test "-g takes perf's whole syntax" {
	need_tcall
	run -0 pd-aggregate -g fractal,0.5,callee,function,branch "$TCALL"
	contains "$output" $'#meta\tcall-graph\tfractal,callee'
	contains "$output" $'\tmain iter:9\t'
	contains "$(pd-aggregate -g graph,0.5,20,caller,address,branch,count "$TCALL")" $'\tleaf+0x0 tcall.c:'
}

@test "--samples gives the folded stacks with their weight" {
	need_tcall
	pd-aggregate --branch-history --samples "$TCALL" >folded.pd
	equal "$(pd-aggregate folded.pd | columns samples period sym)" "$(pd-aggregate "$TCALL" | columns samples period sym)"
	contains "$(pd-format --folded folded.pd)" ";caller $(line_of 'second call site');leaf tcall.c:"
}

@test "examples/tcall.sh shows the history" {
	need_tcall
	run -0 "$ROOT/examples/tcall.sh" .
	contains "$output" "caller $(line_of 'first call site')"
	contains "$output" "caller $(line_of 'second call site')"
	contains "$output" iter:9
}
