#include "cmd/pd-aggregate/pruner.h"

#define FEWEST_STEPS_TO_PRUNE ((size_t)1 << 20)
/* With more, the stretches have too little in common. */
#define MOST_STUMPS ((size_t)1 << 18)

static bool is_worth_pruning(const struct call_paths *paths)
{
	/* Other trees show light nodes, or need each path for its branches or its end. */
	const struct plan *plan = paths->steps.plan;
	if (plan->graph.style != GRAPH_TREE || !plan->children || plan->history)
		return false;
	size_t steps = 0;
	for (size_t i = 0; i < paths->count; i++)
		steps += paths->set.all.items[i].length - paths->shared[i];
	return steps >= FEWEST_STEPS_TO_PRUNE;
}

struct pruner *pruner_new(const struct call_paths *paths)
{
	const struct pruner pruner = { .paths = paths, .is_idle = !is_worth_pruning(paths) };
	return xmemdup(&pruner, sizeof(pruner));
}

static void give_up(struct pruner *pruner)
{
	vec_release(&pruner->stumps);
	hash_index_release(&pruner->index);
	pruner->is_idle = true;
}

void pruner_free(struct pruner *pruner)
{
	if (pruner)
		give_up(pruner);
	free(pruner);
}

static inline struct stretch take_piece(const struct call_paths *paths, struct stretch *stretch)
{
	const uint32_t *shared = paths->shared + stretch->first_path;
	struct stretch piece = { stretch->first_path, 1, stretch->start };
	while (piece.path_count < stretch->path_count &&
	       shared[piece.path_count] >= piece.start + STUMP_LENGTH)
		piece.path_count++;
	stretch->first_path += piece.path_count;
	stretch->path_count -= piece.path_count;
	return piece;
}

/* Fills in the stump of one piece alone, and returns its hash. */
static inline uint32_t describe(const struct call_paths *paths, row_id row, struct stretch piece,
				struct stump *stump)
{
	const struct call_path *path = &paths->set.all.items[piece.first_path];
	const uint32_t start = path->start + piece.start, left = path->length - piece.start;
	uint32_t captions[STUMP_LENGTH] = { 0 };
#pragma GCC unroll 3
	for (uint32_t i = 0; i < STUMP_LENGTH; i++) {
		if (i == left)
			break;
		const step_id step = packed_list_get(&paths->set.steps, start + i);
		captions[i] = paths->steps.all.items[step].caption + 1;
	}
	*stump = (struct stump){ { row, { captions[0], captions[1], captions[2] } },
				 call_paths_cost(paths, piece),
				 start,
				 1 };
	return hash_pair((uint64_t)row << 32 | captions[0],
			 (uint64_t)captions[1] << 32 | captions[2]);
}

static inline bool has_key(const void *context, uint32_t number, const void *key)
{
	const struct pruner *pruner = context;
	return !memcmp(&pruner->stumps.items[number].key, key, sizeof(struct stump_key));
}

static void add_pieces(struct pruner *pruner, const struct stump *pieces, const uint32_t *hashes,
		       size_t count)
{
	for (size_t i = 0; i < count && pruner->stumps.count; i++)
		__builtin_prefetch(
			&pruner->stumps.items[hash_index_guess(&pruner->index, hashes[i])]);
	for (size_t i = 0; i < count; i++) {
		const uint32_t number =
			hash_index_add(&pruner->index, hashes[i], has_key, pruner, &pieces[i].key);
		if (unlikely(number == pruner->stumps.count)) {
			vec_push(&pruner->stumps, pieces[i]);
			continue;
		}
		total_add(&pruner->stumps.items[number].cost, pieces[i].cost);
		pruner->stumps.items[number].stretch_count++;
	}
}

void pruner_add(struct pruner *pruner, const struct row_stretch *found, size_t count)
{
	if (pruner->is_idle)
		return;
	const struct call_paths *paths = pruner->paths;
	struct stump pieces[PREFETCH_COUNT];
	uint32_t hashes[PREFETCH_COUNT];
	size_t waiting = 0;
	for (size_t i = 0; i < count; i++) {
		for (struct stretch rest = found[i].stretch; rest.path_count;) {
			const struct stretch piece = take_piece(paths, &rest);
			hashes[waiting] = describe(paths, found[i].row, piece, &pieces[waiting]);
			hash_index_expect(&pruner->index, hashes[waiting]);
			if (++waiting < PREFETCH_COUNT)
				continue;
			add_pieces(pruner, pieces, hashes, waiting);
			waiting = 0;
		}
	}
	add_pieces(pruner, pieces, hashes, waiting);
	if (pruner->stumps.count > MOST_STUMPS)
		give_up(pruner);
}

const struct stump *pruner_take(const struct pruner *pruner, row_id row, struct stretch *stretch,
				struct stretch *taken)
{
	*taken = take_piece(pruner->paths, stretch);
	struct stump piece;
	const uint32_t hash = describe(pruner->paths, row, *taken, &piece);
	const uint64_t *slot = hash_index_probe(&pruner->index, hash, has_key, pruner, &piece.key);
	return &pruner->stumps.items[(uint32_t)*slot - 1];
}

uint32_t stump_length(const struct stump *stump)
{
	uint32_t length = STUMP_LENGTH;
	while (!stump->key.captions[length - 1])
		length--;
	return length;
}
