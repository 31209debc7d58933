/* One run of a program, instruction by instruction, from which any number of recordings are made.
 * The vectors may be read directly. */
#ifndef PD_RECORDER_TRACE_H
#define PD_RECORDER_TRACE_H
#include <sys/user.h>

#include "common/base/hash.h"
#include "tests/recorder/elf_facts.h"
#include "tests/recorder/instruction.h"
#include "tests/recorder/options.h"

/* Every true stack is a path through one tree of these. Number 0 is the empty stack. */
struct caller {
	uint64_t address;
	uint32_t parent;
	bool interrupted; /* the address is where a signal came, not one to return to */
	/* The frame lives while the stack pointer stays in this range. */
	uint64_t lowest_sp, highest_sp;
};

struct step {
	uint64_t ip;
	uint32_t caller;
	uint8_t operation; /* enum operation */
	bool taken; /* it branched to the next step */
};

/* The state before a step. */
struct snapshot {
	size_t step;
	struct user_regs_struct registers;
	uint8_t *stack;
	size_t stack_size;
};

struct mapping_event {
	size_t step; /* the first one that sees it */
	uint64_t start, end, offset, inode;
	uint32_t device_major, device_minor;
	uint32_t protection;
	bool shared;
	bool current; /* still in the address space */
	char *path;
	struct build_id build_id;
};

struct trace {
	uint32_t pid;
	char *comm;
	VEC(struct step) steps;
	VEC(struct caller) callers;
	VEC(struct mapping_event) mappings;
	VEC(struct snapshot) snapshots; /* with --stack: the steps that are sampled */
	struct pairmap planted_costs; /* (address, 0) to cycles */
};

/* Runs options->command. */
struct trace *trace_record(const struct options *options, struct error *err);
void trace_free(struct trace *trace);
DEFINE_AUTO(trace)

#endif
