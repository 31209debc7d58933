/* aarch64 frames for samples made by hand. Never run. Labels mark where a sample may be. */
	.text
	.globl _start
	.type _start, %function
_start:
	.cfi_startproc
	.cfi_undefined x30
	bl	outer
in_start:
	brk	#0
	.cfi_endproc
	.size _start, . - _start

	/* Signs its return address, and keeps its frame record at the bottom of its frame. */
	.type outer, %function
outer:
	.cfi_startproc
	hint	#25 /* paciasp */
	.cfi_negate_ra_state
	stp	x29, x30, [sp, #-32]!
	.cfi_def_cfa_offset 32
	.cfi_offset x29, -32
	.cfi_offset x30, -24
outer_stored:
	mov	x29, sp
	bl	bare
in_outer:
	ldp	x29, x30, [sp], #32
outer_leaving:
	hint	#29 /* autiasp */
	ret
	.cfi_endproc
	.size outer, . - outer

	/* No table and no frame record. */
	.type bare, %function
bare:
	str	x30, [sp, #-16]!
	bl	leaf
in_bare:
	ldr	x30, [sp], #16
	ret
	.size bare, . - bare

	/* No table and no way out, but a frame record. */
	.type opaque, %function
opaque:
	stp	x29, x30, [sp, #-48]!
	mov	x29, sp
	bl	leaf
in_opaque:
	br	x3
	.size opaque, . - opaque

	.type leaf, %function
leaf:
	.cfi_startproc
	ret
	.cfi_endproc
	.size leaf, . - leaf

	/* As glibc describes its lazy-binding trampoline, which the PLT enters with a pair pushed. */
	.type resolver, %function
resolver:
	.cfi_startproc
	.cfi_rel_offset x30, 8
	bl	leaf
in_resolver:
	br	x3
	.cfi_endproc
	.size resolver, . - resolver

	.type restorer, %function
restorer:
	mov	x8, #139
	svc	#0
	.size restorer, . - restorer
