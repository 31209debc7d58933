#include "cmd/pd-decode/samples/deferred.h"

static void *pointer_at(const struct pairmap *map, uint64_t tid, uint64_t cookie)
{
	return (void *)(uintptr_t)pairmap_get(map, tid, cookie);
}

void deferred_add_chain(struct deferred *deferred, uint32_t tid,
			const struct deferred_record *chain)
{
	size_t size = chain->depth * sizeof(uint64_t);
	struct deferred_record *copy = xmalloc(sizeof(*copy) + size);
	*copy = *chain;
	copy->chain = memcpy(copy + 1, chain->chain, size);
	free(pointer_at(&deferred->chains, tid, chain->cookie));
	pairmap_put(&deferred->chains, tid, chain->cookie, (uintptr_t)copy);
}

const struct deferred_record *deferred_chain(const struct deferred *deferred, uint32_t tid,
					     uint64_t cookie)
{
	return pointer_at(&deferred->chains, tid, cookie);
}

void deferred_drop_chain(struct deferred *deferred, uint32_t tid, uint64_t cookie)
{
	free(pointer_at(&deferred->chains, tid, cookie));
	pairmap_put(&deferred->chains, tid, cookie, 0);
}

bool deferred_set_aside(struct deferred *deferred, uint32_t tid, uint64_t cookie,
			const struct record *record, uint32_t event, const struct periods *periods)
{
	size_t count = periods->list.count;
	size_t size =
		sizeof(struct waiting_sample) + count * sizeof(struct event_period) + record->size;
	if (deferred->waiting_size + size > DEFERRED_MEMORY_MOST)
		return false;
	deferred->waiting_size += size;

	struct waiting_sample *sample = xmalloc(size);
	*sample = (struct waiting_sample){
		.next = pointer_at(&deferred->waiting, tid, cookie),
		.record = *record,
		.event = event,
		.size = size,
		.period_count = count,
	};
	for (size_t i = 0; i < count; i++)
		sample->periods[i] = periods->list.items[i];
	sample->record.bytes = memcpy(sample->periods + count, record->bytes, record->size);
	sample->record.mapped = false;
	pairmap_put(&deferred->waiting, tid, cookie, (uintptr_t)sample);
	return true;
}

struct waiting_sample *deferred_take(struct deferred *deferred, uint32_t tid, uint64_t cookie)
{
	struct waiting_sample *newest = pointer_at(&deferred->waiting, tid, cookie), *oldest = NULL;
	if (newest)
		pairmap_put(&deferred->waiting, tid, cookie, 0);
	while (newest) {
		struct waiting_sample *sample = newest;
		newest = sample->next;
		sample->next = oldest;
		oldest = sample;
		deferred->waiting_size -= sample->size;
	}
	return oldest;
}

struct waiting_sample *deferred_take_any(struct deferred *deferred)
{
	const struct pairmap *waiting = &deferred->waiting;
	for (; waiting->count; deferred->scan_at++) {
		const struct pairmap_slot *slot =
			&waiting->slots[deferred->scan_at % waiting->capacity];
		if (slot->value)
			return deferred_take(deferred, slot->a, slot->b);
	}
	return NULL;
}

void deferred_release(struct deferred *deferred)
{
	for (size_t i = 0; i < deferred->chains.capacity; i++)
		free((void *)(uintptr_t)deferred->chains.slots[i].value);
	for (struct waiting_sample *sample; (sample = deferred_take_any(deferred));)
		while (sample) {
			AUTO_FREE struct waiting_sample *done = sample;
			sample = done->next;
		}
	pairmap_release(&deferred->chains);
	pairmap_release(&deferred->waiting);
}
