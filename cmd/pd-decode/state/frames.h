/* Turns addresses into the dictionary's frames, and remembers the recent ones. */
#ifndef PD_DECODE_FRAMES_H
#define PD_DECODE_FRAMES_H
#include "cmd/pd-decode/file/embedded_symbols.h"
#include "cmd/pd-decode/state/kernel_maps.h"

#define FRAME_CACHE_BITS 15

/* Whose addresses are being looked up. */
struct frame_context {
	enum cpu_mode mode; /* not MODE_UNKNOWN */
	const struct space *space;
	uint64_t key; /* differs from that of every context that would give other frames; even */
};

struct frame_slot {
	uint64_t key, address;
	frame_id frame;
};

struct frames {
	struct modules *modules;
	struct kernel_maps *kernel;
	/* Private. */
	struct frame_slot *cache;
	struct embedded *embedded;
};

/* Takes over `embedded`, which may be NULL. */
void frames_init(struct frames *frames, struct modules *modules, struct kernel_maps *kernel,
		 struct embedded *embedded);
void frames_release(struct frames *frames);
/* Between samples: makes the dictionary forget its frames if there are enough of them. */
void frames_trim(struct frames *frames);

static inline struct frame_context frames_context(const struct frames *frames, enum cpu_mode mode,
						  const struct space *user)
{
	uint64_t version = mode == MODE_USER ? space_version(user) : frames->kernel->version;
	return (struct frame_context){ .mode = mode,
				       .space = user,
				       .key = version << 4 | mode << 1 };
}

frame_id frames_resolve(struct frames *frames, const struct frame_context *context,
			uint64_t address, bool is_return);

static inline frame_id frames_get(struct frames *frames, const struct frame_context *context,
				  uint64_t address, bool is_return)
{
	uint64_t key = context->key | is_return;
	uint64_t hash = (address ^ key << 24) * 0x9e3779b97f4a7c15ULL;
	struct frame_slot *slot = &frames->cache[hash >> (64 - FRAME_CACHE_BITS)];
	if (unlikely(slot->key != key || slot->address != address))
		*slot = (struct frame_slot){ key, address,
					     frames_resolve(frames, context, address, is_return) };
	return slot->frame;
}

#endif
