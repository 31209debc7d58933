#include "common/sample/listing.h"

struct listing *listing_new(void)
{
	struct listing *listing = xcalloc(1, sizeof(*listing));
	vec_push(&listing->places, (struct source_place){ 0 });
	return listing;
}

void listing_free(struct listing *listing)
{
	if (!listing)
		return;
	vec_release(&listing->insns);
	vec_release(&listing->places);
	interner_release(&listing->texts);
	free(listing);
}

const char *listing_keep(struct listing *listing, const char *text, size_t size)
{
	const uint32_t number = interner_add(&listing->texts, text, size);
	return listing->texts.keys.items[number].bytes;
}

static int compare_with_insn(const void *offset, const void *item)
{
	const struct insn *insn = item;
	const uint64_t sought = *(const uint64_t *)offset;
	return sought < insn->offset ? -1 : sought - insn->offset >= insn->size;
}

size_t listing_insn_at(const struct listing *listing, uint64_t offset)
{
	if (!listing->insns.count)
		return NO_INSN;
	const struct insn *found = bsearch(&offset, listing->insns.items, listing->insns.count,
					   sizeof(*found), compare_with_insn);
	return found ? (size_t)(found - listing->insns.items) : NO_INSN;
}

size_t listing_jump_target(const struct listing *listing, const struct insn *insn)
{
	if (insn->kind != INSN_JUMP || insn->target == NO_ADDRESS)
		return NO_INSN;
	return listing_insn_at(listing, insn->target - listing->vaddr);
}
