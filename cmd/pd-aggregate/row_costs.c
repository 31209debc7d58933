#include "cmd/pd-aggregate/row_costs.h"

struct charging {
	row_costs *costs;
	const struct call_paths *paths;
	struct pruner *pruner;
};

static void charge(void *context, const struct row_stretch *found, size_t count)
{
	const struct charging *charging = context;
	for (size_t i = 0; i < count; i++) {
		const struct total weight = call_paths_cost(charging->paths, found[i].stretch);
		struct row_cost *cost = vec_at(charging->costs, found[i].row);
		cost->present = true;
		cost->children_period += weight.period;
		cost->stretch_count++;
		if (found[i].is_self)
			total_add(&cost->self, weight);
	}
	pruner_add(charging->pruner, found, count);
}

void row_costs_charge(row_costs *costs, const struct call_paths *paths, struct pruner *pruner)
{
	sweep_paths(paths, NULL, charge, &(struct charging){ costs, paths, pruner });
}
