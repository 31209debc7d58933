#include "cmd/pd-blockdiff/block_rows.h"

#include <math.h>

/* Cycles are whole numbers, so a handful of batches can agree exactly and claim certainty. */
#define BATCHES_FOR_GATE 5

struct builder {
	const struct comparison *comparison;
	const struct partners *partners;
	block_rows *out;
	double cycles[SIDE_COUNT], old_period;
};

static struct block_row measure_block(const struct builder *builder, const struct block *old,
				      const struct block *new)
{
	struct block_row row = {
		.blocks = { old, new },
		.match = match_of(builder->partners, old ?: new),
		.means = { NAN, NAN },
		.delta = { .value = NAN, .error = NAN },
	};
	struct estimate estimates[SIDE_COUNT];
	for (enum side side = OLD; side <= NEW; side++) {
		if (!row.blocks[side])
			continue;
		const struct cycle_stats *stats = &row.blocks[side]->stats;
		estimates[side] = estimate_cycles(stats);
		row.means[side] = estimates[side].mean;
		row.passes[side] = stats->total.passes;
		row.shares[side] = 100.0 * stats->total.cycles / builder->cycles[side];
	}
	if (old && new) {
		row.delta = difference_of(estimates[OLD], 1, estimates[NEW], 1);
		row.solid = row.match != MATCH_AMBIGUOUS &&
			    fmin(old->stats.batches.count, new->stats.batches.count) >=
				    BATCHES_FOR_GATE;
	}
	row.impact = 100 * row.delta.value * row.passes[OLD] / builder->cycles[OLD];
	row.unjudged = row.solid ? 0 : row.shares[NEW];
	return row;
}

/* Sums over the blocks that a function's comparison rests on, weighted by OLD's passes. */
struct function_sums {
	double passes, cycles[SIDE_COUNT], shares[SIDE_COUNT];
	double error, error_per_freedom;
	bool any_interval;
};

static void add_to_sums(struct function_sums *sums, const struct block_row *block)
{
	const double passes = block->passes[OLD];
	for (enum side side = OLD; side <= NEW; side++) {
		sums->cycles[side] += passes * block->means[side];
		sums->shares[side] += block->shares[side];
	}
	/* A block seen once may owe all of its change to noise. */
	const bool known = !isnan(block->delta.error);
	const double error = passes * (known ? block->delta.error : fabs(block->delta.value));
	sums->passes += passes;
	sums->error += error;
	sums->error_per_freedom += known ? error / block->delta.freedom : error;
	sums->any_interval |= known;
}

static void settle_function(struct block_row *row, const struct function_sums *sums)
{
	for (enum side side = OLD; side <= NEW; side++) {
		row->means[side] = sums->cycles[side] / sums->passes;
		row->unpaired =
			fmax(row->unpaired, 100 * (1 - sums->shares[side] / row->shares[side]));
	}
	row->delta = (struct difference){
		.value = row->means[NEW] - row->means[OLD],
		.error = sums->any_interval ? sums->error / sums->passes : NAN,
		.freedom = sums->error > 0 ? sums->error / sums->error_per_freedom : 1,
	};
	row->unjudged = row->shares[NEW] - (row->solid ? sums->shares[NEW] : 0);
}

static struct block_row measure_function(const struct builder *builder,
					 const struct block_row *blocks, size_t count)
{
	struct block_row row = { 0 };
	struct function_sums sums = { 0 };
	for (const struct block_row *block = blocks; block < blocks + count; block++) {
		for (enum side side = OLD; side <= NEW; side++) {
			row.passes[side] += block->passes[side];
			row.shares[side] += block->shares[side];
		}
		if (block->match == MATCH_ADDRESS || block->match == MATCH_SOURCE) {
			row.match = block->match;
			row.solid |= block->solid;
			add_to_sums(&sums, block);
		}
	}
	settle_function(&row, &sums);
	row.impact = 100 * row.delta.value * sums.passes / builder->cycles[OLD];
	if (row.match)
		return row;

	/* With nothing to compare, each side shows its own mean. */
	for (enum side side = OLD; side <= NEW; side++)
		row.means[side] = row.shares[side] / 100 * builder->cycles[side] / row.passes[side];
	if (row.passes[OLD] && row.passes[NEW])
		row.match = MATCH_AMBIGUOUS;
	return row;
}

static bool is_asked_for(const struct builder *builder, const struct function *function)
{
	return function && profile_shows(builder->comparison->profiles[OLD], function->frame);
}

/* Either may be NULL. */
static void add_function(struct builder *builder, const struct function *old,
			 const struct function *new)
{
	if (!is_asked_for(builder, old) && !is_asked_for(builder, new))
		return;
	block_rows *rows = builder->out;
	const size_t first = rows->count;
	for (size_t i = 0; old && i < old->block_count; i++)
		vec_push(rows, measure_block(builder, &old->blocks[i],
					     partner_of(builder->partners, &old->blocks[i])));
	for (size_t i = 0; new &&i < new->block_count; i++)
		if (!partner_of(builder->partners, &new->blocks[i]))
			vec_push(rows, measure_block(builder, NULL, &new->blocks[i]));

	const struct block_row whole =
		measure_function(builder, rows->items + first, rows->count - first);
	if (builder->comparison->plan->by_function) {
		rows->count = first;
		vec_push(rows, whole);
	}
	for (struct block_row *row = rows->items + first; row < rows->items + rows->count; row++) {
		row->function = new ? new : old;
		row->function_share = fmax(whole.shares[OLD], whole.shares[NEW]);
		row->baseline = !old	     ? 0
				: old->named ? 100.0 * old->period / builder->old_period
					     : whole.shares[OLD];
	}
}

static int compare_functions(const struct block_row *a, const struct block_row *b,
			     const struct dictionary *dict)
{
	const struct function_key *x = &a->function->key, *y = &b->function->key;
	const string_id names[][2] = { { x->dso, y->dso },
				       { x->linkage_name, y->linkage_name },
				       { x->twin, y->twin },
				       { x->build, y->build } };
	int order = COMPARE(b->baseline, a->baseline);
	order = order ? order : COMPARE(b->function_share, a->function_share);
	for (size_t i = 0; !order && i < ARRAY_SIZE(names); i++)
		if (names[i][0] != names[i][1])
			order = strcmp(dictionary_string(dict, names[i][0]),
				       dictionary_string(dict, names[i][1]));
	return order;
}

static double size_of_impact(const struct block_row *row)
{
	return isnan(row->impact) ? fmax(row->shares[OLD], row->shares[NEW]) : fabs(row->impact);
}

static int compare_by_baseline(const void *left, const void *right, void *dict)
{
	const struct block_row *a = left, *b = right;
	const struct block *x = block_row_shown(a), *y = block_row_shown(b);
	int order = compare_functions(a, b, dict);
	order = order ? order : COMPARE(!a->match, !b->match);
	order = order ? order : COMPARE(fabs(b->delta.value), fabs(a->delta.value));
	order = order ? order : COMPARE(size_of_impact(b), size_of_impact(a));
	order = order ? order : COMPARE(b->shares[OLD], a->shares[OLD]);
	if (order || !x)
		return order;
	order = COMPARE(x->start_offset, y->start_offset);
	return order ? order : COMPARE(x->end_offset, y->end_offset);
}

static int compare_by_impact(const void *left, const void *right, void *dict)
{
	const int order = COMPARE(size_of_impact(right), size_of_impact(left));
	return order ? order : compare_by_baseline(left, right, dict);
}

void block_rows_fill(block_rows *rows, const struct comparison *comparison,
		     const struct block_profile profiles[SIDE_COUNT],
		     const event_id events[SIDE_COUNT], const struct partners *partners)
{
	struct builder builder = {
		.comparison = comparison,
		.partners = partners,
		.out = rows,
		.cycles = { block_profile_totals(&profiles[OLD], events[OLD]).cycles,
			    block_profile_totals(&profiles[NEW], events[NEW]).cycles },
		.old_period = fmax(profile_total(comparison->profiles[OLD], events[OLD]).period, 1),
	};
	vec_each(&profiles[OLD].functions, function)
		if (function->block_count)
			add_function(&builder, function, partner_of(partners, function));
	vec_each(&profiles[NEW].functions, function)
		if (function->block_count && !partner_of(partners, function))
			add_function(&builder, NULL, function);
	vec_sort(rows, comparison->plan->order_by_impact ? compare_by_impact : compare_by_baseline,
		 comparison->dict);
}
