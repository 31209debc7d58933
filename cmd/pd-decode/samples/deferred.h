/* Pairs samples with the user call chains that the kernel put off until their thread left it.
 * Usually the chain has been read by the time the sample's turn comes. If the thread slept for
 * long, the sample is set aside instead. A zeroed struct deferred is empty. */
#ifndef PD_DECODE_DEFERRED_H
#define PD_DECODE_DEFERRED_H
#include "cmd/pd-decode/samples/periods.h"

#define DEFERRED_MEMORY_MOST ((size_t)32 << 20)

/* One allocation, with its record's bytes and its periods. */
struct waiting_sample {
	struct waiting_sample *next;
	struct record record;
	uint32_t event;
	size_t size, period_count;
	struct event_period periods[];
};

struct deferred {
	/* Private. */
	struct pairmap chains, waiting;
	size_t waiting_size, scan_at;
};

/* Copies the chain. Both this and the next are by thread and cookie. */
void deferred_add_chain(struct deferred *deferred, uint32_t tid,
			const struct deferred_record *chain);
/* Borrowed until it is dropped or added again. NULL if it has not come. */
const struct deferred_record *deferred_chain(const struct deferred *deferred, uint32_t tid,
					     uint64_t cookie);
void deferred_drop_chain(struct deferred *deferred, uint32_t tid, uint64_t cookie);

/* False if there is no room. */
bool deferred_set_aside(struct deferred *deferred, uint32_t tid, uint64_t cookie,
			const struct record *record, uint32_t event, const struct periods *periods);
/* The samples that wait for this chain, oldest first. The caller frees each. */
struct waiting_sample *deferred_take(struct deferred *deferred, uint32_t tid, uint64_t cookie);
/* The same for any one chain, or NULL if none is awaited. */
struct waiting_sample *deferred_take_any(struct deferred *deferred);

void deferred_release(struct deferred *deferred);

#endif
