/* A sweep over the paths in order. A place is open for as long as the steps that lead to it stay
 * the same, and all the paths of that time are charged to it as one stretch. */
#include "cmd/pd-aggregate/row_costs.h"

struct open_place {
	place_id place;
	uint32_t step; /* its first in the path */
	uint32_t since_path;
};

struct sweep {
	row_costs *costs;
	const struct call_paths *paths;
	VEC(struct open_place) open; /* in the order of their steps */
	VEC(uint32_t) rank_of_place; /* in `open`, from 1; 0 if it is not open */
};

static struct row_cost *charge(struct sweep *sweep, place_id place, struct stretch stretch)
{
	const struct call_paths *paths = sweep->paths;
	const context_id context = paths->all.items[stretch.first_path].context;
	struct row_cost *row = vec_at(sweep->costs, rows_at(paths->steps.rows, context, place));
	row->present = true;
	row->children_period += call_paths_cost(paths, stretch).period;
	if (paths->steps.plan->graph.style != GRAPH_NONE)
		vec_push(&row->stretches, stretch);
	return row;
}

static void charge_up_to(struct sweep *sweep, const struct open_place *open, uint32_t path)
{
	if (path > open->since_path)
		charge(sweep, open->place,
		       (struct stretch){ open->since_path, path - open->since_path, open->step });
}

static void close_places(struct sweep *sweep, uint32_t from_step, uint32_t path)
{
	while (sweep->open.count && sweep->open.items[sweep->open.count - 1].step >= from_step) {
		const struct open_place *last = &sweep->open.items[--sweep->open.count];
		charge_up_to(sweep, last, path);
		sweep->rank_of_place.items[last->place] = 0;
	}
}

static void open_places(struct sweep *sweep, uint32_t id)
{
	const struct call_path *path = &sweep->paths->all.items[id];
	close_places(sweep, path->shared, id);
	for (uint32_t step = path->shared; step < path->length; step++) {
		const place_id place = sweep->paths->steps.all.items[path->steps[step]].place;
		if (place == NO_PLACE || *vec_at(&sweep->rank_of_place, place))
			continue;
		vec_push(&sweep->open, (struct open_place){ place, step, id });
		sweep->rank_of_place.items[place] = sweep->open.count;
	}
}

static void charge_self(struct sweep *sweep, uint32_t id)
{
	const struct call_path *path = &sweep->paths->all.items[id];
	total_add(&charge(sweep, path->own_place, (struct stretch){ id, 1, 0 })->self, path->cost);
	/* The row has this path now, so the stretch that is open for it must skip the path. */
	const uint32_t rank = *vec_at(&sweep->rank_of_place, path->own_place);
	if (rank) {
		struct open_place *open = vec_at(&sweep->open, rank - 1);
		charge_up_to(sweep, open, id);
		open->since_path = id + 1;
	}
}

void row_costs_charge(row_costs *costs, const struct call_paths *paths)
{
	struct sweep sweep = { .costs = costs, .paths = paths };
	for (uint32_t id = 0; id < paths->all.count; id++) {
		if (paths->steps.plan->children)
			open_places(&sweep, id);
		if (paths->all.items[id].own_place != NO_PLACE)
			charge_self(&sweep, id);
	}
	close_places(&sweep, 0, paths->all.count);
	vec_release(&sweep.open);
	vec_release(&sweep.rank_of_place);
}
