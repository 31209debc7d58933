/* A place is open for as long as the steps that lead to it stay the same, and all the paths of that
 * time are one stretch of it. */
#include "cmd/pd-aggregate/sweep.h"

#define MOST_FOUND 256

struct open_place {
	place_id place;
	uint32_t step; /* its first in the path */
	uint32_t since_path;
};

struct place_state {
	uint32_t rank; /* in `open`, from 1; 0 if it is not open */
	context_id context; /* plus one; the last in which it had a stretch */
	row_id row; /* in that context */
	uint32_t last_path; /* plus one; the last that it was found in */
};

struct sweep {
	const struct call_paths *paths;
	stretch_visitor *visit;
	void *visit_context;
	bool *step_is_wanted;
	struct place_state *places;
	struct open_place *open; /* in the order of their steps */
	uint32_t open_count;
	context_id context; /* of the open places */
	VEC(uint32_t) wanted_steps; /* of one path */
	size_t found_count;
	struct row_stretch found[MOST_FOUND];
};

static inline void give(struct sweep *sweep, place_id place, struct stretch stretch, bool is_self)
{
	struct place_state *state = &sweep->places[place];
	if (unlikely(state->context != sweep->context + 1)) {
		state->context = sweep->context + 1;
		state->row = rows_at(sweep->paths->steps.rows, sweep->context, place);
	}
	sweep->found[sweep->found_count++] = (struct row_stretch){ state->row, stretch, is_self };
	if (likely(sweep->found_count < MOST_FOUND))
		return;
	sweep->visit(sweep->visit_context, sweep->found, MOST_FOUND);
	sweep->found_count = 0;
}

static inline void give_up_to(struct sweep *sweep, const struct open_place *open, uint32_t path)
{
	if (path > open->since_path)
		give(sweep, open->place,
		     (struct stretch){ open->since_path, path - open->since_path, open->step },
		     false);
}

static void close_places(struct sweep *sweep, uint32_t from_step, uint32_t path)
{
	uint32_t count = sweep->open_count;
	while (count && sweep->open[count - 1].step >= from_step) {
		const struct open_place *last = &sweep->open[--count];
		give_up_to(sweep, last, path);
		sweep->places[last->place].rank = 0;
	}
	sweep->open_count = count;
}

static void open_places(struct sweep *sweep, uint32_t id)
{
	const struct call_paths *paths = sweep->paths;
	const struct packed_list steps = paths->set.steps;
	const struct call_path path = paths->set.all.items[id];
	/* Without a branch, since nothing predicts which steps are wanted. */
	vec_reserve(&sweep->wanted_steps, path.length);
	uint32_t *wanted = sweep->wanted_steps.items;
	size_t wanted_count = 0;
	for (uint32_t step = paths->shared[id]; step < path.length; step++) {
		wanted[wanted_count] = step;
		wanted_count += sweep->step_is_wanted[packed_list_get(&steps, path.start + step)];
	}
	/* A place in the steps that the next path lacks would be closed at once. */
	const uint32_t lasting = id + 1 < paths->count ? paths->shared[id + 1] : 0;
	const struct step *all_steps = paths->steps.all.items;
	for (size_t i = 0; i < wanted_count; i++) {
		const place_id place =
			all_steps[packed_list_get(&steps, path.start + wanted[i])].place;
		struct place_state *state = &sweep->places[place];
		if (state->rank || state->last_path == id + 1)
			continue;
		state->last_path = id + 1;
		if (wanted[i] < lasting) {
			sweep->open[sweep->open_count++] =
				(struct open_place){ place, wanted[i], id };
			state->rank = sweep->open_count;
		} else if (place != path.own_place) {
			give(sweep, place, (struct stretch){ id, 1, wanted[i] }, false);
		}
	}
}

static void give_self(struct sweep *sweep, uint32_t id, place_id place)
{
	give(sweep, place, (struct stretch){ id, 1, 0 }, true);
	/* The row has this path now, so the stretch that is open for it must skip the path. */
	const uint32_t rank = sweep->places[place].rank;
	if (rank) {
		struct open_place *open = &sweep->open[rank - 1];
		give_up_to(sweep, open, id);
		open->since_path = id + 1;
	}
}

/* Inline, since the compiler drops a call that has no other effect. */
static inline __attribute__((always_inline)) void prefetch_steps(const struct call_paths *paths,
								 size_t first)
{
	for (size_t id = first; id < first + PREFETCH_COUNT && id < paths->count; id++) {
		const struct call_path *path = &paths->set.all.items[id];
		const struct packed_list *steps = &paths->set.steps;
		__builtin_prefetch(packed_list_address(steps, path->start + paths->shared[id]));
		__builtin_prefetch(packed_list_address(steps, path->start + path->length));
	}
}

static bool is_wanted(const bool *wanted, place_id place)
{
	return place != NO_PLACE && (!wanted || wanted[place]);
}

void sweep_paths(const struct call_paths *paths, const bool *wanted, stretch_visitor *visit,
		 void *context)
{
	struct sweep sweep = { .paths = paths, .visit = visit, .visit_context = context };
	const size_t place_count = rows_place_count(paths->steps.rows);
	sweep.places = xcalloc(place_count, sizeof(*sweep.places));
	sweep.open = xreallocarray(NULL, place_count, sizeof(*sweep.open));
	sweep.step_is_wanted = xcalloc(paths->steps.all.count, sizeof(bool));
	for (step_id step = 0; step < paths->steps.all.count; step++)
		sweep.step_is_wanted[step] = is_wanted(wanted, paths->steps.all.items[step].place);

	const struct call_path *all = paths->set.all.items;
	const size_t count = paths->count;
	const bool children = paths->steps.plan->children;
	for (uint32_t id = 0; id < count; id++) {
		if (children && id % PREFETCH_COUNT == 0)
			prefetch_steps(paths, id + PREFETCH_COUNT);
		close_places(&sweep, paths->shared[id], id);
		sweep.context = all[id].context;
		if (children)
			open_places(&sweep, id);
		if (is_wanted(wanted, all[id].own_place))
			give_self(&sweep, id, all[id].own_place);
	}
	close_places(&sweep, 0, count);
	visit(context, sweep.found, sweep.found_count);
	free(sweep.places);
	free(sweep.open);
	free(sweep.step_is_wanted);
	vec_release(&sweep.wanted_steps);
}
