#include "cmd/pd-blockdiff/key_diff.h"

#include <math.h>

#include "cmd/pd-blockdiff/runs.h"
#include "cmd/pd-blockdiff/weights.h"
#include "common/base/event_name.h"
#include "common/profile/query.h"

/* Rows are numbered without their event, because events can be paired only once all are known. */
struct entry {
	row_id row;
	event_id event;
	struct weight weight;
};

struct profile {
	VEC(struct entry) entries;
	struct pairmap entry_index; /* (row, event) to index + 1 */
	VEC(struct weight) events; /* by event_id */
};

struct change {
	row_id row;
	struct weight weights[SIDE_COUNT];
	struct difference shown; /* the value of the method's column */
	struct suspect suspect;
	double rank;
};

struct key_diff {
	struct comparison *comparison;
	struct rows *rows;
	struct profile profiles[SIDE_COUNT];
	VEC(struct change) changes; /* of one pair of events */
};

static void add_sample(void *context, enum side side, const struct sample *sample, bool wanted)
{
	struct key_diff *diff = context;
	struct profile *profile = &diff->profiles[side];
	weight_add(vec_at(&profile->events, sample->event), sample);
	if (!wanted ||
	    !query_frame(diff->comparison->cli->query, diff->comparison->dict, sample->ip))
		return;

	struct sample eventless = *sample;
	eventless.event = 0;
	const row_id row = rows_of_sample(diff->rows, &eventless);
	size_t number = pairmap_get(&profile->entry_index, row, sample->event);
	if (!number) {
		vec_push(&profile->entries, (struct entry){ .row = row, .event = sample->event });
		number = profile->entries.count;
		pairmap_put(&profile->entry_index, row, sample->event, number);
	}
	weight_add(&profile->entries.items[number - 1].weight, sample);
}

static bool end_run(void *context, enum side side, const char *name, struct error *err)
{
	struct profile *profile = &((struct key_diff *)context)->profiles[side];
	(void)name, (void)err;
	vec_each(&profile->entries, entry)
		weight_end_run(&entry->weight, &profile->events.items[entry->event]);
	vec_each(&profile->events, event)
		weight_end_run(event, event);
	return true;
}

static bool has_event(const struct key_diff *diff, enum side side, event_id event)
{
	const struct profile *profile = &diff->profiles[side];
	return event < profile->events.count && profile->events.items[event].period;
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
	for (event_id rival = 0; rival < diff->profiles[other].events.count; rival++) {
		const char *rival_name = dictionary_event_name(diff->comparison->dict, rival);
		if (!has_event(diff, other, rival) || !differ_only_in_modifiers(name, rival_name))
			continue;
		if (found != NO_ID)
			return NO_ID;
		found = rival;
	}
	return found;
}

static event_id partner_of(const struct key_diff *diff, enum side side, event_id event)
{
	const event_id partner = likely_partner(diff, side, event);
	if (partner == NO_ID || likely_partner(diff, side == OLD ? NEW : OLD, partner) != event)
		return NO_ID;
	return partner;
}

static void measure_periods(struct change *change, const struct request *request,
			    const struct weight *const events[SIDE_COUNT])
{
	struct estimate periods[SIDE_COUNT];
	double least[SIDE_COUNT];
	for (enum side side = OLD; side <= NEW; side++) {
		const size_t runs = request->runs[side].count;
		periods[side] = weight_period(&change->weights[side], events[side], runs);
		least[side] = periods[side].mean > 0 ? periods[side].mean
						     : weight_of_one_sample(events[side]) / runs;
	}
	change->suspect.rise = change->shown = difference_of(periods[OLD], request->weights[OLD],
							     periods[NEW], request->weights[NEW]);
	change->suspect.cost = 100 * change->shown.value * request->runs[OLD].count /
			       (events[OLD]->period * request->weights[OLD]);
	change->rank = change->shown.value;
	if (request->method != METHOD_RATIO)
		return;

	/* To first order, a ratio's error is that of (new - ratio * old) / old. */
	const double ratio = periods[NEW].mean / periods[OLD].mean;
	change->shown = difference_of(periods[OLD], ratio / periods[OLD].mean, periods[NEW],
				      1 / periods[OLD].mean);
	change->shown.value = ratio;
	change->rank = least[NEW] / least[OLD];
}

/* A share also rises when something else gets faster, so the gate asks the period too. */
static void measure_shares(struct change *change, const struct request *request,
			   const struct weight *const events[SIDE_COUNT])
{
	measure_periods(change, request, events);
	const struct suspect by_period = change->suspect;
	change->shown = difference_of(
		weight_share(&change->weights[OLD], events[OLD], request->runs[OLD].count), 100,
		weight_share(&change->weights[NEW], events[NEW], request->runs[NEW].count), 100);
	change->suspect = (struct suspect){ .rise = change->shown,
					    .needs_second_rise = true,
					    .second_rise = by_period.rise,
					    .cost = fmin(change->shown.value, by_period.cost) };
	change->rank = request->method == METHOD_DELTA_ABS ? fabs(change->shown.value)
							   : change->shown.value;
}

static void gather_changes(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	const struct profile *old = &diff->profiles[OLD], *new = &diff->profiles[NEW];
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
		    const struct weight *const totals[SIDE_COUNT], const char *event)
{
	struct comparison *comparison = diff->comparison;
	const struct request *request = comparison->request;
	struct table *table = comparison->table;
	const struct weight *old = &change->weights[OLD], *new = &change->weights[NEW];
	const int decimals = request->method == METHOD_RATIO   ? 4
			     : request->method == METHOD_WDIFF ? 0
							       : 2;

	comparison_suspect(comparison, change->suspect);
	table_add_decimal(table, 100.0 * old->period / totals[OLD]->period, 2);
	table_add_decimal(table, 100.0 * new->period / totals[NEW]->period, 2);
	table_add_decimal(table, change->shown.value, decimals);
	table_add_decimal(table, test_margin(&comparison->interval, change->shown), decimals);
	table_add_number(table, old->samples);
	table_add_number(table, new->samples);
	table_add_number(table, old->period);
	table_add_number(table, new->period);
	table_add_text(table, !new->samples ? "only-old" : !old->samples ? "only-new" : "both");
	for (size_t i = 0; i < request->keys.count; i++)
		table_add_text(table, request->keys.keys[i] == KEY_EVENT
					      ? event
					      : rows_text(diff->rows, change->row, i));
	if (!key_list_has(&request->keys, KEY_EVENT))
		table_add_text(table, event);
}

static void note_strangers(struct key_diff *diff, const struct weight *const totals[SIDE_COUNT])
{
	uint64_t alone[SIDE_COUNT] = { 0 };
	vec_each(&diff->changes, change)
		if (!change->weights[OLD].samples || !change->weights[NEW].samples)
			for (enum side side = OLD; side <= NEW; side++)
				alone[side] += change->weights[side].period;
	if (key_list_has(&diff->comparison->request->keys, KEY_DSO) &&
	    alone[OLD] > totals[OLD]->period / 2 && alone[NEW] > totals[NEW]->period / 2)
		comparison_note(
			diff->comparison, "unpaired",
			"most of the weight is in rows that only one side has; if a binary was renamed, use --sort sym");
}

static void note_grown_total(struct comparison *comparison, const char *event,
			     const struct weight *const totals[SIDE_COUNT])
{
	const struct request *request = comparison->request;
	const double old = (double)totals[OLD]->period / request->runs[OLD].count;
	const double new = (double)totals[NEW]->period / request->runs[NEW].count;
	const double growth = 100 * (new / old - 1);
	if (request->gated && growth > request->fail_over)
		comparison_note(
			comparison, "total",
			"the total of %s grew by %.1f%%, which shares do not show; if both sides did the same work, gate with -c ratio",
			event, growth);
}

static void compare_events(struct key_diff *diff, const event_id events[SIDE_COUNT])
{
	struct comparison *comparison = diff->comparison;
	const struct request *request = comparison->request;
	const struct weight *const totals[SIDE_COUNT] = {
		&diff->profiles[OLD].events.items[events[OLD]],
		&diff->profiles[NEW].events.items[events[NEW]],
	};
	const char *name = dictionary_event_name(comparison->dict, events[OLD]);
	if (events[OLD] != events[NEW])
		comparison_note(comparison, "event", "OLD's event %s is compared with NEW's %s",
				name, dictionary_event_name(comparison->dict, events[NEW]));
	comparison_add_totals(comparison, events);

	gather_changes(diff, events);
	note_strangers(diff, totals);
	const bool by_share =
		request->method == METHOD_DELTA || request->method == METHOD_DELTA_ABS;
	if (by_share)
		note_grown_total(comparison, name, totals);
	vec_each(&diff->changes, change)
		(by_share ? measure_shares : measure_periods)(change, request, totals);
	vec_sort(&diff->changes, compare_changes, diff->rows);
	vec_each(&diff->changes, change)
		add_row(diff, change, totals, name);
}

/* Returns the number of the first key's column. */
static size_t add_columns(struct table *table, const struct request *request)
{
	static const char *const methods[] = { [METHOD_DELTA] = "delta",
					       [METHOD_DELTA_ABS] = "delta-abs",
					       [METHOD_RATIO] = "ratio",
					       [METHOD_WDIFF] = "wdiff" };
	const char *value =
		methods[request->method == METHOD_DELTA_ABS ? METHOD_DELTA : request->method];
	const char *const columns[] = { "baseline",   "new",	     value,
					"ci95",	      "old_samples", "new_samples",
					"old_period", "new_period",  "match" };
	table_add_meta(table, "diff", methods[request->method]);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		table_add_column(table, columns[i]);
	for (size_t i = 0; i < request->keys.count; i++)
		table_add_column(table, key_name(request->keys.keys[i]));
	if (!key_list_has(&request->keys, KEY_EVENT))
		table_add_column(table, key_name(KEY_EVENT));
	return ARRAY_SIZE(columns);
}

static void note_lone_events(struct key_diff *diff, enum side side)
{
	for (event_id event = 0; event < diff->profiles[side].events.count; event++)
		if (diff->profiles[side].events.items[event].samples &&
		    (!has_event(diff, side, event) || partner_of(diff, side, event) == NO_ID))
			comparison_note(
				diff->comparison, "event",
				"%s: event %s is left out, since it has no weight on one side",
				side_name(side),
				dictionary_event_name(diff->comparison->dict, event));
}

/* The profile ends at the last event that it has samples of. */
static const char *some_event(const struct key_diff *diff, enum side side)
{
	return dictionary_event_name(diff->comparison->dict, diff->profiles[side].events.count - 1);
}

static bool fill_table(struct key_diff *diff, struct error *err)
{
	struct table *table = diff->comparison->table;
	const size_t first_key = add_columns(table, diff->comparison->request);
	for (event_id event = 0; event < diff->profiles[OLD].events.count; event++) {
		const event_id partner =
			has_event(diff, OLD, event) ? partner_of(diff, OLD, event) : NO_ID;
		if (partner != NO_ID)
			compare_events(diff, (event_id[]){ event, partner });
	}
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
	AUTO(rows) *rows = rows_new(comparison->dict, &comparison->request->keys);
	struct key_diff diff = { .comparison = comparison, .rows = rows };
	const struct run_consumer consumer = { &diff, add_sample, end_run };
	const bool done = runs_read(comparison, &consumer, err) && fill_table(&diff, err);

	for (enum side side = OLD; side <= NEW; side++) {
		vec_release(&diff.profiles[side].entries);
		vec_release(&diff.profiles[side].events);
		pairmap_release(&diff.profiles[side].entry_index);
	}
	vec_release(&diff.changes);
	return done;
}
