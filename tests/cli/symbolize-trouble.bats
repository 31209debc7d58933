#!/usr/bin/env bats
# Binaries that change, cannot be read, or are many.
load common
load symbolize

# as_nobody COMMAND...: root may read anything, so it gives up that right.
as_nobody() {
	if ((EUID)); then
		"$@"
	else
		setpriv --bounding-set=-dac_override,-dac_read_search "$@"
	fi
}

# symbolize_across COMMAND...: the command runs between two samples of `prog`.
symbolize_across() {
	at_symbol prog main >later
	: >out
	# shellcheck disable=SC2094
	{
		cat in
		eventually grep -q "$CHAIN" out
		"$@"
		cat later
	} | pd-symbolize --text >>out
}

@test "a binary that is cut or overwritten while open gives no more names, and says so" {
	gcc -O1 -g -Wl,--build-id -DOUTER=wrong "$INLINE" -o other
	for change in 'truncate -s 0 prog' 'dd if=other of=prog conv=notrunc status=none'; do
		build_inline
		touch -d yesterday prog
		# shellcheck disable=SC2086
		symbolize_across $change
		equal "$(grep -v '^#' out | cut -f10)" "$CHAIN"$'\n'"$(cut -f10 later)"
		contains "$(grep '^#note' out)" "prog changed while it was being read"
	done
}

@test "a binary that is replaced while open keeps its names" {
	gcc -O1 -g -Wl,--build-id -DOUTER=wrong "$INLINE" -o other
	build_inline
	symbolize_across mv other prog
	equal "$(grep -v '^#' out | cut -f10)" "$CHAIN"$'\nmain'
	lacks "$(cat out)" '#note'
}

@test "there may be more binaries than descriptors" {
	build_inline -Wl,--build-id=none
	for i in {1..40}; do
		cp prog "prog$i"
		at "file|prog$i|$PWD/prog$i" "$(offset_of prog mark)"
	done >in
	equal "$(ulimit -n 24 && stacks <in | uniq -c | xargs)" "40 $CHAIN"
}

@test "a file that may not be read is not called missing" {
	as_nobody true || skip "root cannot give up its rights here"
	build_inline
	chmod 0 prog
	contains "$(as_nobody pd-symbolize --text in)" "prog is unusable: Permission denied"
	mkdir copies
	mv prog copies
	contains "$(as_nobody pd-symbolize --text --search copies in)" "copies/prog cannot be read: Permission denied"

	build_inline
	objcopy --only-keep-debug prog prog.debug
	objcopy --strip-debug --add-gnu-debuglink=prog.debug prog
	chmod 0 prog.debug
	contains "$(as_nobody pd-symbolize --text in)" "prog.debug cannot be read: Permission denied"
}

@test "a missing file is not blamed on a cache that may not be entered" {
	as_nobody true || skip "root cannot give up its rights here"
	build_inline
	rm prog
	mkdir -m 0 cache
	said=$(as_nobody pd-symbolize --text in)
	rmdir cache
	contains "$said" "prog is missing"
	lacks "$said" Permission
}

@test "a hundred thousand missing files take no quadratic time" {
	at "file|lib@|/gone/lib@" 0x10 | awk '{ for (i = 0; i < 100000; i++) { line = $0; gsub("@", i, line); print line } }' >in
	equal "$(timeout 120 pd-symbolize --text in | grep -c '^#note.no-binary')" 100000
}

@test "two stages with one bad option warn once" {
	build_inline
	{ pd-unwind --search nowhere in | pd-symbolize --search nowhere | pd-aggregate >/dev/null; } 2>err
	equal "$(grep -c 'nowhere is ignored' err)" 1
}

@test "an inline chain of 700 levels is whole" {
	need clang
	{
		echo '#define LINK static inline __attribute__((always_inline)) void'
		printf '%s\n' 'LINK link0(void) { __asm__ volatile(".globl mark\nmark: nop"); }'
		for i in {1..699}; do
			echo "LINK link$i(void) { link$((i - 1))(); }"
		done
		echo 'int main(void) { link699(); }'
	} >chain.c
	clang -O1 -g -Wl,--build-id chain.c -o prog
	equal "$(at_symbol prog mark | stacks)" "main$(printf ';link%d' {699..0})"
}
