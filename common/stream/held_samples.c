#include "common/stream/held_samples.h"

#include <sys/param.h>

#define HELD_MOST ((size_t)16 << 20)
#define ALIGNMENT 8

/* The user state is half of a sample's size, so what lies on either side of it is kept. */
#define BEFORE_USER offsetof(struct sample, user)
#define AFTER_USER (BEFORE_USER + sizeof(struct user_state))

static void add_part(struct buffer *bytes, const void *part, size_t size)
{
	buffer_add(bytes, part, size);
	buffer_add(bytes, (const char[ALIGNMENT]){ 0 }, roundup(size, ALIGNMENT) - size);
}

static const void *take_part(struct held_samples *held, size_t size)
{
	const char *part = held->bytes.bytes + held->taken;
	held->taken += roundup(size, ALIGNMENT);
	return size ? part : NULL;
}

bool held_samples_add(struct held_samples *held, const struct sample *sample)
{
	struct buffer *bytes = &held->bytes;
	if (sample->has & SAMPLE_HAS_USER_STATE || bytes->size >= HELD_MOST)
		return false;
	/* Room that is never touched costs nothing, and growing would copy. */
	buffer_room(bytes, HELD_MOST - bytes->size);
	add_part(bytes, sample, BEFORE_USER);
	add_part(bytes, (const char *)sample + AFTER_USER, sizeof(*sample) - AFTER_USER);
	add_part(bytes, sample->stack.frames, sample->stack.depth * sizeof(frame_id));
	add_part(bytes, sample->branches, sample->branch_count * sizeof(struct branch));
	add_part(bytes, sample->raw, sample->raw_size);
	add_part(bytes, sample->labels.bytes, sample->labels.size);
	return true;
}

bool held_samples_take(struct held_samples *held, struct sample *sample)
{
	if (held->taken == held->bytes.size) {
		held->taken = held->bytes.size = 0;
		return false;
	}
	const size_t rest = sizeof(*sample) - AFTER_USER;
	memcpy(sample, take_part(held, BEFORE_USER), BEFORE_USER);
	sample->user = (struct user_state){ 0 };
	memcpy((char *)sample + AFTER_USER, take_part(held, rest), rest);
	sample->stack.frames = take_part(held, sample->stack.depth * sizeof(frame_id));
	sample->branches = take_part(held, sample->branch_count * sizeof(struct branch));
	sample->raw = take_part(held, sample->raw_size);
	sample->labels.bytes = take_part(held, sample->labels.size);
	return true;
}
