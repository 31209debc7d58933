#include "cmd/pd-aggregate/report.h"

#include "common/table/chosen_columns.h"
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
	ranking_release(&report->ranking);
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

void report_add_head(struct report *report, bool any_rows)
{
	/* Without a total, it is not the filters that have left no rows. */
	profile_finish(report->profile, any_rows || !report->totals.count || report->is_explained);
	profile_annotate(report->profile, "", report->table);
	add_totals(report);
}

static void describe_order(const struct report *report)
{
	const struct plan *plan = report->plan;
	if (plan->hierarchy)
		table_add_meta(report->table, "hierarchy", "keys");
	if (report->ranking.other_events.count)
		table_add_meta(report->table, "group",
			       dictionary_event_name(report->profile->dict, report->ranking.lead));
	/* Bars would mix levels or events. */
	if (!plan->in_key_order || plan->hierarchy || report->ranking.other_events.count)
		return;
	table_add_meta(report->table, "order", "key");
	if (!key_list_has(&plan->keys, "time"))
		return;
	AUTO_BUFFER seconds = { 0 };
	buffer_add_time(&seconds, plan->keys.style.time_quantum);
	table_add_meta(report->table, "time-quantum", buffer_text(&seconds));
}

/* The columns of another event are called as the leading one's are, with :EVENT after that. */
static void add_columns_beside(struct report *report, const char *names, event_id event)
{
	struct table *table = report->table;
	const size_t first = table->columns.count;
	table_add_standard_columns(table, names);
	if (report->plan->children)
		table_add_standard_columns(table, "children children_period");
	for (size_t i = first; i < table->columns.count; i++) {
		struct column *column = &table->columns.items[i];
		AUTO_FREE char *name = xasprintf(
			"%s:%s", column->name, dictionary_event_name(report->profile->dict, event));
		column->name = table_keep(table, name);
	}
}

bool report_begin(struct report *report, struct error *err)
{
	struct ranking *ranking = &report->ranking;
	const bool any_rows = ranking->rows.count;
	if (!ranking_arrange(ranking, report->plan, report->rows, report->totals.items,
			     report->totals.count, err))
		return false;
	report_add_head(report, any_rows);
	describe_order(report);
	const char *names =
		report->plan->branches ? "overhead branches period" : "overhead samples period";
	table_add_standard_columns(report->table, names);
	rows_add_columns(report->rows, report->table);
	if (report->plan->hierarchy)
		table_add_column(report->table, "level", COLUMN_AMOUNT, NULL);
	vec_each(&ranking->other_events, event)
		add_columns_beside(report, names, *event);
	report->common_columns = report->table->columns.count;
	return true;
}

static void add_cost(struct table *table, struct total cost, uint64_t whole_period)
{
	table_add_decimal(table, percent(cost.period, whole_period), 2);
	table_add_number(table, cost.samples);
	table_add_number(table, cost.period);
}

static void add_start(struct report *report, const struct ranked_row *row, struct total cost,
		      uint64_t whole_period)
{
	add_cost(report->table, cost, whole_period);
	rows_add_cells(report->rows, row->row, row->event, row->level ?: MOST_KEYS, report->table);
}

void report_add_row(struct report *report, const struct ranked_row *row)
{
	const struct ranking *ranking = &report->ranking;
	add_start(report, row, row->weight.self, report->totals.items[row->event].period);
	if (row->level)
		table_add_number(report->table, row->level);
	for (size_t i = 0; i < ranking->other_events.count; i++) {
		const struct row_weight *weight = &ranking->beside.items[row->beside + i];
		const uint64_t whole = report->totals.items[ranking->other_events.items[i]].period;
		add_cost(report->table, weight->self, whole);
		if (!report->plan->children)
			continue;
		table_add_decimal(report->table, percent(weight->first, whole), 2);
		table_add_number(report->table, weight->first);
	}
}

void report_add_line(struct report *report, const struct ranked_row *row, struct total cost,
		     uint64_t whole_period)
{
	const size_t end = report->table->cells.count + report->common_columns;
	add_start(report, row, cost, whole_period);
	while (report->table->cells.count < end)
		table_add_text(report->table, NULL);
}

void report_choose_fields(struct report *report)
{
	const struct plan *plan = report->plan;
	if (!plan->fields.size)
		return;
	/* Rows could not be told apart without these. */
	AUTO_BUFFER names = { 0 };
	buffer_add(&names, plan->fields.bytes, plan->fields.size - 1);
	for (size_t i = 0; i < plan->keys.count; i++)
		buffer_printf(&names, ",%s", plan->keys.keys[i].name);
	if (report->table->totals.count > 1 && !plan->group)
		buffer_add_text(&names, ",event");
	if (plan->hierarchy)
		buffer_add_text(&names, ",level");
	if (plan->graph.style != GRAPH_NONE)
		buffer_add_text(&names, ",depth,frame");
	table_add_meta(report->table, META_FIELDS, buffer_text(&names));
}
