/* All that the engines know about an architecture. Registers have their DWARF numbers. */
#ifndef PD_UNWIND_MACHINE_H
#define PD_UNWIND_MACHINE_H
#include "cmd/pd-unwind/machines/instruction.h"
#include "cmd/pd-unwind/machines/rule.h"
#include "common/sample/sample.h"

#define NO_REGISTER UINT8_MAX

struct registers {
	uint64_t known; /* a bit for each value */
	uint64_t values[REGISTER_COUNT];
};

static inline bool registers_know(const struct registers *registers, uint64_t number)
{
	return number < REGISTER_COUNT && (registers->known & REGISTER_BIT(number));
}

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= REGISTER_BIT(number);
}

/* Where a frame pointer finds the caller's frame pointer. The return address is the next word. */
struct record_layout {
	uint8_t pointer;
	int8_t offset;
};

struct machine {
	enum arch arch;
	uint16_t elf_machine;
	uint8_t word_size;
	uint8_t register_count;
	uint8_t pc, sp, fp;
	/* Holds the return address on entry if has_link_register; otherwise it is `pc`. */
	uint8_t return_register;
	bool has_link_register;
	uint64_t preserved; /* by every callee */
	/* The bits of a return address that are an address, not a signature or a mode. */
	uint64_t address_mask;
	/* The bit of a return address that selects an instruction set, if any. */
	uint8_t mode_bit;

	/* By the kernel's PERF_REG_* number; NO_REGISTER for those of no use. NULL where the two
	 * numberings are one. */
	const uint8_t *from_perf;
	uint8_t from_perf_count;

	const struct record_layout *records;
	uint8_t record_count;
	/* A frame record may lie anywhere in its frame, so it does not give the caller's sp. */
	bool records_float;

	/* `out` arrives with FLOW_UNKNOWN and no effects. */
	void (*decode)(const struct code *code, uint64_t place, struct instruction *out);
	/* Whether this is the code that a signal handler returns to, and if so its rule. */
	bool (*signal_return)(const struct code *code, uint64_t place, struct rule *rule);
	/* Optional: the likely mode bit for code that was interrupted, which no register gives. */
	uint8_t (*guess_mode)(const struct code *code, uint64_t offset);
	/* Optional: the rule for a frame in a vDSO of which there is no copy, if the stack itself
	 * shows what it is. `stack` starts at the frame's sp; `live` is NULL unless it was
	 * interrupted. */
	bool (*recognise_vdso_frame)(const struct code *stack, const struct registers *live,
				     struct rule *rule);
};

extern const struct machine machine_x86_64, machine_i386, machine_aarch64, machine_arm;

/* NULL if the architecture cannot be unwound. */
const struct machine *machine_for(enum arch arch);
/* The same by EM_*. */
const struct machine *machine_of_elf(uint16_t elf_machine);

void machine_decode(const struct machine *machine, const struct code *code, uint64_t place,
		    struct instruction *out);
/* What the instruction that ends at `place` is, if it is a call or a system call; otherwise
 * FLOW_UNKNOWN. */
enum flow machine_call_before(const struct machine *machine, const struct code *code,
			      uint64_t place);
/* Whether this looks like an address that a runtime puts at the bottom of a new stack: a call that
 * ends the thread, behind a nop that keeps a look-up one byte back inside the function. */
bool machine_is_thread_exit(const struct machine *machine, const struct code *code, uint64_t place);
/* Whether a call, a runtime or the kernel can have left this as a return address. */
bool machine_returns_to(const struct machine *machine, const struct code *code, uint64_t place);

/* For signal_return(): `count` registers lie one after another from sp + `offset`, in `order`, or
 * by number if that is NULL. */
void machine_signal_rule(const struct machine *machine, const uint8_t *order, size_t count,
			 int32_t offset, struct rule *rule);

#endif
