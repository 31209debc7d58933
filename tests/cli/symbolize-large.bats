#!/usr/bin/env bats
# Compressed DWARF that is large enough to be loaded piece by piece.
load common
load symbolize

# padding NAME MEGABYTES: NAME.o, which has that much in each of the large sections, and no code.
padding() {
	cc -c -x assembler -o "$1.o" - <<-END
		.section .note.GNU-stack,"",%progbits
		.section .debug_abbrev,"",%progbits
		0: .byte 1, 0x11, 0, 0, 0, 0
		.section .debug_info,"",%progbits
		.4byte 2f - 1f
		1: .2byte 4
		.4byte 0b
		.byte 8, 1
		.fill $2 << 20
		2:
		.section .debug_str,"MS",%progbits,1
		.fill $2 << 20, 1, 120
		.asciz "$1"
		.section .debug_line,"",%progbits
		.fill $2 << 20
	END
}

# build_large [FLAG]...: as build_inline, with padding on both sides, and unused types that put many
# pages between the two ends of a unit.
build_large() {
	padding before 9
	padding after 3
	seq 6000 | sed 's/.*/struct type_with_a_long_name_& { int first_member_&, second_member_&; };/' >types.h
	"${COMPILER:-gcc}" -O1 -g -Wl,--build-id -include types.h -fno-eliminate-unused-debug-types "$@" \
		before.o "$INLINE" after.o -o prog
	at_symbol prog mark >in
}

compress() {
	objcopy --compress-debug-sections="${1:-zlib}" prog
}

# spoil SECTION PERCENT: overwrites some bytes that far into it.
spoil() {
	local offset size
	read -r offset size < <(section_range prog "$1")
	head -c 64 /dev/zero | tr '\0' '\377' |
		dd of=prog bs=1 seek=$((offset + size * $2 / 100)) conv=notrunc status=none
}

@test "gcc: each DWARF version, references between units, and split units" {
	for flags in -gdwarf-2 -gdwarf-4 -gdwarf-5 -gdwarf64 '-O2 -flto' '-O2 -flto -gdwarf-2' -gsplit-dwarf; do
		echo "$flags"
		# shellcheck disable=SC2086
		build_large $flags
		compress
		has_chain
	done
}

@test "clang: without .debug_aranges, every unit is asked" {
	need clang
	COMPILER=clang build_large
	compress zlib-gnu
	has_chain
}

@test "a unit whose ranges come after a very long string is found" {
	build_large -fno-merge-debug-strings "-frandom-seed=$(printf '%070000d' 1)"
	objcopy --remove-section=.debug_aranges prog
	compress
	has_chain
}

@test "the same from the cache, which keeps no damaged file" {
	build_large
	compress
	export PD_CACHE_DIR=$PWD/kept
	has_chain
	equal "$(find kept -name 'dwarf*' | wc -l)" 1
	spoil .debug_info 10
	equal "$(stacks <in)" outer
	equal "$(find kept -name 'dwarf*' | wc -l)" 1
}

@test "damage on the way to what is needed is told" {
	build_large
	compress
	cp prog sound
	for section in .debug_info .debug_str .debug_line; do
		cp sound prog
		spoil $section 3
		contains "$(notes <in)" "is damaged"
	done
}

@test "what is not needed takes no memory" {
	need /usr/bin/time
	padding before 150
	gcc -O1 -g -Wl,--build-id before.o "$INLINE" -o prog
	rm before.o
	compress
	at_symbol prog mark >in
	has_chain
	/usr/bin/time -f %M -o peak pd-symbolize in -o out
	(($(<peak) < 225 << 10))
}

@test "a unit that was dropped to make room is read again" {
	local unit name
	for unit in 1 2 3 4 5; do
		{
			printf 'void before%d(int x%02500000d) {}\n' "$unit" "$unit"
			for name in "first$unit" "second$unit"; do
				echo "static inline void in_$name(volatile int *p) { *p = 1; }"
				echo "void $name(volatile int *p) { in_$name(p); }"
			done
			printf 'void after%d(int y%02500000d) {}\n' "$unit" "$unit"
		} >"$unit.c"
	done
	gcc -O1 -g -shared -Wl,--build-id -fno-merge-debug-strings [1-5].c -o prog
	compress
	for name in {first,second}{1..5}; do
		at_symbol prog "$name" >>in
		echo "$name;in_$name" >>expected
	done
	stacks <in | cmp - expected
	# A binary stream's frames wait, and are named unit by unit.
	tac in | pd-unwind | stacks | tac | cmp - expected
}

@test "the note does not depend on which unit is read first" {
	echo 'void one(void) {}' >one.c
	echo 'void two(void) {}' >two.c
	gcc -g -gsplit-dwarf -c one.c two.c
	gcc -shared -Wl,--build-id one.o two.o -o prog
	rm ./*.dwo
	{ at_symbol prog one && at_symbol prog two; } >in
	contains "$(notes <in)" "one.dwo is missing"
	equal "$(tac in | notes)" "$(notes <in)"
}

# Text is named line by line, so it gives the answer without any holding back.
@test "samples that wait for a look-up come out whole, named and in order" {
	build_large
	compress
	{
		cat in
		grep -hv '^#' "$ROOT"/tests/formats/samples-1.1.txt
		TIME=2.000000000 BRANCHES='f>g;h>i' sample other 7 'a;b' raw=0102030405 addr=0x10 @size=3
		TIME=3.000000000 at_symbol prog main
	} | pd-unwind -o one.pd
	pd-unwind --text one.pd -o one.txt
	pd-symbolize --text one.txt >expected
	equal "$(grep -c "	$CHAIN	" expected)" 1
	pd-symbolize --text one.pd | cmp - expected
	equal "$(pd-symbolize --where 'inline = leaf_inl' --text one.pd | grep -vc '^#')" 1

	# The second stream makes the reader forget the frames of the first, and has stack bytes.
	cat one.pd "$ROOT/tests/formats/samples-1.pd" one.pd >three.pd
	pd-symbolize three.pd | pd-symbolize --text | grep -v '^#' >together
	for stream in one.pd "$ROOT/tests/formats/samples-1.pd" one.pd; do
		pd-symbolize --text "$stream" | grep -v '^#'
	done | cmp - together
}
