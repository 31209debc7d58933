#include "cmd/pd-aggregate/report.h"

#include "common/table/columns.h"

bool report_table(struct profile *profile, const struct plan *plan, struct table *table,
		  struct error *err)
{
	if (plan->annotate)
		return report_annotate(profile, plan, table, err);
	if (plan->peek)
		return report_peek(profile, plan, table, err);
	return (plan->branches ? report_branches : report_samples)(profile, plan, table, err);
}

void report_release(struct report *report)
{
	rows_free(report->rows);
	vec_release(&report->totals);
	vec_release(&report->ranking);
}

void note_missing_branches(struct profile *profile)
{
	if (profile->samples_read)
		remarks_say(&profile->remarks, profile->dict, "no-branches", 0,
			    "the samples have no branches; record them with `perf record -b`");
}

void report_count_samples(struct report *report)
{
	for (event_id event = 0; event < report->profile->dict->events.count; event++)
		vec_push(&report->totals, profile_total(report->profile, event));
}

static void add_totals(const struct report *report)
{
	struct dictionary *dict = report->profile->dict;
	VEC(event_id) events = { 0 };
	for (event_id event = 0; event < report->totals.count; event++)
		if (report->totals.items[event].samples)
			vec_push(&events, event);
	vec_sort(&events, compare_events_by_name, dict);
	vec_each(&events, event) {
		const char *name = dictionary_event_name(dict, *event);
		const struct total total = report->totals.items[*event];
		table_add_total(report->table, name, total.samples, total.period);
		table_add_unit(report->table, name,
			       report->plan->branches ? "branches"
						      : profile_unit(report->profile, *event));
	}
	vec_release(&events);
}

static int by_rank(const void *left, const void *right, void *context)
{
	const struct report *report = context;
	const struct ranked_row *a = left, *b = right;
	if (a->event != b->event)
		return compare_events_by_name(&a->event, &b->event, report->profile->dict);
	return COMPARE(b->first, a->first) ?: COMPARE(b->second, a->second) ?: rows_compare(report->rows, a->row, b->row);
}

static int by_key(const void *left, const void *right, void *context)
{
	struct ranked_row a = *(const struct ranked_row *)left;
	struct ranked_row b = *(const struct ranked_row *)right;
	a.first = b.first = a.second = b.second = 0;
	return by_rank(&a, &b, context);
}

static void put_in_key_order(struct report *report)
{
	vec_sort(&report->ranking, by_key, report);
	table_add_meta(report->table, "order", "key");
	const struct key_list *keys = &report->plan->keys;
	if (!key_list_has(keys, "time"))
		return;
	AUTO_BUFFER seconds = { 0 };
	buffer_add_time(&seconds, keys->style.time_quantum);
	table_add_meta(report->table, "time-quantum", buffer_text(&seconds));
}

static void rank_rows(struct report *report)
{
	const struct plan *plan = report->plan;
	vec_each(&report->ranking, row)
		row->event = rows_event(report->rows, row->row);
	vec_sort(&report->ranking, by_rank, report);
	size_t kept = 0, rank = 0;
	event_id event = 0;
	vec_each(&report->ranking, row) {
		rank = row->event == event ? rank + 1 : 0;
		event = row->event;
		if ((!plan->top || rank < plan->top) &&
		    percent(row->first, report->totals.items[event].period) >= plan->percent_limit)
			report->ranking.items[kept++] = *row;
	}
	report->ranking.count = kept;
}

void report_add_head(struct report *report, bool any_rows)
{
	/* Without a total, it is not the filters that have left no rows. */
	profile_finish(report->profile, any_rows || !report->totals.count || report->is_explained);
	profile_annotate(report->profile, "", report->table);
	add_totals(report);
}

void report_begin(struct report *report)
{
	report_add_head(report, report->ranking.count);
	table_add_standard_columns(report->table, report->plan->branches
							  ? "overhead branches period"
							  : "overhead samples period");
	rows_add_columns(report->rows, report->table);
	rank_rows(report);
	if (report->plan->in_key_order)
		put_in_key_order(report);
}

void report_add_cells(struct report *report, const struct ranked_row *row, struct total cost,
		      uint64_t whole_period)
{
	table_add_decimal(report->table, percent(cost.period, whole_period), 2);
	table_add_number(report->table, cost.samples);
	table_add_number(report->table, cost.period);
	rows_add_cells(report->rows, row->row, row->event, report->table);
}
