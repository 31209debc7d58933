#include "common/stream/space_slots.h"

#define MOST_REMEMBERED ((size_t)4 * ADDRESS_SPACE_SLOTS)

/* Slots are taken in turn, and one is added when sending spaces again has become the main cost. */
static uint32_t choose_slot(struct sent_spaces *sent, bool was_sent)
{
	const size_t count = sent->slots.count;
	const bool crowded = was_sent && sent->maps_sent_again > sent->maps_sent;
	if (count >= (crowded ? ADDRESS_SPACE_SLOTS : USUAL_SPACE_SLOTS))
		return sent->next++ % count;
	vec_push(&sent->slots, (struct sent_space){ 0 });
	return count;
}

static void forget_displaced(struct sent_spaces *sent)
{
	pairmap_release(&sent->slot_of);
	for (size_t slot = 0; slot < sent->slots.count; slot++)
		pairmap_put(&sent->slot_of, sent->slots.items[slot].journal_id, 0, slot + 1);
}

struct space_update sent_spaces_update(struct sent_spaces *sent, const struct addrspace *space)
{
	const struct addrspace_journal journal = addrspace_journal(space);
	const uint32_t was = pairmap_get(&sent->slot_of, journal.id, 0);
	const bool known = was && sent->slots.items[was - 1].journal_id == journal.id;
	const uint32_t slot = known ? was - 1 : choose_slot(sent, was);
	struct sent_space *held = &sent->slots.items[slot];
	if (!known) {
		*held = (struct sent_space){ .journal_id = journal.id };
		*(was ? &sent->maps_sent_again : &sent->maps_sent) += journal.count;
		pairmap_put(&sent->slot_of, journal.id, 0, slot + 1);
		if (sent->slot_of.count > MOST_REMEMBERED)
			forget_displaced(sent);
	}
	const size_t done = held->count;
	held->count = journal.count;
	return (struct space_update){
		.slot = slot,
		.clear_first = !known,
		.maps = journal.count ? journal.maps + done : NULL,
		.count = journal.count - done,
	};
}

void sent_spaces_release(struct sent_spaces *sent)
{
	pairmap_release(&sent->slot_of);
	vec_release(&sent->slots);
	*sent = (struct sent_spaces){ 0 };
}

bool received_spaces_clear(struct received_spaces *spaces, struct dictionary *dict, uint64_t slot)
{
	if (slot >= ADDRESS_SPACE_SLOTS)
		return false;
	struct addrspace **space = vec_at(&spaces->slots, slot);
	addrspace_free(*space);
	*space = addrspace_new(dict);
	return true;
}

struct addrspace **received_spaces_at(struct received_spaces *spaces, uint64_t slot)
{
	return slot < spaces->slots.count && spaces->slots.items[slot] ? &spaces->slots.items[slot]
								       : NULL;
}

void received_spaces_release(struct received_spaces *spaces)
{
	vec_each(&spaces->slots, space)
		addrspace_free(*space);
	vec_release(&spaces->slots);
}
