/* A stream keeps address spaces in a fixed number of slots, so that its readers need bounded memory
 * however many processes come and go. These are the two ends of that. Zeroed, both are empty. */
#ifndef PD_SPACE_SLOTS_H
#define PD_SPACE_SLOTS_H
#include "common/stream/format.h"

struct sent_spaces {
	struct pairmap slot_of; /* journal id -> slot + 1 */
	struct {
		uint64_t journal_id;
		size_t count;
	} slots[ADDRESS_SPACE_SLOTS];
	uint32_t next;
};

/* What a writer must send to bring its reader up to date. */
struct space_update {
	uint32_t slot;
	bool clear_first;
	const struct mapping *maps;
	size_t count;
};

struct space_update sent_spaces_update(struct sent_spaces *sent, const struct addrspace *space);
void sent_spaces_release(struct sent_spaces *sent);

struct received_spaces {
	struct addrspace *slots[ADDRESS_SPACE_SLOTS];
};

/* False if there is no such slot. */
bool received_spaces_clear(struct received_spaces *spaces, struct dictionary *dict, uint64_t slot);
/* NULL unless the slot has been cleared at least once. */
struct addrspace **received_spaces_at(struct received_spaces *spaces, uint64_t slot);
void received_spaces_release(struct received_spaces *spaces);

#endif
