#include "cmd/pd-unwind/fast/jit_record.h"

#include "cmd/pd-unwind/machines/cfi.h"

struct inquiry {
	const struct engine_setup *setup;
	const struct snapshot *snapshot;
	const struct jit_process *process;
	uint64_t sp, record;
};

static uint64_t word_at(const struct inquiry *inquiry, uint64_t address)
{
	uint64_t word;
	return address >= inquiry->sp && snapshot_read(inquiry->snapshot, address, &word) ? word
											  : 0;
}

static struct jit_function function_at(const struct inquiry *inquiry, uint64_t address)
{
	return jit_files_peek(images_jit_files(inquiry->setup->images), inquiry->process, address,
			      inquiry->snapshot->time);
}

static bool may_return_to_jit(const struct inquiry *inquiry, uint64_t slot)
{
	const uint64_t word = word_at(inquiry, slot) & inquiry->snapshot->address_mask;
	const struct mapping *map = addrspace_find(inquiry->snapshot->space, word);
	if (!map || !map->executable || !images_jit(inquiry->setup->images, map->module))
		return false;
	/* One at a function's start is a pointer to it. */
	const struct jit_function function = function_at(inquiry, word - 1);
	return function.file ? word != function.code->end : !inquiry->process->sources.count;
}

/* A call that has ended leaves its return address above the frame pointer that it saved. */
static bool is_left_by_deeper_call(const struct inquiry *inquiry, uint64_t slot)
{
	const uint64_t saved = word_at(inquiry, slot - inquiry->snapshot->machine->word_size);
	return saved > slot && saved < inquiry->record;
}

static bool holds_return_address(const struct inquiry *inquiry)
{
	for (uint64_t slot = inquiry->sp; slot < inquiry->record;
	     slot += inquiry->snapshot->machine->word_size)
		if (may_return_to_jit(inquiry, slot) && !is_left_by_deeper_call(inquiry, slot))
			return true;
	return false;
}

/* V8's built-in functions are generated too, but when it is built, and so lie in its file. */
static bool may_return_to_generated(const struct inquiry *inquiry, uint64_t slot)
{
	const struct machine *machine = inquiry->snapshot->machine;
	const uint64_t word = word_at(inquiry, slot);
	const struct mapping *map = addrspace_find(inquiry->snapshot->space, word);
	struct image *image = map && map->executable
				      ? images_find(inquiry->setup->images, map->module, machine)
				      : NULL;
	if (!image || !image->elf)
		return may_return_to_jit(inquiry, slot);
	const uint64_t offset = word - map->start + map->offset;
	uint64_t address, start, end;
	return machine_returns_to(machine, &image->code, offset) &&
	       binary_address(image->binary, offset - 1, &address) &&
	       !cfi_row_range(image_eh_frame(image), address, &start, &end);
}

/* As it is before a function has set its frame pointer, or after it has given that back. */
static enum record_owner judge_top_of_stack(const struct inquiry *inquiry)
{
	const uint64_t word = inquiry->snapshot->machine->word_size, sp = inquiry->sp;
	if (sp < inquiry->record && may_return_to_generated(inquiry, sp))
		return inquiry->process->runtime->aligns_frames && sp % (2 * word)
			       ? RECORD_IS_NOT_PUSHED
			       : RECORD_IS_IN_DOUBT;
	return sp + word < inquiry->record && word_at(inquiry, sp) == inquiry->record &&
			       may_return_to_generated(inquiry, sp + word)
		       ? RECORD_IS_IN_DOUBT
		       : RECORD_IS_OWN;
}

static bool runtime_disowns(const struct inquiry *inquiry, uint64_t pc)
{
	const uint64_t word = inquiry->snapshot->machine->word_size, at = inquiry->record;
	const struct runtime *runtime = inquiry->process->runtime;
	return runtime->disowns &&
	       runtime->disowns(&(struct frame_record){
		       jit_function_name(function_at(inquiry, pc)),
		       inquiry->sp,
		       at,
		       { word_at(inquiry, at - word), word_at(inquiry, at - 2 * word) } });
}

enum record_owner jit_record_owner(const struct engine_setup *setup,
				   const struct snapshot *snapshot,
				   const struct frame_state *callee, uint64_t record)
{
	const struct machine *machine = snapshot->machine;
	const uint64_t pc = callee->registers.values[machine->pc] & snapshot->address_mask;
	const struct mapping *map = addrspace_find(snapshot->space, pc);
	const struct inquiry inquiry = { setup, snapshot,
					 map ? images_jit(setup->images, map->module) : NULL,
					 callee->registers.values[machine->sp], record };
	if (!inquiry.process)
		return RECORD_IS_OWN;
	/* The frames of the runtimes that we know are full of what earlier calls have left. */
	if (!inquiry.process->runtime->keeps_frame_pointers)
		return holds_return_address(&inquiry) ? RECORD_IS_CALLERS : RECORD_IS_OWN;
	if (runtime_disowns(&inquiry, pc - !callee->interrupted))
		return RECORD_IS_CALLERS;
	return callee->interrupted && !machine->has_link_register ? judge_top_of_stack(&inquiry)
								  : RECORD_IS_OWN;
}
