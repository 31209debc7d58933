/* 32-bit ARM frames for samples made by hand. Never run. Labels mark where a sample may be. */
	.syntax unified
	.text

	.arm
	.globl _start
	.type _start, %function
_start:
	.fnstart
	.cantunwind
	mov	fp, #0
	bl	indexed
in_start:
	.inst	0xe7f000f0
	.fnend
	.size _start, . - _start

	/* An entry that fits in the index. */
	.type indexed, %function
indexed:
	.fnstart
	.save	{r4, lr}
	push	{r4, lr}
indexed_pushed:
	.pad	#8
	sub	sp, sp, #8
	mov	r4, r0
	mov	r1, r0
	mov	r2, r0
indexed_body:
	bl	variable
in_indexed:
	add	sp, sp, #8
indexed_leaving:
	pop	{r4, pc}
	.fnend
	.size indexed, . - indexed

	/* Found from r7, with floating-point registers and a long entry in .ARM.extab. */
	.thumb
	.type variable, %function
variable:
	.fnstart
	.save	{r0, r4, r7, lr}
	push	{r0, r4, r7, lr}
	.vsave	{d8, d9}
	vpush	{d8, d9}
variable_pushed:
	.setfp	r7, sp
	mov	r7, sp
	sub	sp, sp, r0
	bl	described
in_variable:
	mov	sp, r7
	vpop	{d8, d9}
	pop	{r0, r4, r7, pc}
	.fnend
	.size variable, . - variable

	/* Only .debug_frame can unwind it, since it ends in a jump that cannot be followed. */
	.cfi_sections .debug_frame
	.type described, %function
described:
	.fnstart
	.cantunwind
	.cfi_startproc
	push	{r7, lr}
	.cfi_def_cfa_offset 8
	.cfi_offset lr, -4
	.cfi_offset r7, -8
	bl	bare
in_described:
	bx	r3
	.cfi_endproc
	.fnend
	.size described, . - described

	/* No table at all. */
	.type bare, %function
bare:
	.fnstart
	.cantunwind
	push	{r4, r5, r8, lr}
	sub	sp, #4
	bl	leaf
in_bare:
	cbz	r0, 1f
	adds	r0, #1
1:	add	sp, #4
	pop	{r4, r5, r8, pc}
	.fnend
	.size bare, . - bare

	.type leaf, %function
leaf:
	.fnstart
	adds	r0, #1
	bx	lr
	.fnend
	.size leaf, . - leaf

	.type opaque, %function
opaque:
	.fnstart
	.cantunwind
	movs	r0, #1
	bx	r3
	.fnend
	.size opaque, . - opaque

	.type restorer, %function
restorer:
	.fnstart
	.cantunwind
	movs	r7, #119
	svc	#0
	.fnend
	.size restorer, . - restorer

	.globl __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
__aeabi_unwind_cpp_pr0:
__aeabi_unwind_cpp_pr1:
	bx	lr
