/* An engine walks one snapshot's user stack: from the sampled registers it finds caller after
 * caller, until it reaches the outermost or has a reason to stop. The result is called a walk.
 * This folder holds what all engines start from; the engines are in fast/ and remote/. */
#ifndef PD_UNWIND_ENGINE_H
#define PD_UNWIND_ENGINE_H
#include "cmd/pd-unwind/engine/images.h"
#include "cmd/pd-unwind/engine/snapshot.h"

struct unwound_frame {
	uint64_t pc, sp;
	frame_id frame;
	uint32_t strategy; /* private to the fast engine */
};

struct walk {
	VEC(struct unwound_frame) frames; /* leaf first; at least one */
	enum stop_reason stop;
	uint32_t stack_needed; /* as in struct sample */
};

enum caching {
	CACHE_NONE,
	CACHE_GLOBAL,
	CACHE_PER_THREAD,
};

/* The engine borrows all of this. */
struct engine_setup {
	struct dictionary *dict;
	struct images *images;
	enum caching caching;
};

/* Each engine's state starts with this. */
struct engine {
	const struct engine_type *type;
	uint64_t cache_hits, cache_misses;
};

struct engine_type {
	const char *name;
	bool (*handles)(enum arch arch);
	struct engine *(*create)(const struct engine_setup *setup);
	void (*destroy)(struct engine *engine);
	/* Adds at most `depth_limit` frames to an empty walk. The snapshot has a pc and an sp. */
	void (*walk)(struct engine *engine, const struct snapshot *snapshot, size_t depth_limit,
		     struct walk *walk);
};

extern const struct engine_type engine_fast, engine_libdw, engine_libunwind;

/* Replaces what `walk` held. */
static inline void engine_walk(struct engine *engine, const struct snapshot *snapshot,
			       size_t depth_limit, struct walk *walk)
{
	walk->frames.count = 0;
	walk->stop = STOP_NONE;
	walk->stack_needed = 0;
	engine->type->walk(engine, snapshot, depth_limit, walk);
}

/* More frames than the stack copy has words can only come from a loop. */
static inline size_t snapshot_most_frames(const struct snapshot *snapshot)
{
	return snapshot->stack_size / snapshot->machine->word_size + 4;
}

#endif
