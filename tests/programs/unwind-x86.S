/* x86-64 or i386 frames for samples made by hand, some with tables that lie. Never run. */
#ifdef __x86_64__
#define WORD 8
#define BP %rbp
#define SP %rsp
#define IP 16
#else
#define WORD 4
#define BP %ebp
#define SP %esp
#define IP 8
#endif

.macro function name
	.type \name, @function
\name:
	.cfi_startproc
.endm

/* The body makes one call, which returns to in_NAME. */
.macro end name
	call	leaf
in_\name:
	ud2
	.cfi_endproc
	.size \name, . - \name
.endm

	.text
	.globl _start
function _start
	.cfi_undefined IP
end _start

function leaf
end leaf

function framed
	push	BP
	.cfi_offset BP, -2 * WORD
	mov	SP, BP
	.cfi_def_cfa BP, 2 * WORD
end framed

function huge
	.cfi_def_cfa_offset 20000
end huge

/* Its caller is itself, one word further up, for ever. */
function endless
	.cfi_same_value IP
end endless

/* Claims to be a signal frame, and gives back the same registers. */
function spinning
	.cfi_signal_frame
	.cfi_def_cfa SP, 0
	.cfi_same_value IP
end spinning

function looping_expression
	.cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff /* DW_CFA_def_cfa_expression: DW_OP_skip -3 */
end looping_expression

function undefined_opcode
	.cfi_escape 0x3f
end undefined_opcode

	.type restorer, @function
restorer:
#ifdef __x86_64__
	mov	$15, %rax
	syscall
#else
	pop	%eax
	mov	$119, %eax
	int	$0x80
#endif
	.size restorer, . - restorer
