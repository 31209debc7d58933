#include "cmd/pd-unwind/fast/strategy.h"

#include "cmd/pd-unwind/fast/exidx.h"
#include "cmd/pd-unwind/machines/cfi.h"
#include "cmd/pd-unwind/runtimes/go_frames.h"
#include "cmd/pd-unwind/runtimes/jit_frames.h"

struct chooser {
	const struct machine *machine;
	struct image *image;
	struct strategy_store *store;
	bool after_call;
	uint64_t place; /* in the image's code */
	uint64_t address; /* to look up in tables */
	struct strategy strategy;
};

static const struct rule *keep(const struct chooser *chooser, const struct rule *rule)
{
	struct interner *rules = &chooser->store->rules;
	const uint32_t number = interner_add(rules, rule, rule_size(rule));
	return rules->keys.items[number].bytes;
}

/* False if the table has nothing to say. */
static bool accept(struct chooser *chooser, enum row row, const struct rule *rule)
{
	if (row == ROW_FOUND)
		chooser->strategy.certain = keep(chooser, rule);
	if (row != ROW_NONE)
		chooser->strategy.fallback_stop = STOP_BAD_FRAME;
	return row != ROW_NONE;
}

static bool try_cfi(struct chooser *chooser, Dwarf_CFI *table)
{
	struct rule rule;
	return accept(chooser, cfi_rule(table, chooser->machine, chooser->address, &rule), &rule);
}

static bool try_signal_return(struct chooser *chooser)
{
	struct rule rule;
	return chooser->machine->signal_return(&chooser->image->code, chooser->place, &rule) &&
	       accept(chooser, ROW_FOUND, &rule);
}

static struct cursor bytes_of_image(const void *image, uint64_t address)
{
	return elf_bytes_at(((const struct image *)image)->elf, address);
}

static bool try_exidx(struct chooser *chooser)
{
	const struct machine *machine = chooser->machine;
	GElf_Phdr segment;
	if (machine->arch != ARCH_ARM || !image_segment(chooser->image, PT_ARM_EXIDX, &segment))
		return false;
	const struct exidx index = { .address = segment.p_vaddr,
				     .size = segment.p_filesz,
				     .bytes_at = bytes_of_image,
				     .file = chooser->image };
	struct rule rule;
	return accept(chooser, exidx_rule(&index, chooser->address, &rule), &rule);
}

static bool has_row(struct chooser *chooser, uint64_t offset)
{
	uint64_t address;
	struct rule unused;
	return binary_address(chooser->image->binary, offset, &address) &&
	       cfi_rule(image_eh_frame(chooser->image), chooser->machine, address, &unused) !=
		       ROW_NONE;
}

/* The dynamic linker's entry point has no table on most machines. */
static bool in_entry_code(struct chooser *chooser)
{
	const struct image *image = chooser->image;
	return image->entry &&
	       scan_runs_to(chooser->machine, &image->code, image->entry, chooser->place) &&
	       !has_row(chooser, image->entry);
}

/* A coroutine's stack starts with an address that no call left there. */
static bool is_coroutine_base(struct chooser *chooser)
{
	const struct code *code = &chooser->image->code;
	return chooser->after_call &&
	       (machine_is_thread_exit(chooser->machine, code, chooser->place) ||
		(has_row(chooser, chooser->place) &&
		 !machine_returns_to(chooser->machine, code, chooser->place)));
}

static void choose_without_table(struct chooser *chooser)
{
	struct strategy *strategy = &chooser->strategy;
	if (is_coroutine_base(chooser)) {
		strategy->may_be_outermost = true;
		return;
	}
	struct scan scan;
	scan_long_code(chooser->machine, &chooser->image->code, chooser->place, chooser->after_call,
		       &chooser->store->far_scans, &scan);
	strategy->may_be_outermost = scan.starts_thread || in_entry_code(chooser);
	strategy->may_be_starter =
		chooser->after_call &&
		scan_passes_result_on(chooser->machine, &chooser->image->code, chooser->place);
	/* Every process passes through its entry point, which is not worth a search for a debug
	 * file. */
	if (!strategy->may_be_outermost && try_cfi(chooser, image_debug_frame(chooser->image)))
		return;
	if (scan.found)
		strategy->likely = keep(chooser, &scan.rule);
}

/* The exception index knows only a function's finished frame, and so do the tables that clang wrote
 * for ARM before version 15. In a prologue or an epilogue, the code tells better. */
static void check_table_against_code(struct chooser *chooser)
{
	const struct machine *machine = chooser->machine;
	const struct rule *table = chooser->strategy.certain;
	if (!machine->has_link_register || chooser->after_call || !table || table->outermost ||
	    table->signal || table->cfa.kind != RECIPE_REGISTER)
		return;
	struct scan scan;
	scan_code(machine, &chooser->image->code, chooser->place, false, &scan);
	if (!scan.found)
		return;
	const struct recipe *scanned = &scan.rule.cfa;
	/* The code may have been read in the wrong instruction set, so it is believed only where it
	 * finds less of a frame. */
	const bool differs = scanned->base != table->cfa.base ? scanned->base == machine->sp
			     : machine->guess_mode	      ? scanned->offset < table->cfa.offset
						   : scanned->offset != table->cfa.offset;
	if (differs)
		chooser->strategy.likely = keep(chooser, &scan.rule);
}

/* Go's own table goes before the others, which know nothing of its stacks and roots. */
static bool try_go(struct chooser *chooser)
{
	const struct machine *machine = chooser->machine;
	struct go_frame frame;
	struct rule rule;
	if (!go_frame_at(chooser->image->go, chooser->address, &frame))
		return false;
	const bool has_rule = go_frame_rule(machine, &frame, &rule);
	if (has_rule && frame.role != GO_SWITCH)
		return accept(chooser, ROW_FOUND, &rule);
	chooser->strategy.fallback_stop = STOP_STACK_SWITCH;
	if (has_rule && (chooser->after_call ||
			 !scan_lacks_frame_pointer(machine, &chooser->image->code, chooser->place)))
		chooser->strategy.likely = keep(chooser, &rule);
	return true;
}

static void choose_in_jit(struct chooser *chooser, struct jit_function function, uint64_t address)
{
	const struct machine *machine = chooser->machine;
	const uint64_t offset = address - function.code->start;
	struct scan scan;
	scan.found = jit_frame_rule(machine, function, offset - chooser->after_call, &scan.rule);
	const struct code code = jit_frame_code(machine, function);
	if (!scan.found && code.size)
		scan_code(machine, &code, offset, chooser->after_call, &scan);
	/* Every function is entered so. */
	if (!scan.found && !offset && !machine->has_link_register) {
		rule_start(&scan.rule, machine->sp, machine->word_size, machine->pc);
		rule_add(&scan.rule, machine->pc, RECIPE_SAVED, -machine->word_size);
		scan.found = true;
	}
	if (scan.found)
		chooser->strategy.likely = keep(chooser, &scan.rule);
}

static void try_jit(struct chooser *chooser, struct images *images, const struct code_point *point,
		    uint64_t time)
{
	const struct jit_process *process = images_jit(images, point->module);
	if (!process)
		return;
	const uint64_t address = images_jit_address(images, point->module, point->offset);
	const struct jit_function function = jit_files_find(images_jit_files(images), process,
							    address - chooser->after_call, time);
	chooser->strategy.is_jit = true;
	chooser->strategy.needs_time =
		function.needs_time || (!function.file && process->sources.count);
	if (function.file && (time != NO_TIME || !function.needs_time))
		choose_in_jit(chooser, function, address);
}

static void choose_in_image(struct chooser *chooser)
{
	struct image *image = chooser->image;
	if (!image->elf) {
		try_cfi(chooser, image_debug_frame(image));
		return;
	}
	if (try_signal_return(chooser) || try_go(chooser))
		return;
	if (!try_cfi(chooser, image_eh_frame(image)) &&
	    !(image->has_own_debug_frame && try_cfi(chooser, image_debug_frame(image))) &&
	    !try_exidx(chooser))
		choose_without_table(chooser);
	check_table_against_code(chooser);
}

struct strategy strategy_choose(struct images *images, struct strategy_store *store,
				const struct code_point *point, uint64_t time)
{
	const struct machine *machine = point->machine;
	struct chooser chooser = {
		.machine = machine,
		.image = images_find(images, point->module, machine),
		.store = store,
		.after_call = point->arrival != ARRIVAL_INTERRUPTED,
		.place = point->offset | (point->arrival == ARRIVAL_THUMB_RETURN),
		.strategy.fallback_stop = images_stop_reason(images, point->module, machine),
	};
	if (!chooser.image) {
		try_jit(&chooser, images, point, time);
		return chooser.strategy;
	}

	if (machine->guess_mode && !chooser.after_call)
		chooser.place |= machine->guess_mode(&chooser.image->code, point->offset);
	/* A call may be a function's last instruction, so its row is the one before the return. */
	if (binary_address(chooser.image->binary, point->offset - chooser.after_call,
			   &chooser.address))
		choose_in_image(&chooser);
	return chooser.strategy;
}
