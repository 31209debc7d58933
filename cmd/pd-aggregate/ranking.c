#include "cmd/pd-aggregate/ranking.h"

#include "common/base/event_name.h"
#include "common/profile/profile.h"

#define MOST_EVENTS_BESIDE 63

struct ranker {
	struct ranking *ranking;
	const struct plan *plan;
	struct rows *rows;
	struct dictionary *dict;
	const struct total *totals;
};

void ranking_release(struct ranking *ranking)
{
	vec_release(&ranking->rows);
	vec_release(&ranking->other_events);
	vec_release(&ranking->beside);
}

static struct row_weight *beside(const struct ranker *ranker, const struct ranked_row *row,
				 size_t other)
{
	return &ranker->ranking->beside.items[row->beside + other];
}

static int by_keys_alone(const void *left, const void *right, void *context)
{
	const struct ranker *ranker = context;
	const struct ranked_row *a = left, *b = right;
	return rows_compare(ranker->rows, a->row, b->row, ranker->plan->keys.count);
}

static int by_key(const void *left, const void *right, void *context)
{
	const struct ranker *ranker = context;
	const struct ranked_row *a = left, *b = right;
	return a->event != b->event ? compare_events_by_name(&a->event, &b->event, ranker->dict)
				    : by_keys_alone(a, b, context);
}

static int heavier_first(const struct row_weight *a, const struct row_weight *b)
{
	return COMPARE(b->first, a->first) ?: COMPARE(b->self.period, a->self.period);
}

static int by_rank(const void *left, const void *right, void *context)
{
	const struct ranker *ranker = context;
	const struct ranked_row *a = left, *b = right;
	int order = a->event == b->event ? heavier_first(&a->weight, &b->weight) : 0;
	for (size_t i = 0; !order && i < ranker->ranking->other_events.count; i++)
		order = heavier_first(beside(ranker, a, i), beside(ranker, b, i));
	return order ?: by_key(a, b, context);
}

static bool reaches_limit(const struct ranker *ranker, const struct ranked_row *row)
{
	const double limit = ranker->plan->percent_limit;
	bool reaches = percent(row->weight.first, ranker->totals[row->event].period) >= limit;
	for (size_t i = 0; !reaches && i < ranker->ranking->other_events.count; i++) {
		const event_id event = ranker->ranking->other_events.items[i];
		reaches = percent(beside(ranker, row, i)->first, ranker->totals[event].period) >=
			  limit;
	}
	return reaches;
}

static void rank(struct ranker *ranker, ranked_rows *list)
{
	const struct plan *plan = ranker->plan;
	vec_sort(list, by_rank, ranker);
	size_t kept = 0, place = 0;
	event_id event = 0;
	vec_each(list, row) {
		place = row->event == event ? place : 0;
		event = row->event;
		if (reaches_limit(ranker, row) && (!plan->top || place++ < plan->top))
			list->items[kept++] = *row;
	}
	list->count = kept;
	if (plan->in_key_order)
		vec_sort(list, by_key, ranker);
}

/* A row of no weight, with the keys of `model`. */
static struct ranked_row empty_row(struct ranker *ranker, const struct ranked_row *model)
{
	struct ranking *ranking = ranker->ranking;
	const struct ranked_row row = { .row = model->row,
					.event = model->event,
					.only_lends_keys = true,
					.beside = ranking->beside.count };
	for (size_t i = 0; i < ranking->other_events.count; i++)
		vec_push(&ranking->beside, (struct row_weight){ 0 });
	return row;
}

static void add_weight(struct row_weight *sum, const struct row_weight *more)
{
	sum->first += more->first;
	total_add(&sum->self, more->self);
}

/* Adds to the ranking a row for each value of key number `level` - 1 among the parts, which are in
 * key order and agree in the keys before it. Each is followed by its own parts. */
static void nest(struct ranker *ranker, const struct ranked_row *parts, size_t count,
		 uint32_t level)
{
	ranked_rows sums = { 0 };
	const bool is_last = level == ranker->plan->keys.count;
	for (size_t i = 0; i < count; i++) {
		const struct ranked_row *part = &parts[i];
		if (!i || part->event != part[-1].event ||
		    rows_compare(ranker->rows, part->row, part[-1].row, level)) {
			vec_push(&sums, empty_row(ranker, part));
			sums.items[sums.count - 1].first_part = i;
		}
		struct ranked_row *sum = &sums.items[sums.count - 1];
		sum->level = level;
		sum->only_lends_keys = !is_last || part->only_lends_keys;
		sum->part_count++;
		add_weight(&sum->weight, &part->weight);
		for (size_t other = 0; other < ranker->ranking->other_events.count; other++)
			add_weight(beside(ranker, sum, other), beside(ranker, part, other));
	}
	rank(ranker, &sums);
	vec_each(&sums, sum) {
		vec_push(&ranker->ranking->rows, *sum);
		if (!is_last)
			nest(ranker, parts + sum->first_part, sum->part_count, level + 1);
	}
	vec_release(&sums);
}

static bool choose_events(struct ranker *ranker, size_t event_count, struct error *err)
{
	struct ranking *ranking = ranker->ranking;
	__auto_type events = &ranking->other_events;
	for (event_id event = 0; event < event_count; event++)
		if (ranker->totals[event].samples)
			vec_push(events, event);
	if (!events->count)
		return true;
	if (events->count > 1 + MOST_EVENTS_BESIDE)
		return fail(err, "--group: %zu events are too many; choose up to %d with --event",
			    events->count, 1 + MOST_EVENTS_BESIDE);
	vec_sort(events, compare_events_by_name, ranker->dict);

	const char *wanted = ranker->plan->lead;
	event_id *lead = NULL;
	vec_each(events, event)
		if ((!wanted ||
		     event_name_is(dictionary_event_name(ranker->dict, *event), wanted)) &&
		    (!lead || ranker->totals[*event].samples > ranker->totals[*lead].samples))
			lead = event;
	if (!lead)
		return fail(err, "--lead: no sample is of %s; --sort event lists the events",
			    wanted);
	ranking->lead = *lead;
	memmove(lead, lead + 1, (events->items + --events->count - lead) * sizeof(*lead));
	return true;
}

/* Makes one row of those that differ only in their event. */
static void join_events(struct ranker *ranker)
{
	struct ranking *ranking = ranker->ranking;
	ranked_rows parts = ranking->rows;
	ranking->rows = (ranked_rows){ 0 };
	vec_sort(&parts, by_keys_alone, ranker);
	vec_each(&parts, part) {
		if (part == parts.items || by_keys_alone(part, part - 1, ranker))
			vec_push(&ranking->rows, empty_row(ranker, part));
		struct ranked_row *joined = &ranking->rows.items[ranking->rows.count - 1];
		if (part->event == ranking->lead)
			*joined = (struct ranked_row){ part->weight, part->row,
						       .beside = joined->beside };
		joined->event = ranking->lead;
		for (size_t other = 0; other < ranking->other_events.count; other++)
			if (part->event == ranking->other_events.items[other])
				*beside(ranker, joined, other) = part->weight;
	}
	vec_release(&parts);
}

bool ranking_arrange(struct ranking *ranking, const struct plan *plan, struct rows *rows,
		     const struct total *totals, size_t event_count, struct error *err)
{
	struct ranker ranker = { ranking, plan, rows, rows_dictionary(rows), totals };
	vec_each(&ranking->rows, row)
		row->event = rows_event(rows, row->row);
	if (plan->group && !choose_events(&ranker, event_count, err))
		return false;
	if (plan->group)
		join_events(&ranker);
	if (!plan->hierarchy) {
		rank(&ranker, &ranking->rows);
		return true;
	}
	ranked_rows parts = ranking->rows;
	ranking->rows = (ranked_rows){ 0 };
	vec_sort(&parts, by_key, &ranker);
	nest(&ranker, parts.items, parts.count, 1);
	vec_release(&parts);
	return true;
}
