#include "cmd/pd-format/flame/renamed_commands.h"

/* Of each side, the heaviest. Pairing takes time by the square of this. */
#define MOST_CANDIDATES 64
#define MOST_PAIRS_NAMED 3

struct command {
	caption_id caption;
	uint64_t weight[SIDE_COUNT];
	struct pairmap by_leaf; /* weight by caption, for a candidate */
	struct command *partner;
};

struct pairing {
	struct flame *flame;
	VEC(struct command) commands;
	VEC(uint32_t) command_of; /* by caption; plus one */
	VEC(struct command *) candidates[SIDE_COUNT];
};

static caption_id *command_in(const struct pairing *pairing, const struct path *path)
{
	return &path->captions[pairing->flame->hanging ? path->depth - 1 : 0];
}

static struct command *command_of(struct pairing *pairing, const struct path *path)
{
	const caption_id caption = *command_in(pairing, path);
	uint32_t *number = vec_at(&pairing->command_of, caption);
	if (!*number) {
		vec_push(&pairing->commands, (struct command){ .caption = caption });
		*number = pairing->commands.count;
	}
	return &pairing->commands.items[*number - 1];
}

static uint64_t weight_of(const struct command *command)
{
	return command->weight[SIDE_NEW] + command->weight[SIDE_OLD];
}

static int heaviest_first(const void *left, const void *right, void *paths)
{
	const struct command *a = *(struct command *const *)left,
			     *b = *(struct command *const *)right;
	return COMPARE(weight_of(b), weight_of(a))
		       ?: strcmp(paths_unsorted_spelling(paths, a->caption),
				 paths_unsorted_spelling(paths, b->caption));
}

static void find_candidates(struct pairing *pairing)
{
	struct flame *flame = pairing->flame;
	vec_each(&flame->paths->list, path)
		for (enum side side = 0; side < SIDE_COUNT; side++)
			command_of(pairing, path)->weight[side] +=
				weigh(path->weight[side], flame->by_samples);
	vec_each(&pairing->commands, command)
		if (!command->weight[SIDE_NEW] != !command->weight[SIDE_OLD])
			vec_push(&pairing->candidates[command->weight[SIDE_NEW] ? SIDE_NEW
										: SIDE_OLD],
				 command);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		vec_sort(&pairing->candidates[side], heaviest_first, flame->paths);
		if (pairing->candidates[side].count > MOST_CANDIDATES)
			pairing->candidates[side].count = MOST_CANDIDATES;
	}
	vec_each(&flame->paths->list, path) {
		struct command *command = command_of(pairing, path);
		const caption_id leaf = path->captions[flame->hanging ? 0 : path->depth - 1];
		for (enum side side = 0; side < SIDE_COUNT; side++)
			if (weight_of(command) == command->weight[side])
				pairmap_add(&command->by_leaf, leaf, 0,
					    weigh(path->weight[side], flame->by_samples));
	}
}

/* The part of its profile that either command has in the functions in which the other has as much.
 */
static double overlap(const struct flame *flame, const struct command *old,
		      const struct command *new)
{
	double sum = 0;
	for (size_t i = 0; i < old->by_leaf.capacity; i++) {
		const struct pairmap_slot *slot = &old->by_leaf.slots[i];
		const uint64_t now = slot->value ? pairmap_get(&new->by_leaf, slot->a, 0) : 0;
		const double was =
			flame_share(flame, (struct total){ slot->value, slot->value }, SIDE_OLD);
		const double is = flame_share(flame, (struct total){ now, now }, SIDE_NEW);
		sum += was < is ? was : is;
	}
	return sum;
}

static void choose_partner(struct pairing *pairing, struct command *old)
{
	/* If each run has one command, they are the same, even with no function in common. */
	double best = pairing->commands.count == SIDE_COUNT ? -1 : 0;
	vec_each(&pairing->candidates[SIDE_NEW], new) {
		const double score = (*new)->partner ? best : overlap(pairing->flame, old, *new);
		if (score > best) {
			best = score;
			old->partner = *new;
		}
	}
	if (old->partner)
		old->partner->partner = old;
}

static void add_name(struct buffer *out, const struct paths *paths, const struct command *command)
{
	const char *spelling = paths_unsorted_spelling(paths, command->caption);
	buffer_add(out, spelling, strcspn(spelling, "\n"));
}

static void note_pairs(struct pairing *pairing)
{
	AUTO_BUFFER pairs = { 0 };
	size_t count = 0;
	vec_each(&pairing->candidates[SIDE_OLD], old) {
		if (!(*old)->partner || ++count > MOST_PAIRS_NAMED)
			continue;
		buffer_add_text(&pairs, count > 1 ? ", " : "");
		add_name(&pairs, pairing->flame->paths, (*old)->partner);
		buffer_add_text(&pairs, " with ");
		add_name(&pairs, pairing->flame->paths, *old);
	}
	if (count > MOST_PAIRS_NAMED)
		buffer_printf(&pairs, ", and %zu more", count - MOST_PAIRS_NAMED);
	if (count)
		vec_push(&pairing->flame->notes,
			 xasprintf("commands that the base has under other names are compared: %s",
				   buffer_text(&pairs)));
}

void pair_renamed_commands(struct flame *flame)
{
	struct pairing pairing = { .flame = flame };
	find_candidates(&pairing);
	vec_each(&pairing.candidates[SIDE_OLD], old)
		choose_partner(&pairing, *old);
	vec_each(&flame->paths->list, path) {
		const struct command *command = command_of(&pairing, path);
		if (command->partner && command->weight[SIDE_OLD])
			*command_in(&pairing, path) = command->partner->caption;
	}
	note_pairs(&pairing);

	vec_each(&pairing.commands, command)
		pairmap_release(&command->by_leaf);
	vec_release(&pairing.commands);
	vec_release(&pairing.command_of);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		vec_release(&pairing.candidates[side]);
}
