#include "cmd/pd-decode/timing/kept_sample.h"

struct kept_sample *kept_sample_new(const struct played_sample *played)
{
	const struct record *record = played->record;
	const size_t record_size = record->mapped ? 0 : record->size;
	const size_t chain_size = played->chain ? played->chain->depth * sizeof(uint64_t) : 0;
	const size_t size = sizeof(struct kept_sample) + record_size + chain_size;
	struct kept_sample *kept = xmalloc(size);
	*kept = (struct kept_sample){
		.record = *record, .event = played->event, .size = size, .holders = 1
	};
	uint8_t *room = (uint8_t *)(kept + 1);
	if (record_size)
		kept->record.bytes = memcpy(room, record->bytes, record_size);
	if (played->chain) {
		kept->chain = *played->chain;
		kept->chain.chain = memcpy(room + record_size, played->chain->chain, chain_size);
	}
	return kept;
}

struct kept_sample *kept_sample_share(struct kept_sample *kept)
{
	if (kept)
		kept->holders++;
	return kept;
}

void kept_sample_drop(struct kept_sample *kept)
{
	if (kept && !--kept->holders)
		free(kept);
}
