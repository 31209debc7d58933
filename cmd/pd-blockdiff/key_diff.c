#include <math.h>

#include "cmd/pd-blockdiff/children.h"
#include "cmd/pd-blockdiff/runs.h"
#include "common/base/event_name.h"
#include "common/profile/rows.h"
#include "common/table/columns.h"

/* In percentage points. A smaller difference in the stacks that lack their callers is not told. */
#define NOTABLE_LOSS_OF_CALLERS 1

/* Rows are numbered without their event, because events can be paired only once all are known. */
struct entry {
	row_id row;
	event_id event;
	struct period_stats weight;
	uint64_t self_period;
};

struct side_rows {
	VEC(struct entry) entries;
	struct pairmap entry_index; /* (row, event) to index + 1 */
	VEC(struct period_stats) events; /* by event_id */
	/* With --children. */
	struct children *children;
	VEC(struct period_stats) rootless; /* by event_id: the samples whose stacks end early */
};

struct change {
	row_id row;
	struct period_stats weights[SIDE_COUNT];
	uint64_t self_periods[SIDE_COUNT];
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

static struct entry *entry_of(struct side_rows *own, row_id row, event_id event)
{
	size_t number = pairmap_get(&own->entry_index, row, event);
	if (!number) {
		vec_push(&own->entries, (struct entry){ .row = row, .event = event });
		number = own->entries.count;
		pairmap_put(&own->entry_index, row, event, number);
	}
	return &own->entries.items[number - 1];
}

static bool lacks_root(const struct sample *sample)
{
	return stop_is_broken(sample->stop) ||
	       (sample->stop == STOP_NONE && sample->stack.depth == 1);
}

static void add_sample(void *context, enum side side, const struct sample *sample, bool wanted)
{
	struct key_diff *diff = context;
	struct side_rows *own = &diff->sides[side];
	period_stats_add(vec_at(&own->events, sample->event), sample);
	if (own->children && lacks_root(sample))
		period_stats_add(vec_at(&own->rootless, sample->event), sample);
	if (!wanted ||
	    !(own->children || profile_shows(diff->comparison->profiles[side], sample->ip)))
		return;

	struct sample eventless = *sample;
	eventless.event = 0;
	const context_id row_context = rows_context(diff->rows, &eventless);
	if (own->children) {
		children_add(own->children, sample, row_context);
		return;
	}
	const place_id place = rows_place(diff->rows, sample->ip, INNERMOST_LEVEL);
	struct entry *entry = entry_of(own, rows_at(diff->rows, row_context, place), sample->event);
	period_stats_add(&entry->weight, sample);
	entry->self_period += sample->period;
}

static void charge_entry(void *own, row_id row, event_id event, const struct period_stats *weight,
			 bool is_self)
{
	struct entry *entry = entry_of(own, row, event);
	period_stats_merge(&entry->weight, weight);
	entry->self_period += is_self ? weight->period : 0;
}

static bool end_run(void *context, enum side side, const char *name, struct error *err)
{
	struct side_rows *own = &((struct key_diff *)context)->sides[side];
	(void)name, (void)err;
	if (own->children)
		children_charge(own->children, charge_entry, own);
	for (event_id event = 0; event < own->events.count; event++)
		period_stats_end_run(vec_at(&own->rootless, event), &own->events.items[event]);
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

static void take_entry(struct change *change, enum side side, const struct entry *entry)
{
	change->row = entry->row;
	change->weights[side] = entry->weight;
	change->self_periods[side] = entry->self_period;
}

static void gather_changes(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	const struct side_rows *old = &diff->sides[OLD], *new = &diff->sides[NEW];
	diff->changes.count = 0;
	vec_each(&old->entries, entry) {
		if (entry->event != events[OLD])
			continue;
		struct change change = { 0 };
		take_entry(&change, OLD, entry);
		const size_t number = pairmap_get(&new->entry_index, entry->row, events[NEW]);
		if (number)
			take_entry(&change, NEW, &new->entries.items[number - 1]);
		vec_push(&diff->changes, change);
	}
	vec_each(&new->entries, entry)
		if (entry->event == events[NEW] &&
		    !pairmap_get(&old->entry_index, entry->row, events[OLD]))
			take_entry(vec_at(&diff->changes, diff->changes.count), NEW, entry);
}

static int compare_changes(const void *left, const void *right, void *rows)
{
	const struct change *a = left, *b = right;
	const int order = COMPARE(b->rank, a->rank);
	return order ? order : rows_compare(rows, a->row, b->row, MOST_KEYS);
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
	rows_add_cells(diff->rows, change->row, event, MOST_KEYS, table);
	for (enum side side = OLD; plan->children && side <= NEW; side++)
		table_add_decimal(table, 100.0 * change->self_periods[side] / totals[side]->period,
				  2);
}

static void note_unpaired_rows(struct key_diff *diff,
			       const struct period_stats *const totals[SIDE_COUNT])
{
	uint64_t alone[SIDE_COUNT] = { 0 };
	vec_each(&diff->changes, change)
		if (!change->weights[OLD].samples || !change->weights[NEW].samples)
			for (enum side side = OLD; side <= NEW; side++)
				alone[side] += change->self_periods[side];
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

/* A caller is charged only for the stacks that reach it, so it seems to grow when more of them do.
 */
static void note_missing_callers(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	struct comparison *comparison = diff->comparison;
	struct estimate shares[SIDE_COUNT];
	for (enum side side = OLD; side <= NEW; side++)
		shares[side] = period_stats_share(&diff->sides[side].rootless.items[events[side]],
						  &diff->sides[side].events.items[events[side]],
						  comparison->plan->runs[side].count);
	const struct difference change = difference_of(shares[OLD], 100, shares[NEW], 100);
	const char *event = dictionary_event_name(comparison->dict, events[OLD]);
	if (shares[OLD].mean == 1 && shares[NEW].mean == 1)
		table_note(
			comparison->table, "callers", true,
			"no stack of %s reaches its root, so --children misses callers; record with -g or --call-graph dwarf, and put pd-unwind after pd-decode",
			event);
	else if (fabs(change.value) >
		 fmax(test_margin(&comparison->interval, change), NOTABLE_LOSS_OF_CALLERS))
		table_note(
			comparison->table, "callers", true,
			"%.1f%% of %s lacks its outer callers in OLD and %.1f%% in NEW, so a caller may differ by that alone; record and unwind both in the same way",
			100 * shares[OLD].mean, event, 100 * shares[NEW].mean);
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
	if (plan->children)
		note_missing_callers(diff, events);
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
	const size_t key_count = table->columns.count - first_key;
	if (diff->comparison->plan->children) {
		table_add_column(table, "old_self", COLUMN_SHARE, "%");
		table_add_column(table, "new_self", COLUMN_SHARE, "%");
	}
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
	comparison_judge(diff->comparison, first_key, key_count);
	return true;
}

bool key_diff(struct comparison *comparison, struct error *err)
{
	AUTO(rows) *rows = rows_new(comparison->dict, &comparison->plan->keys);
	struct key_diff diff = { .comparison = comparison, .rows = rows };
	for (enum side side = OLD; comparison->plan->children && side <= NEW; side++)
		diff.sides[side].children = children_new(comparison->profiles[side], rows);
	const struct run_consumer consumer = { &diff, add_sample, end_run };
	const bool done = runs_read(comparison, &consumer, err) && fill_table(&diff, err);

	for (enum side side = OLD; side <= NEW; side++) {
		vec_release(&diff.sides[side].entries);
		vec_release(&diff.sides[side].events);
		vec_release(&diff.sides[side].rootless);
		children_free(diff.sides[side].children);
		pairmap_release(&diff.sides[side].entry_index);
	}
	vec_release(&diff.changes);
	return done;
}
