#!/usr/bin/env bash
# The smallest real program is a megabyte, which hides its table from mutation. These have one
# function, with one inlined call.
set -eu
for magic in fb fa f0 f1; do
	cc -nostdlib -static -Wl,-e,end,-z,noseparate-code,-z,max-page-size=16 -s -x assembler - -o "$1/$magic" <<-END
		.globl end
		start:	.fill 64, 1, 0x90
		end:	.byte 0
		.section .gopclntab, "a"
		table:	.long 0xffffff$magic; .byte 0, 0, 1, 8
			.quad 1, 1, start, names - table, units - table, files - table, values - table, index - table
		names:	.asciz "main.f", "main.g"
		units:	.long 0
		files:	.asciz "a.go"
		values:	.byte 0, 2, 64, 0, 0, 16, 2, 48, 0
		index:	.long 0, record - index, 64, 0
		record:	.long 0, 0, 0, 0, 1, 1, 1, 3, 0, 5; .byte 0, 0, 0, 4
			.long 0, 0, 4, -1, -1, -1, 0
		trees:	.long 0, 7, 2, 9
		.data
			.quad table, names; .fill 20, 8, 0; .quad start; .fill 15, 8, 0; .quad trees; .fill 9, 8, 0
	END
done
