#include "cmd/pd-format/samples/paths.h"

/* A path has these labels besides its stack's: the command and the mark of a broken stack. */
#define MOST_ROOTS 2

struct tally {
	stack_id stack;
	string_id comm;
	event_id event;
	enum stop_reason broken;
	struct event_total weight;
};

struct paths *paths_new(const struct paths_options *options)
{
	struct paths *paths = xcalloc(1, sizeof(*paths));
	paths->options = *options;
	paths->stacks = stacks_new(options->spell);
	return paths;
}

void paths_free(struct paths *paths)
{
	if (!paths)
		return;
	for (enum side side = 0; side < SIDE_COUNT; side++)
		free(paths->labels[side]);
	stacks_free(paths->stacks);
	vec_release(&paths->tallies);
	vec_release(&paths->spellings);
	vec_release(&paths->list);
	free(paths);
}

bool paths_read(struct paths *paths, struct source *source, struct error *err)
{
	stacks_use_dictionary(paths->stacks, source->dict);
	paths->tallies.count = 0;
	struct pairmap index = { 0 };
	struct sample sample;
	while (source_next(source, &sample, err)) {
		const bool marked = paths->options.mark_broken && stop_is_broken(sample.stop);
		const struct tally key = {
			.stack = stacks_add(paths->stacks, &sample.stack),
			.comm = sample.comm,
			.event = sample.event,
			.broken = marked ? sample.stop : STOP_NONE,
		};
		const uint64_t a = (uint64_t)key.comm << 32 | key.stack;
		const uint64_t b = (uint64_t)key.event << 8 | key.broken;
		uint64_t number = pairmap_get(&index, a, b);
		if (!number) {
			vec_push(&paths->tallies, key);
			number = paths->tallies.count;
			pairmap_put(&index, a, b, number);
		}
		add_weight(&paths->tallies.items[number - 1].weight,
			   (struct event_total){ sample.count, sample.period });
	}
	pairmap_release(&index);
	stacks_use_dictionary(paths->stacks, NULL);
	return !error_is_set(err);
}

static label_id add_root(struct paths *paths, enum label_kind kind, const char *name)
{
	const struct label label = { .kind = kind, .name = name, .dso = "", .file = "" };
	return stacks_add_label(paths->stacks, &label);
}

/* Writes the tally's labels at `labels`, and returns how many there are. */
static size_t spell_out(struct paths *paths, const struct source *source, const struct tally *tally,
			label_id *labels)
{
	size_t depth = 0, count;
	labels[depth++] = add_root(paths, LABEL_COMMAND, source_comm(source, tally->comm));
	if (tally->broken) {
		AUTO_FREE char *name = xasprintf("[%s]", stop_reason_name(tally->broken));
		labels[depth++] = add_root(paths, LABEL_BROKEN, name);
	}
	const label_id *stack = stacks_labels(paths->stacks, tally->stack, &count);
	memcpy(labels + depth, stack, count * sizeof(*labels));
	depth += count;

	if (paths->options.reverse)
		array_reverse(labels, depth);
	return depth;
}

void paths_take(struct paths *paths, const struct source *source, event_id event, enum side side)
{
	size_t most = 1;
	vec_each(&paths->tallies, tally) {
		size_t count;
		stacks_labels(paths->stacks, tally->stack, &count);
		most += tally->event == event ? count + MOST_ROOTS : 0;
	}
	label_id *labels = paths->labels[side] = xreallocarray(NULL, most, sizeof(*labels));
	vec_each(&paths->tallies, tally) {
		if (tally->event != event)
			continue;
		struct path path = { labels, spell_out(paths, source, tally, labels), { { 0 } } };
		path.weight[side] = tally->weight;
		vec_push(&paths->list, path);
		labels += path.depth;
	}
}

static int compare_spellings(const void *left, const void *right, void *context)
{
	const struct interned *spellings = context;
	return strcmp(spellings[*(const label_id *)left].bytes,
		      spellings[*(const label_id *)right].bytes);
}

/* Renumbers the labels in order of their spelling, so that paths compare as numbers. */
static void rank_labels(struct paths *paths)
{
	const struct interner *labels = &paths->stacks->labels;
	VEC(label_id) order = { 0 };
	for (label_id label = 0; label < labels->keys.count; label++)
		vec_push(&order, label);
	vec_sort(&order, compare_spellings, labels->keys.items);

	AUTO_FREE uint32_t *ranks = xcalloc(order.count + 1, sizeof(*ranks));
	vec_each(&order, label) {
		ranks[*label] = paths->spellings.count;
		vec_push(&paths->spellings, labels->keys.items[*label].bytes);
	}
	vec_release(&order);
	vec_each(&paths->list, path)
		for (size_t i = 0; i < path->depth; i++)
			path->labels[i] = ranks[path->labels[i]];
}

static int compare_paths(const void *left, const void *right, void *context)
{
	(void)context;
	const struct path *a = left, *b = right;
	const size_t depth = a->depth < b->depth ? a->depth : b->depth;
	for (size_t i = 0; i < depth; i++)
		if (a->labels[i] != b->labels[i])
			return COMPARE(a->labels[i], b->labels[i]);
	return COMPARE(a->depth, b->depth);
}

void paths_sort(struct paths *paths)
{
	interner_release(&paths->stacks->runs);
	rank_labels(paths);
	vec_sort(&paths->list, compare_paths, NULL);

	size_t kept = 0;
	vec_each(&paths->list, path) {
		struct path *last = kept ? &paths->list.items[kept - 1] : NULL;
		if (!last || compare_paths(last, path, NULL) != 0) {
			paths->list.items[kept++] = *path;
			continue;
		}
		for (enum side side = 0; side < SIDE_COUNT; side++)
			add_weight(&last->weight[side], path->weight[side]);
	}
	paths->list.count = kept;
}
