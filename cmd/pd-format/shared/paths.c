#include "cmd/pd-format/shared/paths.h"

/* A path has these captions besides its stack's: the command and the mark of a broken stack. */
#define MOST_ROOTS 2

/* What a stack's group holds. */
union group {
	struct {
		string_id comm;
		uint32_t event : 27, waiting : 1, broken : 4; /* the last is an enum stop_reason */
	};
	uint64_t word;
};

_Static_assert(STOP_REASON_COUNT <= 16, "it has four bits");

struct paths *paths_new(struct dictionary *dict, const struct paths_options *options)
{
	struct paths *paths = xcalloc(1, sizeof(*paths));
	paths->options = *options;
	captions_init(&paths->captions, dict, options->spell);
	paths->captions.joins_unnamed = options->joins_unnamed;
	return paths;
}

void paths_free(struct paths *paths)
{
	if (!paths)
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		free(paths->items[side]);
		stack_sums_release(&paths->sums[side]);
	}
	captions_release(&paths->captions);
	vec_release(&paths->spellings);
	vec_release(&paths->list);
	vec_release(&paths->timings);
	free(paths);
}

/* What an event's periods time. Only the name tells, since a tracepoint may have a `state` too. */
enum timing {
	TIMING_UNSEEN,
	TIMING_OTHER,
	TIMING_OFF_CPU,
	TIMING_WALL,
	TIMING_WALL_UNLABELLED,
};

static bool is_waiting(struct paths *paths, const struct sample *sample)
{
	uint8_t *timing = vec_at(&paths->timings, sample->event);
	if (unlikely(*timing == TIMING_UNSEEN)) {
		const char *name = dictionary_event_name(paths->captions.dict, sample->event);
		*timing = !strcmp(name, "wall-time")	 ? TIMING_WALL
			  : !strcmp(name, "offcpu-time") ? TIMING_OFF_CPU
							 : TIMING_OTHER;
	}
	if (likely(*timing != TIMING_WALL))
		return *timing == TIMING_OFF_CPU;
	struct label state;
	if (!labels_find(sample->labels, "state", &state))
		*timing = TIMING_WALL_UNLABELLED;
	return sample_state_is_waiting(sample);
}

enum waits paths_waits(struct paths *paths, event_id event)
{
	const enum timing timing = *vec_at(&paths->timings, event);
	if (timing == TIMING_WALL_UNLABELLED)
		return WAITS_UNKNOWN;
	return timing == TIMING_WALL || timing == TIMING_OFF_CPU ? WAITS_KNOWN : WAITS_NONE;
}

bool paths_read(struct paths *paths, struct export *export, enum side side, struct error *err)
{
	struct sample sample;
	while (export_next(export, &sample, err)) {
		const bool marked = paths->options.mark_broken && stop_is_broken(sample.stop);
		const bool waiting = paths->options.part_waits && is_waiting(paths, &sample);
		const union group group = { { sample.comm, sample.event, waiting,
					      marked ? sample.stop : STOP_NONE } };
		stack_sums_add(&paths->sums[side],
			       stacks_add(&paths->captions.stacks, &sample.stack), group.word,
			       &sample);
	}
	return !error_is_set(err);
}

static caption_id add_root(struct paths *paths, enum caption_kind kind, const char *name)
{
	return captions_add(&paths->captions, &(struct caption){ kind, name, "", "", 0 });
}

/* Writes the captions of a sum's path at `items`, and returns how many there are. */
static size_t spell_out(struct paths *paths, const struct stack_sum *sum, caption_id *items)
{
	const union group group = { .word = sum->group };
	size_t depth = 0;
	items[depth++] =
		add_root(paths, CAPTION_COMMAND, comm_name(paths->captions.dict, group.comm));
	if (group.broken) {
		AUTO_FREE char *name = xasprintf("[%s]", stop_reason_name(group.broken));
		items[depth++] = add_root(paths, CAPTION_BROKEN, name);
	}
	const struct stack_items stack = stacks_get(&paths->captions.stacks, sum->stack);
	memcpy(items + depth, stack.items, stack.count * sizeof(*items));
	depth += stack.count;
	if (paths->options.reverse)
		array_reverse(items, depth);
	return depth;
}

void paths_take(struct paths *paths, event_id event, enum side side)
{
	size_t most = 1;
	vec_each(&paths->sums[side].all, sum)
		most += stacks_get(&paths->captions.stacks, sum->stack).count + MOST_ROOTS;
	caption_id *items = paths->items[side] = xreallocarray(NULL, most, sizeof(*items));
	vec_each(&paths->sums[side].all, sum) {
		const union group group = { .word = sum->group };
		if (group.event != event)
			continue;
		struct path path = { items, spell_out(paths, sum, items), { { 0 } } };
		path.weight[side] = sum->total;
		if (group.waiting)
			path.weight[WAITING_PART] = sum->total;
		vec_push(&paths->list, path);
		items += path.depth;
	}
}

const char *paths_unsorted_spelling(const struct paths *paths, caption_id caption)
{
	return paths->captions.spellings.keys.items[caption].bytes;
}

size_t paths_shared_start(const struct paths *paths, const struct path *path)
{
	size_t depth = 0;
	while (path > paths->list.items && depth < path->depth && depth < path[-1].depth &&
	       path->captions[depth] == path[-1].captions[depth])
		depth++;
	return depth;
}

static int compare_spellings(const void *left, const void *right, void *context)
{
	const struct interned *spellings = context;
	return strcmp(spellings[*(const caption_id *)left].bytes,
		      spellings[*(const caption_id *)right].bytes);
}

/* Renumbers the captions in order of their spelling, so that paths compare as numbers. */
static void rank_captions(struct paths *paths)
{
	const struct interner *captions = &paths->captions.spellings;
	VEC(caption_id) order = { 0 };
	for (caption_id caption = 0; caption < captions->keys.count; caption++)
		vec_push(&order, caption);
	vec_sort(&order, compare_spellings, captions->keys.items);

	AUTO_FREE uint32_t *ranks = xcalloc(order.count + 1, sizeof(*ranks));
	vec_each(&order, caption) {
		ranks[*caption] = paths->spellings.count;
		vec_push(&paths->spellings, captions->keys.items[*caption].bytes);
	}
	vec_release(&order);
	vec_each(&paths->list, path)
		for (size_t i = 0; i < path->depth; i++)
			path->captions[i] = ranks[path->captions[i]];
}

static int compare_paths(const void *left, const void *right, void *context)
{
	(void)context;
	const struct path *a = left, *b = right;
	const size_t depth = a->depth < b->depth ? a->depth : b->depth;
	for (size_t i = 0; i < depth; i++)
		if (a->captions[i] != b->captions[i])
			return COMPARE(a->captions[i], b->captions[i]);
	return COMPARE(a->depth, b->depth);
}

void paths_sort(struct paths *paths)
{
	stacks_release(&paths->captions.stacks);
	rank_captions(paths);
	vec_sort(&paths->list, compare_paths, NULL);

	size_t kept = 0;
	vec_each(&paths->list, path) {
		struct path *last = kept ? &paths->list.items[kept - 1] : NULL;
		if (!last || compare_paths(last, path, NULL) != 0) {
			paths->list.items[kept++] = *path;
			continue;
		}
		for (enum side side = 0; side < SIDE_COUNT; side++)
			total_add(&last->weight[side], path->weight[side]);
	}
	paths->list.count = kept;
}
