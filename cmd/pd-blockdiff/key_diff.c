#include <math.h>

#include "cmd/pd-blockdiff/period_stats.h"
#include "cmd/pd-blockdiff/runs.h"
#include "common/base/event_name.h"
#include "common/profile/rows.h"
#include "common/table/columns.h"
/* Rows are numbered without their event, because events can be paired only once all are known. */
struct entry {
	row_id row;
	event_id event;
	struct period_stats weight;
};

struct side_rows {
	VEC(struct entry) entries;
	struct pairmap entry_index; /* (row, event) to index + 1 */
	VEC(struct period_stats) events; /* by event_id */
};

struct change {
	row_id row;
	struct period_stats weights[SIDE_COUNT];
	struct difference shown; /* the value of the method's column */
	struct gate_row candidate;
	double rank;
};

struct key_diff {
	struct comparison *comparison;
	struct rows *rows;
	struct side_rows sides[SIDE_COUNT];
	VEC(struct change) changes; /* of one pair of events */
};

static void add_sample(void *context, enum side side, const struct sample *sample, bool wanted)
{
	struct key_diff *diff = context;
	struct side_rows *own = &diff->sides[side];
	period_stats_add(vec_at(&own->events, sample->event), sample);
	if (!wanted || !profile_shows(diff->comparison->profiles[side], sample->ip))
		return;

	struct sample eventless = *sample;
	eventless.event = 0;
	const row_id row = rows_at(diff->rows, rows_context(diff->rows, &eventless),
				   rows_place(diff->rows, sample->ip, INNERMOST_LEVEL));
	size_t number = pairmap_get(&own->entry_index, row, sample->event);
	if (!number) {
		vec_push(&own->entries, (struct entry){ .row = row, .event = sample->event });
		number = own->entries.count;
		pairmap_put(&own->entry_index, row, sample->event, number);
	}
	period_stats_add(&own->entries.items[number - 1].weight, sample);
}

static bool end_run(void *context, enum side side, const char *name, struct error *err)
{
	struct side_rows *own = &((struct key_diff *)context)->sides[side];
	(void)name, (void)err;
	vec_each(&own->entries, entry)
		period_stats_end_run(&entry->weight, &own->events.items[entry->event]);
	vec_each(&own->events, event)
		period_stats_end_run(event, event);
	return true;
}

static bool has_event(const struct key_diff *diff, enum side side, event_id event)
{
	const struct side_rows *own = &diff->sides[side];
	return event < own->events.count && own->events.items[event].period;
}

static bool differ_only_in_modifiers(const char *first, const char *second)
{
	const struct event_name a = event_name_parse(first), b = event_name_parse(second);
	return a.bare.size == b.bare.size && !memcmp(first, second, a.bare.size) &&
	       !strcmp(a.repeat, b.repeat);
}

/* The only event on the other side that could stand for `event`, or NO_ID. */
static event_id likely_partner(const struct key_diff *diff, enum side side, event_id event)
{
	const enum side other = side == OLD ? NEW : OLD;
	if (has_event(diff, other, event))
		return event;
	const char *name = dictionary_event_name(diff->comparison->dict, event);
	event_id found = NO_ID;
	for (event_id rival = 0; rival < diff->sides[other].events.count; rival++) {
		const char *rival_name = dictionary_event_name(diff->comparison->dict, rival);
		if (!has_event(diff, other, rival) || !differ_only_in_modifiers(name, rival_name))
			continue;
		if (found != NO_ID)
			return NO_ID;
		found = rival;
	}
	return found;
}

static event_id partner_event(const struct key_diff *diff, enum side side, event_id event)
{
	const event_id partner = likely_partner(diff, side, event);
	if (partner == NO_ID || likely_partner(diff, side == OLD ? NEW : OLD, partner) != event)
		return NO_ID;
	return partner;
}

static void measure_periods(struct change *change, const struct plan *plan,
			    const struct period_stats *const events[SIDE_COUNT])
{
	struct estimate periods[SIDE_COUNT];
	double least[SIDE_COUNT];
	for (enum side side = OLD; side <= NEW; side++) {
		const size_t runs = plan->runs[side].count;
		periods[side] = period_stats_per_run(&change->weights[side], events[side], runs);
		least[side] = periods[side].mean > 0 ? periods[side].mean
						     : period_of_one_sample(events[side]) / runs;
	}
	change->candidate.rise = change->shown =
		difference_of(periods[OLD], plan->weights[OLD], periods[NEW], plan->weights[NEW]);
	change->candidate.cost = 100 * change->shown.value * plan->runs[OLD].count /
				 (events[OLD]->period * plan->weights[OLD]);
	change->rank = change->shown.value;
	if (plan->method != METHOD_RATIO)
		return;

	/* To first order, a ratio's error is that of (new - ratio * old) / old. */
	const double ratio = periods[NEW].mean / periods[OLD].mean;
	change->shown = difference_of(periods[OLD], ratio / periods[OLD].mean, periods[NEW],
				      1 / periods[OLD].mean);
	change->shown.value = ratio;
	change->rank = least[NEW] / least[OLD];
}

/* A share also rises when something else gets faster, so the gate asks the period too. */
static void measure_shares(struct change *change, const struct plan *plan,
			   const struct period_stats *const events[SIDE_COUNT])
{
	measure_periods(change, plan, events);
	const struct gate_row by_period = change->candidate;
	change->shown = difference_of(
		period_stats_share(&change->weights[OLD], events[OLD], plan->runs[OLD].count), 100,
		period_stats_share(&change->weights[NEW], events[NEW], plan->runs[NEW].count), 100);
	change->candidate = (struct gate_row){ .rise = change->shown,
					       .needs_second_rise = true,
					       .second_rise = by_period.rise,
					       .cost = fmin(change->shown.value, by_period.cost) };
	change->rank =
		plan->method == METHOD_DELTA_ABS ? fabs(change->shown.value) : change->shown.value;
}

static void gather_changes(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	const struct side_rows *old = &diff->sides[OLD], *new = &diff->sides[NEW];
	diff->changes.count = 0;
	vec_each(&old->entries, entry) {
		if (entry->event != events[OLD])
			continue;
		struct change change = { .row = entry->row, .weights[OLD] = entry->weight };
		const size_t number = pairmap_get(&new->entry_index, entry->row, events[NEW]);
		if (number)
			change.weights[NEW] = new->entries.items[number - 1].weight;
		vec_push(&diff->changes, change);
	}
	vec_each(&new->entries, entry)
		if (entry->event == events[NEW] &&
		    !pairmap_get(&old->entry_index, entry->row, events[OLD]))
			vec_push(&diff->changes, (struct change){ .row = entry->row,
								  .weights[NEW] = entry->weight });
}

static int compare_changes(const void *left, const void *right, void *rows)
{
	const struct change *a = left, *b = right;
	const int order = COMPARE(b->rank, a->rank);
	return order ? order : rows_compare(rows, a->row, b->row);
}

static void add_row(struct key_diff *diff, const struct change *change,
		    const struct period_stats *const totals[SIDE_COUNT], event_id event)
{
	struct comparison *comparison = diff->comparison;
	const struct plan *plan = comparison->plan;
	struct table *table = comparison->table;
	const struct period_stats *old = &change->weights[OLD], *new = &change->weights[NEW];
	const int decimals = plan->method == METHOD_RATIO   ? 4
			     : plan->method == METHOD_WDIFF ? 0
							    : 2;

	comparison_offer_to_gate(comparison, change->candidate);
	table_add_decimal(table, 100.0 * old->period / totals[OLD]->period, 2);
	table_add_decimal(table, 100.0 * new->period / totals[NEW]->period, 2);
	table_add_decimal(table, change->shown.value, decimals);
	table_add_decimal(table, test_margin(&comparison->interval, change->shown), decimals);
	table_add_number(table, old->samples);
	table_add_number(table, new->samples);
	table_add_number(table, old->period);
	table_add_number(table, new->period);
	table_add_text(table, !new->samples ? "only-old" : !old->samples ? "only-new" : "both");
	rows_add_cells(diff->rows, change->row, event, table);
}

static void note_unpaired_rows(struct key_diff *diff,
			       const struct period_stats *const totals[SIDE_COUNT])
{
	uint64_t alone[SIDE_COUNT] = { 0 };
	vec_each(&diff->changes, change)
		if (!change->weights[OLD].samples || !change->weights[NEW].samples)
			for (enum side side = OLD; side <= NEW; side++)
				alone[side] += change->weights[side].period;
	if (key_list_has(&diff->comparison->plan->keys, "dso") &&
	    alone[OLD] > totals[OLD]->period / 2 && alone[NEW] > totals[NEW]->period / 2)
		table_note(
			diff->comparison->table, "unpaired", true,
			"most of the weight is in rows that only one side has; if a binary was renamed, use --sort sym");
}

static void note_grown_total(struct comparison *comparison, const char *event,
			     const struct period_stats *const totals[SIDE_COUNT])
{
	const struct plan *plan = comparison->plan;
	const double old = (double)totals[OLD]->period / plan->runs[OLD].count;
	const double new = (double)totals[NEW]->period / plan->runs[NEW].count;
	const double growth = 100 * (new / old - 1);
	if (plan->gated && growth > plan->fail_over)
		table_note(
			comparison->table, "total", true,
			"the total of %s grew by %.1f%%, which shares do not show; if both sides did the same work, gate with -c ratio",
			event, growth);
}

static void compare_events(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	struct comparison *comparison = diff->comparison;
	const struct plan *plan = comparison->plan;
	const struct period_stats *const totals[SIDE_COUNT] = {
		&diff->sides[OLD].events.items[events[OLD]],
		&diff->sides[NEW].events.items[events[NEW]],
	};
	const char *name = dictionary_event_name(comparison->dict, events[OLD]);
	if (events[OLD] != events[NEW])
		table_note(comparison->table, "event", true,
			   "OLD's event %s is compared with NEW's %s", name,
			   dictionary_event_name(comparison->dict, events[NEW]));
	comparison_add_totals(comparison, events);

	gather_changes(diff, events);
	note_unpaired_rows(diff, totals);
	const bool by_share = plan->method == METHOD_DELTA || plan->method == METHOD_DELTA_ABS;
	if (by_share)
		note_grown_total(comparison, name, totals);
	vec_each(&diff->changes, change)
		(by_share ? measure_shares : measure_periods)(change, plan, totals);
	vec_sort(&diff->changes, compare_changes, diff->rows);
	vec_each(&diff->changes, change)
		add_row(diff, change, totals, events[OLD]);
}

static void add_measure_columns(struct table *table, enum method method)
{
	static const char *const names[] = { [METHOD_DELTA] = "delta",
					     [METHOD_DELTA_ABS] = "delta-abs",
					     [METHOD_RATIO] = "ratio",
					     [METHOD_WDIFF] = "wdiff" };
	const bool by_share = method == METHOD_DELTA || method == METHOD_DELTA_ABS;
	const char *unit = by_share ? "%" : method == METHOD_WDIFF ? UNIT_OF_EVENT : NULL;
	table_add_meta(table, "diff", names[method]);
	table_add_standard_columns(table, "baseline new");
	table_add_column(table, by_share ? "delta" : names[method],
			 method == METHOD_RATIO ? COLUMN_AMOUNT : COLUMN_CHANGE, unit);
	table_add_column(table, "ci95", COLUMN_MARGIN, unit);
	table_add_standard_columns(table, "old_samples new_samples old_period new_period match");
}

static void note_lone_events(struct key_diff *diff, enum side side)
{
	for (event_id event = 0; event < diff->sides[side].events.count; event++)
		if (diff->sides[side].events.items[event].samples &&
		    (!has_event(diff, side, event) || partner_event(diff, side, event) == NO_ID))
			table_note(diff->comparison->table, "event", true,
				   "%s: event %s is left out, since it has no weight on one side",
				   side_name(side),
				   dictionary_event_name(diff->comparison->dict, event));
}

/* A side ends at the last event that it has samples of. */
static const char *some_event(const struct key_diff *diff, enum side side)
{
	return dictionary_event_name(diff->comparison->dict, diff->sides[side].events.count - 1);
}

static bool fill_table(struct key_diff *diff, struct error *err)
{
	struct table *table = diff->comparison->table;
	add_measure_columns(table, diff->comparison->plan->method);
	const size_t first_key = table->columns.count;
	rows_add_columns(diff->rows, table);
	for (event_id event = 0; event < diff->sides[OLD].events.count; event++) {
		const event_id partner =
			has_event(diff, OLD, event) ? partner_event(diff, OLD, event) : NO_ID;
		if (partner != NO_ID)
			compare_events(diff, (event_id[]){ event, partner });
	}
	if (!table->totals.count && diff->comparison->plan->reading.weight.kind == WEIGHT_LABEL)
		return fail(err, "no event has any %s on both sides",
			    diff->comparison->plan->reading.weight.label.name);
	if (!table->totals.count)
		return fail(
			err,
			"no event has weight on both sides: OLD has %s and NEW has %s; record both with the same -e",
			some_event(diff, OLD), some_event(diff, NEW));
	comparison_explain_if_empty(diff->comparison);
	note_lone_events(diff, OLD);
	note_lone_events(diff, NEW);
	comparison_judge(diff->comparison, first_key, table->columns.count - first_key);
	return true;
}

bool key_diff(struct comparison *comparison, struct error *err)
{
	AUTO(rows) *rows = rows_new(comparison->dict, &comparison->plan->keys);
	struct key_diff diff = { .comparison = comparison, .rows = rows };
	const struct run_consumer consumer = { &diff, add_sample, end_run };
	const bool done = runs_read(comparison, &consumer, err) && fill_table(&diff, err);

	for (enum side side = OLD; side <= NEW; side++) {
		vec_release(&diff.sides[side].entries);
		vec_release(&diff.sides[side].events);
		pairmap_release(&diff.sides[side].entry_index);
	}
	vec_release(&diff.changes);
	return done;
}
