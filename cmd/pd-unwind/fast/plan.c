#include "cmd/pd-unwind/fast/plan.h"

#include "cmd/pd-unwind/fast/cfi.h"
#include "cmd/pd-unwind/fast/exidx.h"
#include "cmd/pd-unwind/fast/scan.h"

struct planner {
	const struct machine *machine;
	struct image *image;
	struct interner *rules;
	bool after_call;
	uint64_t place; /* in the image's code */
	uint64_t address; /* to look up in tables */
	struct plan plan;
};

static const struct rule *keep(struct interner *rules, const struct rule *rule)
{
	const uint32_t number = interner_add(rules, rule, rule_size(rule));
	return rules->keys.items[number].bytes;
}

/* False if the table has nothing to say. */
static bool accept(struct planner *planner, enum row row, const struct rule *rule)
{
	if (row == ROW_FOUND)
		planner->plan.certain = keep(planner->rules, rule);
	if (row != ROW_NONE)
		planner->plan.excuse = STOP_BAD_FRAME;
	return row != ROW_NONE;
}

static bool try_cfi(struct planner *planner, Dwarf_CFI *table)
{
	struct rule rule;
	return accept(planner, cfi_rule(table, planner->machine, planner->address, &rule), &rule);
}

static bool try_signal_return(struct planner *planner)
{
	struct rule rule;
	return planner->machine->signal_return(&planner->image->code, planner->place, &rule) &&
	       accept(planner, ROW_FOUND, &rule);
}

static struct cursor bytes_of_image(const void *image, uint64_t address)
{
	return image_bytes_at(image, address);
}

static bool try_exidx(struct planner *planner)
{
	const struct machine *machine = planner->machine;
	GElf_Phdr segment;
	if (machine->arch != ARCH_ARM || !image_segment(planner->image, PT_ARM_EXIDX, &segment))
		return false;
	const struct exidx index = { .address = segment.p_vaddr,
				     .size = segment.p_filesz,
				     .bytes_at = bytes_of_image,
				     .file = planner->image };
	struct rule rule;
	return accept(planner, exidx_rule(&index, planner->address, &rule), &rule);
}

static bool has_row(struct planner *planner, uint64_t offset)
{
	uint64_t address;
	struct rule unused;
	return binary_address(planner->image->binary, offset, &address) &&
	       cfi_rule(image_eh_frame(planner->image), planner->machine, address, &unused) !=
		       ROW_NONE;
}

/* The dynamic linker's entry point has no table on most machines. */
static bool in_entry_code(struct planner *planner)
{
	const struct image *image = planner->image;
	return image->entry &&
	       scan_runs_to(planner->machine, &image->code, image->entry, planner->place) &&
	       !has_row(planner, image->entry);
}

/* A coroutine's stack starts with an address that no call left there. */
static bool is_planted(struct planner *planner)
{
	const struct code *code = &planner->image->code;
	return planner->after_call &&
	       (machine_is_thread_exit(planner->machine, code, planner->place) ||
		(has_row(planner, planner->place) &&
		 !machine_returns_to(planner->machine, code, planner->place)));
}

static void plan_without_table(struct planner *planner)
{
	struct plan *plan = &planner->plan;
	if (is_planted(planner)) {
		plan->may_be_outermost = true;
		return;
	}
	struct scan scan;
	scan_code(planner->machine, &planner->image->code, planner->place, planner->after_call,
		  &scan);
	plan->may_be_outermost = scan.starts_thread || in_entry_code(planner);
	/* Every process passes through its entry point, which is not worth a search for a debug
	 * file. */
	if (!plan->may_be_outermost && try_cfi(planner, image_debug_frame(planner->image)))
		return;
	if (scan.found)
		plan->likely = keep(planner->rules, &scan.rule);
}

/* The exception index knows only a function's finished frame, and so do the tables that clang wrote
 * for ARM before version 15. In a prologue or an epilogue, the code tells better. */
static void check_table_against_code(struct planner *planner)
{
	const struct machine *machine = planner->machine;
	const struct rule *table = planner->plan.certain;
	if (!machine->has_link_register || planner->after_call || !table || table->outermost ||
	    table->signal || table->cfa.kind != RECIPE_REGISTER)
		return;
	struct scan scan;
	scan_code(machine, &planner->image->code, planner->place, false, &scan);
	if (!scan.found)
		return;
	const struct recipe *scanned = &scan.rule.cfa;
	/* The code may have been read in the wrong instruction set, so it is believed only where it
	 * finds less of a frame. */
	const bool differs = scanned->source != table->cfa.source ? scanned->source == machine->sp
			     : machine->guess_mode ? scanned->offset < table->cfa.offset
						   : scanned->offset != table->cfa.offset;
	if (differs)
		planner->plan.likely = keep(planner->rules, &scan.rule);
}

static void plan_in_image(struct planner *planner)
{
	struct image *image = planner->image;
	if (!image->elf) {
		try_cfi(planner, image_debug_frame(image));
		return;
	}
	if (!try_signal_return(planner) && !try_cfi(planner, image_eh_frame(image)) &&
	    !(image->has_own_debug_frame && try_cfi(planner, image_debug_frame(image))) &&
	    !try_exidx(planner))
		plan_without_table(planner);
	check_table_against_code(planner);
}

struct plan plan_make(struct images *images, struct interner *rules, const struct code_point *point)
{
	const struct machine *machine = point->machine;
	struct planner planner = {
		.machine = machine,
		.image = images_find(images, point->module, machine),
		.rules = rules,
		.after_call = point->arrival != ARRIVAL_INTERRUPTED,
		.place = point->offset | (point->arrival == ARRIVAL_THUMB_RETURN),
		.plan.excuse = images_excuse(images, point->module, machine),
	};
	if (!planner.image)
		return planner.plan;

	if (machine->guess_mode && !planner.after_call)
		planner.place |= machine->guess_mode(&planner.image->code, point->offset);
	/* A call may be a function's last instruction, so its row is the one before the return. */
	if (binary_address(planner.image->binary, point->offset - planner.after_call,
			   &planner.address))
		plan_in_image(&planner);
	return planner.plan;
}
