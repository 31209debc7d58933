#include "common/stream/space_slots.h"

struct space_update sent_spaces_update(struct sent_spaces *sent, const struct addrspace *space)
{
	struct addrspace_journal journal = addrspace_journal(space);
	uint32_t known = pairmap_get(&sent->slot_of, journal.id, 0);
	uint32_t slot = known ? known - 1 : sent->next++ % ADDRESS_SPACE_SLOTS;
	if (!known) {
		pairmap_put(&sent->slot_of, sent->slots[slot].journal_id, 0, 0);
		pairmap_put(&sent->slot_of, journal.id, 0, slot + 1);
		sent->slots[slot].journal_id = journal.id;
		sent->slots[slot].count = 0;
	}
	size_t done = sent->slots[slot].count;
	sent->slots[slot].count = journal.count;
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
	memset(sent, 0, sizeof(*sent));
}

bool received_spaces_clear(struct received_spaces *spaces, struct dictionary *dict, uint64_t slot)
{
	if (slot >= ADDRESS_SPACE_SLOTS)
		return false;
	addrspace_free(spaces->slots[slot]);
	spaces->slots[slot] = addrspace_new(dict);
	return true;
}

struct addrspace **received_spaces_at(struct received_spaces *spaces, uint64_t slot)
{
	return slot < ADDRESS_SPACE_SLOTS && spaces->slots[slot] ? &spaces->slots[slot] : NULL;
}

void received_spaces_release(struct received_spaces *spaces)
{
	for (size_t slot = 0; slot < ADDRESS_SPACE_SLOTS; slot++)
		addrspace_free(TAKE(spaces->slots[slot]));
}
