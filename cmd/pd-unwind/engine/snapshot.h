/* A thread as it was sampled: what every engine starts from. It borrows from the sample. */
#ifndef PD_UNWIND_SNAPSHOT_H
#define PD_UNWIND_SNAPSHOT_H
#include "cmd/pd-unwind/machines/machine.h"

struct snapshot {
	const struct machine *machine;
	const struct addrspace *space;
	uint32_t pid, tid;
	uint64_t time;
	struct registers registers;
	uint64_t address_mask; /* the machine's, narrowed to fit this process */
	const uint8_t *stack;
	uint64_t stack_address;
	uint32_t stack_size;
};

void snapshot_take(struct snapshot *snapshot, const struct machine *machine,
		   const struct sample *sample);

/* `word_size` is 4 or 8. */
static inline uint64_t load_word(const uint8_t *bytes, unsigned word_size)
{
	struct cursor in = cursor_over(bytes, word_size);
	return cursor_word(&in, word_size == 8);
}

/* Reads a word of the stack copy. */
static inline bool snapshot_read(const struct snapshot *snapshot, uint64_t address, uint64_t *value)
{
	const unsigned word_size = snapshot->machine->word_size;
	const uint64_t offset = address - snapshot->stack_address;
	if (offset >= snapshot->stack_size || snapshot->stack_size - offset < word_size)
		return false;
	*value = load_word(snapshot->stack + offset, word_size);
	return true;
}

/* The size of copy that would hold the word at `address`, or 0 if that is not up this stack. */
uint32_t snapshot_size_to_hold(const struct snapshot *snapshot, uint64_t address);

#endif
