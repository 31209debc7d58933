/* Lays what code_profile.c has gathered of a function over its instructions. */
#include "common/base/text.h"
#include "common/profile/code_profile.h"

static size_t insn_starting_at(const struct listing *listing, uint64_t offset)
{
	const size_t index = listing_insn_at(listing, offset);
	return index != NO_INSN && listing->insns.items[index].offset == offset ? index : NO_INSN;
}

/* x86 code jumps over the `lock` of an instruction where no other thread can interfere. */
static size_t insn_entered_at(const struct listing *listing, uint64_t offset)
{
	const size_t index = listing_insn_at(listing, offset);
	if (index == NO_INSN)
		return index;
	const struct insn *insn = &listing->insns.items[index];
	const bool skips_lock = offset == insn->offset + 1 && starts_with(insn->text, "lock ");
	return offset == insn->offset || skips_lock ? index : NO_INSN;
}

static void count_hits(struct counted_listing *counted, const struct code_function *function)
{
	vec_each(&function->hits, hit) {
		const size_t index = listing_insn_at(counted->listing, hit->offset);
		if (index != NO_INSN)
			total_add(&counted->counts[index].self, hit->total);
		if (index == NO_INSN ||
		    (!hit->is_call && insn_entered_at(counted->listing, hit->offset) == NO_INSN))
			total_add(&counted->stray_hits, hit->total);
	}
}

/* Processors do not record a call of the next instruction, by which i386 code learns its address.
 */
static bool may_be_passed(const struct listing *listing, const struct insn *insn)
{
	return insn_falls_through(insn) ||
	       insn->target == listing->vaddr + insn->offset + insn->size;
}

static void count_runs(struct counted_listing *counted, const struct code_function *function)
{
	const struct listing *listing = counted->listing;
	const size_t count = listing->insns.count;
	/* How many branches that are always taken lie before each instruction. */
	AUTO_FREE uint32_t *barriers = xcalloc(count + 1, sizeof(*barriers));
	for (size_t i = 0; i < count; i++)
		barriers[i + 1] = barriers[i] + !may_be_passed(listing, &listing->insns.items[i]);

	vec_each(&function->runs, run) {
		const size_t first = insn_entered_at(listing, run->start);
		const size_t last = insn_starting_at(listing, run->end);
		if (first == NO_INSN || last == NO_INSN || barriers[first] != barriers[last]) {
			counted->stray_runs += run->count;
			continue;
		}
		counted->counts[first].entered += run->count;
		counted->counts[last].taken += run->count;
		counted->counts[last].timed += run->timed;
		counted->counts[last].cycles += run->cycles;
	}
	uint64_t running = 0;
	for (struct insn_counts *at = counted->counts; at < counted->counts + count; at++) {
		at->executions = running + at->entered;
		running = at->executions - at->taken;
	}
}

static void count_verdicts(struct counted_listing *counted, const struct code_function *function,
			   const struct dictionary *dict)
{
	vec_each(&function->edges, edge) {
		const struct frame *from = &dict->frames.items[edge->jump.from];
		const size_t index =
			insn_starting_at(counted->listing, from->offset - from->symbol.start);
		if (index == NO_INSN ||
		    !(edge->jump.flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)))
			continue;
		counted->counts[index].judged += edge->count;
		if (edge->jump.flags & BRANCH_MISPREDICTED)
			counted->counts[index].mispredicted += edge->count;
	}
}

struct counted_listing *counted_listing_new(const struct code_profile *code,
					    const struct code_function *function, struct error *err)
{
	const struct profile *profile = code->profile;
	struct listing *listing =
		remarks_listing(&profile->remarks, profile->dict, function->frame, err);
	if (!listing)
		return NULL;
	struct counted_listing *counted = xcalloc(1, sizeof(*counted));
	counted->listing = listing;
	counted->counts = xcalloc(listing->insns.count + 1, sizeof(*counted->counts));
	count_hits(counted, function);
	count_runs(counted, function);
	count_verdicts(counted, function, profile->dict);
	return counted;
}

void counted_listing_free(struct counted_listing *counted)
{
	if (!counted)
		return;
	listing_free(counted->listing);
	free(counted->counts);
	free(counted);
}
