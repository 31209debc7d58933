/* Whatever bytes a format writes for a frame or a stack, made once however often it occurs. */
#ifndef PD_FORMAT_TEXT_CACHE_H
#define PD_FORMAT_TEXT_CACHE_H
#include "common/sample/sample.h"

struct cached_text {
	size_t start, size;
};

/* Set `render` and `context`, and zero the rest. */
struct text_cache {
	/* Appends at least one byte. */
	void (*render)(void *context, struct buffer *out, uint32_t id);
	void *context;
	/* Private. */
	VEC(struct cached_text) texts;
	struct buffer bytes;
};

static inline void text_cache_release(struct text_cache *cache)
{
	vec_release(&cache->texts);
	buffer_release(&cache->bytes);
}

#define AUTO_TEXT_CACHE __attribute__((cleanup(text_cache_release))) struct text_cache

/* The bytes, borrowed until the next call. */
static inline struct interned text_cache_get(struct text_cache *cache, uint32_t id)
{
	struct cached_text *cached = vec_at(&cache->texts, id);
	if (unlikely(!cached->size)) {
		cached->start = cache->bytes.size;
		cache->render(cache->context, &cache->bytes, id);
		cached->size = cache->bytes.size - cached->start;
	}
	return (struct interned){ cache->bytes.bytes + cached->start, cached->size };
}

static inline void text_cache_append(struct text_cache *cache, struct buffer *out, uint32_t id)
{
	const struct interned text = text_cache_get(cache, id);
	buffer_add(out, text.bytes, text.size);
}

#endif
