/* Whatever bytes a format writes for a frame, made once however many stacks hold the frame. */
#ifndef PD_FORMAT_FRAME_CACHE_H
#define PD_FORMAT_FRAME_CACHE_H
#include "common/sample/sample.h"

struct cached_frame {
	size_t start, size;
};

/* Set `render` and `context`, and zero the rest. */
struct frame_cache {
	/* Appends at least one byte. */
	void (*render)(void *context, struct buffer *out, frame_id frame);
	void *context;
	/* Private. */
	VEC(struct cached_frame) frames;
	struct buffer bytes;
};

static inline void frame_cache_release(struct frame_cache *cache)
{
	vec_release(&cache->frames);
	buffer_release(&cache->bytes);
}

#define AUTO_FRAME_CACHE __attribute__((cleanup(frame_cache_release))) struct frame_cache

/* The frame's bytes, borrowed until the next call. */
static inline struct interned frame_cache_get(struct frame_cache *cache, frame_id frame)
{
	struct cached_frame *cached = vec_at(&cache->frames, frame);
	if (unlikely(!cached->size)) {
		cached->start = cache->bytes.size;
		cache->render(cache->context, &cache->bytes, frame);
		cached->size = cache->bytes.size - cached->start;
	}
	return (struct interned){ cache->bytes.bytes + cached->start, cached->size };
}

static inline void frame_cache_append(struct frame_cache *cache, struct buffer *out, frame_id frame)
{
	const struct interned text = frame_cache_get(cache, frame);
	buffer_add(out, text.bytes, text.size);
}

#endif
