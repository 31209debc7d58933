/* One of each kind of instruction for each machine. A comment gives the kind as pd-stream(5) spells
 * it, and the text that pd is to show, where X is an address. */
	.text
	.globl _start
	.type _start, %function
	.type other, %function
#if defined(__x86_64__) || defined(__i386__)
_start:
1:	movzbl	%al, %ecx	// x86 - movzbl %al, %ecx
	cltd			// x86 - cltd
	setne	%al		// x86 - setne %al
	cmovae	%eax, %ecx	// x86 - cmovae %eax, %ecx
	fsubrp	%st, %st(1)	// x86 - fsubrp %st0, %st1
	ja	1b		// x86 j? ja X <+0x0>
	call	other		// x86 c call X <other>
#ifdef __x86_64__
	divq	8(%rsp)		// x86_64 - divq 0x8(%rsp)
	movsd	(%rax), %xmm0	// x86_64 - movsd (%rax), %xmm0
	movslq	(%rdi), %rax	// x86_64 - movslq (%rdi), %rax
	lock incl (%rdi)	// x86_64 - lock incl (%rdi)
	call	*%rax		// x86_64 c call *%rax
	jmp	*8(%rax)	// x86_64 j jmp *0x8(%rax)
	.byte	6		// x86_64 d .byte 0x06
#else
	inc	%eax		// i386 - inc %eax
	call	*%eax		// i386 c call *%eax
#endif
	ret			// x86 r ret
#elif defined(__aarch64__)
_start:
1:	add	x0, x1, x2	// aarch64 - add x0, x1, x2
	b.ne	1b		// aarch64 j? b.ne X <+0x0>
	cbz	x0, 2f		// aarch64 j? cbz x0, X <+0x18>
	tbnz	w1, #3, 1b	// aarch64 j? tbnz w1, #3, X <+0x0>
	bl	other		// aarch64 c bl X <other>
	blr	x3		// aarch64 c blr x3
2:	br	x4		// aarch64 j br x4
	.word	0x14000000	// aarch64 d .word 0x14000000
	b	other		// aarch64 j b X <other>
	ret			// aarch64 r ret
#else
	.syntax unified
	.thumb
_start:
1:	push	{r4, lr}	// arm - push {r4, lr}
	cbz	r0, 2f		// arm j? cbz r0, X <+0xe>
	bne	1b		// arm j? bne X <+0x0>
	blx	other		// arm c blx X <other>
	it	eq		// arm - it eq
	bxeq	lr		// arm r? bxeq lr
2:	pop	{r4, pc}	// arm r pop {r4, pc}
	.word	0xf000f000	// arm d .word 0xf000f000
	.arm
	blne	other		// arm c? blne X <other>
	ldr	pc, [r0]	// arm j ldr pc, [r0]
	bx	lr		// arm r bx lr
#endif
	.size _start, . - _start
other:
	nop
	.size other, . - other
