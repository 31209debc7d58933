# pd-blockdiff --annotate, on recorded programs.
# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck disable=SC2016 # assembly has dollars of its own
load common
load blockdiff

setup() { setup_with_recorder; }

# with_code OUTPUT ARGUMENT...: a text stream of branches from the start of churn, with its code.
with_code() {
	"$RECORDER" -o "$1.data" --branches 32 --every 101 --jitter 50 --samples 200 --start churn "${@:2}"
	pd-decode "$1.data" | pd-symbolize --code --text -o "$1"
}

setup_file() {
	[[ -x $RECORDER ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -DDIVISOR=8 -o shift "$DIV"
	cc -O2 -g -o div "$DIV"
	with_code old ./shift 200
	with_code new ./div 200
	export OLD=$PWD/old NEW=$PWD/new PROGRAM=$PWD/div
}

# loop NAME BODY: a stream of a loop that has BODY, assembly on one line, as its first instructions.
loop() {
	cat >loop.s <<-END
		.file 1 "loop.s"; .globl churn; .type churn, @function
		churn: .loc 1 1; mov \$8, %r11d
		1: $2; dec %r11d; .loc 1 2; jnz 1b; ret
		.size churn, . - churn; .section .note.GNU-stack
	END
	echo 'void churn(void); int main(void) { churn(); return 0; }' >main.c
	cc -g -no-pie -o loop main.c loop.s
	with_code "$1" --branches 4 --every 7 --jitter 3 ./loop
}

# The edits of the block that ran most.
edits() {
	pd-blockdiff -q --annotate -S churn "$@" | columns old_count edits | sort -nr | awk 'NR == 1 { print $2 }'
}

@test "the divide that appeared is in the slower block's row, and marked as added" {
	run -0 --separate-stderr pd-blockdiff --annotate --order impact "$OLD" "$NEW"
	equal "$stderr" ""
	contains "$output" $'\tdso\tsym\told_insns\tnew_insns\tedits\n'
	added=$(awk -F'\t' '!/^#/ {
		split($17, insns, ";")
		for (i = 1; i <= length($18); i++) {
			edit = substr($18, i, 1)
			at += edit != "d"
			if (edit == "a") print int($4), insns[at]
		}
		exit }' <<<"$output")
	[[ $added =~ 2[0-2]\ 0x[0-9a-f]+\ divl\ \<divisor\>\(%rip\) ]]
	equal "$(grep -v '^#' <<<"$output" | cut -f 1-15)" "$(pd-blockdiff --order impact "$OLD" "$NEW" | grep -v '^#')"
}

@test "a block's instructions are objdump's, from its start to its branch" {
	need objdump
	mapfile -t addresses < <(objdump -d --no-show-raw-insn --disassemble=churn "$PROGRAM" | grep -oP '^ +\K[0-9a-f]+(?=:)')
	count=0
	while read -r start end insns; do
		expected=$(for address in "${addresses[@]}"; do
			offset=$((0x$address - 0x${addresses[0]}))
			((offset < start || offset > end)) || printf '0x%x\n' $offset
		done)
		equal "$(tr ';' '\n' <<<"$insns" | cut -d' ' -f1)" "$expected"
		count=$((count + 1))
	done < <(pd-blockdiff --annotate -S churn "$NEW" "$NEW" | columns start end new_insns)
	((count >= 4))
}

@test "moved code and data are no change, whether or not the program is position-independent" {
	cat >move.c <<-'END'
		#include <unistd.h>
		volatile int padding[PAD] = { 1 }, table[8], *volatile pointer;
		__attribute__((noinline)) void first(void) { __asm__(".skip %c0, 0x90" :: "i"(PAD)); }
		__attribute__((noinline)) int helper(int n) { return table[n & 7]; }
		void churn(void)
		{
			for (int i = 0; i < 50; i++) {
				pointer = table;
				table[i & 7] = helper(i) + getppid() + "abcdefgh"[i & 7];
			}
		}
		int main(void) { churn(); return 0; }
	END
	for flags in -fPIE,-pie -fno-PIE,-no-pie; do
		for pad in 1 5000; do
			cc -O1 -g -fno-toplevel-reorder "${flags%,*}" "${flags#*,}" -Wl,-z,now -DPAD=$pad -o move move.c
			with_code "at$pad" ./move
		done
		pd-blockdiff --annotate -S churn,helper at1 at5000 >table
		equal "$(columns edits <table | tr -s s | sort -u | grep -vx -- -)" s
		contains "$(<table)" 'call <helper>'
	done
	awk -F'\t' '!/^#/ && $18 != "-" && $16 != $17 { found = 1 } END { exit !found }' table
}

@test "edits tell registers from other operands, and widths from registers" {
	loop old 'mov %eax, %ecx; add $1, %edx; movaps %xmm1, %xmm2; not %ecx; mov $5000000, %esi; neg %eax; cltd'
	loop new 'mov %eax, %r8d; add $2, %edx; movaps %xmm3, %xmm2; not %rcx; mov $6000000, %esi; cltd; bswap %eax'
	equal "$(edits old new)" rcrccdsass
	equal "$(edits new old)" rcrccasdss
}

@test "the two halves of an AArch64 address may move, and other numbers may not" {
	# as_arm STREAM TEXT...: gives the loop's nops those texts.
	as_arm() {
		local text
		for text in "${@:2}"; do
			sed -i "/^#code/s/|nop;/|$text;/" "$1"
		done
	}
	loop old '.rept 6; nop; .endr'
	cp old new
	as_arm old 'adrp x1, #0x11000' 'add x0, x1, #0x30' 'ldr w2, [x1, #0x38]' 'ldr x1, #0x1230' 'ldr w3, [x1, #8]' 'mul w2, w2, w3'
	as_arm new 'adrp x1, #0x12000' 'add x0, x1, #0x48' 'ldr w2, [x1, #0x50]' 'ldr x1, #0x1260' 'ldr w3, [x1, #4]' 'mul w2, w2, w4'
	equal "$(edits old new)" sssscrss
}

@test "long blocks are lined up, and one that is too long gets a note" {
	loop old 'cltd; .rept 300; inc %eax; not %ecx; .endr; cltd'
	loop new 'cltq; .rept 150; inc %eax; not %ecx; .endr; .rept 40; nop; .endr; .rept 150; inc %eax; not %edx; .endr; cltq'
	equal "$(edits old new | fold -w 1 | sort | uniq -c | xargs)" '42 a 2 d 150 r 452 s'
	loop new 'cltq; .rept 2000; nop; .endr; cltq'
	equal "$(edits old new | fold -w 1 | sort | uniq -c | xargs)" '2002 a 602 d 2 s'
	loop new '.rept 10000; nop; .endr'
	run -0 --separate-stderr pd-blockdiff --annotate old new
	contains "$stderr" 'NEW: no instructions for churn: a block is too long to list'
}

@test "the drawing has the code of changed blocks only, side by side" {
	loop old 'mov %eax, %ecx; add $1, %edx; neg %eax; cltd'
	loop new 'mov %eax, %esi; add $2, %edx; bswap %eax; nop; cltd'
	pd-blockdiff --annotate -S churn --order impact old new >table
	equal "$(pd-format --top 1 --width 80 table | tail -n 7)" \
		'    ~ 0x6   mov %eax, %ecx                ~ 0x6   mov %eax, %esi
    ! 0x8   add $0x1, %edx                ! 0x8   add $0x2, %edx
    - 0xb   neg %eax                      + 0xb   bswap %eax
                                          + 0xd   nop
      0xd   cltd                            0xe   cltd
      0xe   dec %r11d                       0xf   dec %r11d
      0x11  jne <+0x6>                      0x12  jne <+0x6>'
	contains "$(pd-format --color always table)" $'\e[0;32mbswap %eax'
	lacks "$(pd-blockdiff --annotate old old | pd-format)" cltd

	with_code slow --divide-cost 40 "$PROGRAM" 200
	run -0 pd-format < <(pd-blockdiff --annotate "$NEW" slow)
	equal "$(grep -c 'divl.*divl' <<<"$output")" 1
	lacks "$output" imul
}

@test "it fits any width, and draws the same on a terminal as from a saved table" {
	need script
	pd-blockdiff --annotate "$OLD" "$NEW" >table
	for width in 20 30 45 60 80 200; do
		pd-format --width $width table | grep -P '^ {4}.*(div|shr|jne|mov)' >code
		(($(wc -l <code) > 4 && $(wc -L <code) <= width))
	done
	equal "$(NO_COLOR=1 COLUMNS=90 script -qec "pd-blockdiff --annotate $OLD $NEW" /dev/null </dev/null | tr -d '\r')" \
		"$(pd-format --width 90 table)"
}

@test "--top, --hist and --csv work, and so do tables that scripts have edited" {
	pd-blockdiff --annotate --order impact "$OLD" "$NEW" >table
	run -0 pd-format --top 1 --hist table
	equal "$(grep -c ' cycles$' <<<"$output") $(grep -c '+ .* divl' <<<"$output")" '2 1'
	equal "$(pd-format --csv table | wc -l)" "$(($(grep -vc '^#' table) + 1))"
	for edits in - sssssssssssssssssssssssssssssssssssssss a; do
		run -0 pd-format < <(awk -F'\t' -v OFS='\t' -v edits=$edits '!/^#/ { $18 = edits } 1' table)
		equal "$(grep -c ' divl' <<<"$output") $(grep -c '+ .* divl' <<<"$output")" '1 0'
	done
}

@test "names in instructions stay text, and stay in their place in the list" {
	sed '/^#code/s/<divisor>/<a\\x3bb\\x1b[31m\\tc>/' "$NEW" >hostile
	pd-blockdiff --annotate "$OLD" hostile >table
	run -0 pd-format table
	contains "$output" 'divl <a:b\x1b[31m\tc>(%rip)'
	equal "$(grep -c '+ .* divl' <<<"$output")" 1
}

@test "input that cannot serve is refused with the cure" {
	pd-decode "$NEW.data" | pd-symbolize -o plain
	run -1 --separate-stderr pd-blockdiff --annotate "$OLD" plain
	equal "$output" ""
	contains "$stderr" 'NEW has none; put each recording through pd-symbolize --code'
	"$RECORDER" -o bare.data --start churn "$PROGRAM" 20
	pd-decode bare.data | pd-symbolize --code -o bare
	run -1 pd-blockdiff --annotate bare "$NEW"
	contains "$output" 'perf record -b'
	sed '/^#code/s/insns=[0-9]*/insns=x/' "$NEW" >damaged
	run -1 pd-blockdiff --annotate "$OLD" damaged
	contains "$output" 'is damaged'
	run -2 pd-blockdiff --annotate --by function "$OLD" "$NEW"
	run -2 pd-blockdiff --annotate -c ratio "$OLD" "$NEW"
}

@test "a function without code gets a note that says why, and the other side is still shown" {
	sed '/^#code.*\tchurn\t/s/vaddr=.*/why=the file has gone/' "$OLD" >partial
	run -0 --separate-stderr pd-blockdiff --annotate --order impact partial "$NEW"
	equal "$stderr" 'pd-blockdiff: OLD: no instructions for churn: the file has gone'
	equal "$(columns old_insns edits <<<"$output" | sed -n 1p)" '- -'
	contains "$(pd-format <<<"$output")" divl

	strip -o stripped --keep-symbol churn "$PROGRAM"
	with_code nameless ./stripped 200
	run -0 --separate-stderr pd-blockdiff --annotate nameless nameless
	contains "$stderr" 'it has no symbol'
}

@test "a sliver of code without instructions is noted in the table alone" {
	loop old 'call blip; .rept 400; nop; .endr; .pushsection .text.blip, "ax"; .type blip, @function; blip: ret; .size blip, 1; .popsection'
	sed -i '/^#code.*\tblip\t/s/vaddr=.*/why=the file has gone/' old
	run -0 --separate-stderr pd-blockdiff --annotate old old
	equal "$stderr" ""
	contains "$output" 'no instructions for blip'
}

@test "code that the branches do not fit is not shown" {
	loop old 'nop'
	sed '/^#code.*\tchurn\t/{s/insns=6|/insns=7|/; s/;1|-|-|[0-9]*|nop//}' old >new
	run -0 --separate-stderr pd-blockdiff --annotate old new
	contains "$stderr" 'NEW: no instructions for churn: a recorded branch is not at an instruction'
}
