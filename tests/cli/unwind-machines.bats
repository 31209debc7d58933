#!/usr/bin/env bats
# Samples made by hand, for the machines and the faults that cannot be recorded here.
load common
load unwind

setup() {
	need clang ld.lld llvm-nm
}

# bats cannot skip from here.
setup_file() {
	command -v clang >/dev/null && command -v ld.lld >/dev/null || return 0
	cd "$BATS_FILE_TMPDIR" || return
	assemble armv7-linux-gnueabihf arm unwind-arm.S
	assemble aarch64-linux-gnu aarch64 unwind-aarch64.S
	assemble x86_64-linux-gnu x86_64 unwind-x86.S
	assemble i386-linux-gnu i386 unwind-x86.S
}

# walk ARCH REGISTERS WORD...: the stop reason and the functions. FLAGS go to pd-unwind.
walk() {
	cd "$BATS_FILE_TMPDIR" || return
	# shellcheck disable=SC2086
	snapshot "$1" "$1" "${@:2}" | named ${FLAGS-}
}

# zeros N
zeros() {
	perl -e 'print "0 " x $ARGV[0]' "$1"
}

@test "ARM: one stack through Thumb and ARM code, both tables and none" {
	local bare=(0 4 5 8 @in_described+1) described=(0x7028 @in_variable+1)
	local variable=(0 0 0 1 1 1 1 0 4 7 @in_indexed) indexed=(0 0 4 @in_start)
	equal "$(walk arm "7=0 13=0x7000 14=@in_bare+1 15=@leaf" \
		"${bare[@]}" "${described[@]}" "${variable[@]}" "${indexed[@]}")" \
		"complete _start;indexed;variable;described;bare;leaf"
}

@test "ARM: prologues and epilogues, which the exception index does not describe" {
	local want="complete _start;indexed"
	equal "$(walk arm "13=0x7000 14=@in_start 15=@indexed" 9 9 9 9)" "$want"
	equal "$(walk arm "13=0x7000 14=@in_start 15=@indexed_pushed" 4 @in_start 9 9)" "$want"
	equal "$(walk arm "13=0x7000 14=9 15=@indexed_body" 9 9 4 @in_start)" "$want"
	equal "$(walk arm "13=0x7000 14=9 15=@indexed_leaving" 4 @in_start 9 9)" "$want"
	equal "$(walk arm "7=9 13=0x7000 14=@in_indexed 15=@variable_pushed" \
		1 1 1 1 0 4 7 @in_indexed 0 0 4 @in_start)" "$want;variable"
}

@test "ARM: code that nothing can unwind says so" {
	equal "$(walk arm "7=1 11=1 13=0x7000 14=1 15=@opaque" 1 2 3 4)" "no-unwind-info opaque"
}

@test "ARM: a signal frame" {
	# shellcheck disable=SC2046
	equal "$(walk arm "13=0x7000 14=@restorer+1 15=@leaf" \
		$(zeros 21) 0x7060 @in_start @indexed 9 9)" "complete _start;indexed;restorer;leaf"
}

@test "aarch64: a caller that is only in lr, and signed return addresses" {
	local signature
	for signature in 0 0x5a000000000000 0x5aff8000000000; do
		equal "$(walk aarch64 "29=0x7010 30=@in_bare 31=0x7000 32=@leaf" \
			@in_outer 0 0 "@in_start+$signature" 0 0)" "complete _start;outer;bare;leaf"
	done
}

@test "aarch64: an epilogue that the table leaves out" {
	equal "$(walk aarch64 "29=0 30=@in_start 31=0x7000 32=@outer_leaving" 9 @in_bare 9 9)" \
		"complete _start;outer"
}

@test "aarch64: lazy binding, whose table is a pair of registers short" {
	equal "$(walk aarch64 "29=0 30=@in_resolver 31=0x7000 32=@leaf" 9 @in_outer 0 @in_start 9 9)" \
		"complete _start;outer;resolver;leaf"
}

@test "aarch64: a frame record does not give the caller's stack pointer, but the next one does" {
	equal "$(walk aarch64 "29=0x7000 30=@in_opaque 31=0x7000 32=@leaf" \
		0x7030 @in_outer 0 0 0 0 0 @in_start 0 0)" "complete _start;outer;opaque;leaf"
}

@test "aarch64: a signal frame, for which the vDSO has no table" {
	# shellcheck disable=SC2046
	equal "$(walk aarch64 "30=@restorer 31=0x7000 32=@leaf" \
		$(zeros 69) @in_start 0x7240 @outer 9 9)" "complete _start;outer;restorer;leaf"
}

@test "aarch64: lr joins a recorded chain only where the frame record is not in place" {
	equal "$(CHAIN="@in_start @leaf" walk aarch64 30=@in_outer)" "complete _start;outer;leaf"
	equal "$(CHAIN="@outer_stored" walk aarch64 30=@in_start)" "complete _start;outer"
	equal "$(CHAIN="@outer_leaving" walk aarch64 30=@in_start+0x5a000000000000)" \
		"complete _start;outer"
	equal "$(CHAIN="@in_start @in_outer" walk aarch64 30=@in_outer)" "complete _start;outer"
}

@test "i386: frame pointers in a table, and a signal frame" {
	equal "$(walk i386 "6=0x7008 7=0x7000 8=@leaf" @in_framed 9 0 @in__start)" \
		"complete _start;framed;leaf"
	# shellcheck disable=SC2046
	equal "$(walk i386 "7=0x7000 8=@leaf" @restorer $(zeros 8) 0x7048 $(zeros 6) @framed 0 \
		@in__start)" "complete _start;framed;restorer;leaf"
}

@test "x86-64: a signal frame without a table" {
	# shellcheck disable=SC2046
	equal "$(walk x86_64 "7=0x7000 8=@leaf" @restorer $(zeros 20) 0x70b8 @framed @in__start)" \
		"complete _start;framed;restorer;leaf"
}

@test "a frame that does not fit says what size of copy would hold it" {
	cd "$BATS_FILE_TMPDIR"
	run -0 pd-unwind --text < <(snapshot x86_64 x86_64 "7=0x7000 8=@leaf" @in_huge 0)
	contains "$output" $'stop=truncated\tstack_needed=20008'
}

@test "lying tables and looping stacks end in bad-frame" {
	local function
	for function in endless spinning looping_expression undefined_opcode; do
		run -0 walk x86_64 "6=0x7008 7=0x7000 8=@leaf" "@in_$function" 0 @in__start 0
		[[ $output == "bad-frame "*"$function;leaf" ]]
	done
	equal "$(walk x86_64 "6=0x7008 7=0x7000 8=@leaf" @in_framed 0x7008 @in_framed)" \
		"bad-frame framed;framed;leaf"
	equal "$(walk x86_64 "7=0x7000 8=@leaf" 0x1234)" "bad-frame leaf"
}

@test "the other engines end them too" {
	local engine function
	for engine in libdw libunwind; do
		for function in endless spinning undefined_opcode; do
			FLAGS="-q --engine $engine" run -0 \
				walk x86_64 "6=0 7=0x7000 8=@leaf" "@in_$function" 0 @in__start 0
			[[ $output == *leaf && $output != complete* ]]
		done
	done
}

@test "libdw unwinds other machines, and an engine that cannot says so" {
	equal "$(FLAGS="--engine libdw" walk i386 "6=0x7008 7=0x7000 8=@leaf" \
		@in_framed 9 0 @in__start)" "complete _start;framed;leaf"
	equal "$(FLAGS="--engine libdw" walk aarch64 "29=0x7000 30=@in_outer 31=0x7000 32=@leaf" \
		0 @in_start+0x5a000000000000 0 0)" "complete _start;outer;leaf"
	equal "$(FLAGS="--engine libunwind" walk arm "13=0x7000 14=@in_start 15=@indexed" 9)" "- indexed"
	snapshot arm arm "13=0x7000 14=@in_start 15=@indexed" 9 | pd-unwind --engine libunwind >"$BATS_TEST_TMPDIR/left"
	contains "$(pd-aggregate -g "$BATS_TEST_TMPDIR/left" 2>&1 >/dev/null)" \
		"arm samples were not unwound, since the libunwind engine cannot"
}

@test "another architecture keeps its chain, with a note" {
	cd "$BATS_FILE_TMPDIR"
	run -0 pd-unwind --text < <(CHAIN="@in__start @leaf" snapshot other x86_64 1=0 |
		sed 's/stop=complete/&\tstack_limit=8192/')
	[[ $(stops_and_stacks <<<"$output") == "complete x86_64+"*";x86_64+"* ]]
	contains "$output" "architecture cannot be unwound"
}
