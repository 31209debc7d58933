/* A stream keeps address spaces in slots that are used again, so that its readers need bounded
 * memory however many processes come and go. There are more slots only while more processes are
 * live. These are the two ends of that. Zeroed, both are empty. */
#ifndef PD_SPACE_SLOTS_H
#define PD_SPACE_SLOTS_H
#include "common/stream/format.h"

/* Readers of the first release refuse more. */
#define USUAL_SPACE_SLOTS 1024

struct sent_space {
	uint64_t journal_id;
	size_t count;
};

struct sent_spaces {
	/* Journal id -> slot + 1. The slot may have been taken since, by another. */
	struct pairmap slot_of;
	VEC(struct sent_space) slots;
	uint32_t next;
	uint64_t maps_sent, maps_sent_again;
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
	VEC(struct addrspace *) slots;
};

/* False if there is no such slot. */
bool received_spaces_clear(struct received_spaces *spaces, struct dictionary *dict, uint64_t slot);
/* NULL unless the slot has been cleared at least once. */
struct addrspace **received_spaces_at(struct received_spaces *spaces, uint64_t slot);
void received_spaces_release(struct received_spaces *spaces);

#endif
