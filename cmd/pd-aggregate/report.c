#include "cmd/pd-aggregate/report.h"

static int by_name(const void *a, const void *b, void *dict)
{
	return strcmp(dictionary_event_name(dict, *(const event_id *)a),
		      dictionary_event_name(dict, *(const event_id *)b));
}

void report_begin(struct report *report, const char *unit)
{
	const struct key_list *keys = &report->options->keys;
	table_add_column(report->table, "overhead");
	table_add_column(report->table, unit);
	table_add_column(report->table, "period");
	for (size_t i = 0; i < keys->count; i++)
		table_add_column(report->table, key_name(keys->keys[i]));
	if (!key_list_has(keys, KEY_EVENT))
		table_add_column(report->table, "event");

	VEC(event_id) events = { 0 };
	for (event_id event = 0; event < report->totals.count; event++)
		if (report->totals.items[event].samples)
			vec_push(&events, event);
	vec_sort(&events, by_name, (void *)report->dict);
	vec_each(&events, event) {
		struct weight total = report->totals.items[*event];
		table_add_total(report->table, dictionary_event_name(report->dict, *event),
				total.samples, total.period);
	}
	vec_release(&events);
}

static int by_rank(const void *left, const void *right, void *context)
{
	const struct report *report = context;
	const struct ranked_row *a = left, *b = right;
	if (a->event != b->event)
		return by_name(&a->event, &b->event, (void *)report->dict);
	if (a->first != b->first)
		return COMPARE(b->first, a->first);
	if (a->second != b->second)
		return COMPARE(b->second, a->second);
	return rows_compare(report->rows, a->row, b->row);
}

uint64_t report_event_period(const struct report *report, row_id row)
{
	return report->totals.items[rows_event(report->rows, row)].period;
}

void report_rank(const struct report *report, ranking *rows)
{
	const struct options *options = report->options;
	vec_each(rows, row)
		row->event = rows_event(report->rows, row->row);
	vec_sort(rows, by_rank, (void *)report);
	size_t kept = 0, rank = 0;
	event_id event = 0;
	vec_each(rows, row) {
		rank = row->event == event ? rank + 1 : 0;
		event = row->event;
		if ((!options->top || rank < options->top) &&
		    percent(row->first, report_event_period(report, row->row)) >=
			    options->percent_limit)
			rows->items[kept++] = *row;
	}
	rows->count = kept;
}

void report_add_cells(struct report *report, row_id row, struct weight weight,
		      uint64_t whole_period)
{
	const struct key_list *keys = &report->options->keys;
	table_add_decimal(report->table, percent(weight.period, whole_period), 2);
	table_add_number(report->table, weight.samples);
	table_add_number(report->table, weight.period);
	for (size_t column = 0; column < keys->count; column++)
		table_add_text(report->table, rows_text(report->rows, row, column));
	if (!key_list_has(keys, KEY_EVENT))
		table_add_text(report->table,
			       dictionary_event_name(report->dict, rows_event(report->rows, row)));
}
