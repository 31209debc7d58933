#include "cmd/pd-decode/file/losses.h"

#include <sys/param.h>

void losses_add(struct losses *losses, struct loss loss)
{
	if (losses->next == losses->ahead.count)
		losses->next = losses->ahead.count = 0;
	while (losses->ahead.count > losses->next &&
	       losses->ahead.items[losses->ahead.count - 1].start >= loss.start) {
		const struct loss later = losses->ahead.items[--losses->ahead.count];
		loss.end = MAX(loss.end, later.end);
	}
	vec_push(&losses->ahead, loss);
}

/* Bytes that cannot be read may have held any processor's records of this round. */
static void notice_damage(struct losses *losses, const struct recording *recording,
			  uint64_t round_start, uint64_t end)
{
	if (likely(losses->damaged_bytes == recording->damage.lost_bytes))
		return;
	losses->damaged_bytes = recording->damage.lost_bytes;
	losses_add(losses, (struct loss){ round_start ?: losses->last_time, end });
}

void losses_notice(struct losses *losses, const struct recording *recording,
		   const struct record *record, struct record_place place, uint64_t round_start)
{
	notice_damage(losses, recording, round_start, MAX(place.time, losses->last_time));
	const uint32_t cpu = events_record_cpu(&recording->events, place.event, record);
	if (unlikely(cpu != losses->cpu)) {
		pairmap_put(&losses->last_time_of_cpu, losses->cpu, 0, losses->last_time);
		losses->last_time = pairmap_get(&losses->last_time_of_cpu, cpu, 0);
		losses->cpu = cpu;
	}
	/* Each processor has a buffer of its own, which was full since its last record. */
	if (unlikely(record->type == RECORD_LOST)) {
		const uint64_t start =
			cpu == UINT32_MAX && round_start ? round_start : losses->last_time;
		losses_add(losses,
			   (struct loss){ MIN(start ?: place.time, place.time), place.time });
	}
	losses->last_time = place.time;
}

void losses_end(struct losses *losses, const struct recording *recording, uint64_t round_start)
{
	notice_damage(losses, recording, round_start, UINT64_MAX);
}

void losses_release(struct losses *losses)
{
	vec_release(&losses->ahead);
	pairmap_release(&losses->last_time_of_cpu);
}
