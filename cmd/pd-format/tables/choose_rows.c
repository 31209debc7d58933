#include "cmd/pd-format/tables/choose_rows.h"

#include "common/base/text.h"
#include "common/table/annotation.h"
#include "common/table/chosen_columns.h"
#include "common/table/columns.h"
#include "common/table/nesting.h"
#include "common/table/peek.h"

static const char *const selection_columns[SELECT_FIELD_COUNT] = {
	[SELECT_EVENT] = "event", [SELECT_COMM] = "comm", [SELECT_PID] = "pid",
	[SELECT_TID] = "tid",	  [SELECT_CPU] = "cpu",	  [SELECT_TIME] = "time",
};

/* The other parts need stacks. */
static const char *const filter_columns[FILTER_PART_COUNT] = {
	[FILTER_DSOS] = "dso", [FILTER_SYMBOLS] = "sym"
};

/* A row is turned back into a sample, so that the flags mean here what they mean everywhere. */
struct chooser {
	struct table *table;
	const struct plan *plan;
	struct inputs inputs;
	struct dictionary *dict;
	int selected[SELECT_FIELD_COUNT]; /* columns, as are the next */
	int depth, dso, sym, samples, period, share, delta;
	struct column_list shares; /* `share`, and the same of any events beside it */
	VEC(const char *) tested; /* a row's cell for each --where */
	VEC(size_t) ranks; /* by row: its place among those of its event, from 1 */
};

static void require(const struct table *table, const char *flag, const char *column,
		    struct error *err)
{
	if (!column)
		(void)fail_misuse(
			err,
			"--%s needs whole stacks, which a table has not; give it to the stage that makes the table",
			flag);
	else if (table_column(table, column) == NO_COLUMN)
		(void)fail_misuse(
			err,
			"--%s: this table has no %s column; give the flag to the stage that makes the table",
			flag, column);
}

static int first_column_of(const struct table *table, const char *first, const char *second)
{
	const int column = table_column(table, first);
	return column != NO_COLUMN ? column : table_column(table, second);
}

static bool find_columns(struct chooser *chooser, struct error *err)
{
	const struct table *table = chooser->table;
	for (enum selection_field field = 0; field < SELECT_FIELD_COUNT; field++) {
		if (selection_uses(chooser->inputs.selection, field))
			require(table, selection_flag(field), selection_columns[field], err);
		chooser->selected[field] = table_column(table, selection_columns[field]);
	}
	for (enum name_filter_part part = 0; part < FILTER_PART_COUNT; part++)
		if (name_filter_uses(chooser->plan->reading.filter, part))
			require(table, name_filter_flag(part), filter_columns[part], err);
	const struct key *key;
	for (size_t i = 0; (key = conditions_key(chooser->inputs.conditions, i)); i++)
		require(table, "where", key->name, err);

	chooser->depth = table_has_trees(table) ? table_column(table, "depth") : NO_COLUMN;
	chooser->dso = table_column(table, "dso");
	chooser->sym = table_column(table, "sym");
	chooser->samples = first_column_of(table, "samples", "branches");
	chooser->period = table_column(table, "period");
	chooser->share = first_column_of(table, "children", "overhead");
	chooser->delta = NO_COLUMN;
	if (chooser->share == NO_COLUMN) {
		/* What was small in the baseline and has grown is the last thing to hide. */
		chooser->share = table_column(table, "baseline");
		chooser->delta = first_column_of(table, "impact", "new");
	}
	if (chooser->plan->percent_limit > 0 && chooser->share == NO_COLUMN)
		return fail_misuse(
			err, "--percent-limit: this table has no overhead or baseline column");
	return !error_is_set(err);
}

static uint64_t whole_number(const struct chooser *chooser, size_t row, int column,
			     uint64_t otherwise)
{
	const char *text = table_cell(chooser->table, row, column);
	uint64_t value;
	return text && parse_u64(text, &value) ? value : otherwise;
}

static uint32_t id_in(const struct chooser *chooser, size_t row, enum selection_field field)
{
	const uint64_t id = whole_number(chooser, row, chooser->selected[field], NO_ID);
	return id < NO_ID ? id : NO_ID;
}

static string_id string_in(const struct chooser *chooser, size_t row, int column)
{
	return dictionary_add_string(chooser->dict, table_cell(chooser->table, row, column));
}

static event_id event_in(const struct chooser *chooser, size_t row)
{
	const struct event event = { .name = string_in(chooser, row,
						       chooser->selected[SELECT_EVENT]) };
	return dictionary_add_event(chooser->dict, &event);
}

static uint64_t time_in(const struct chooser *chooser, size_t row)
{
	const char *text = table_cell(chooser->table, row, chooser->selected[SELECT_TIME]);
	uint64_t time;
	return text && parse_seconds(text, &time) ? time : NO_TIME;
}

static bool is_selected(struct chooser *chooser, size_t row)
{
	const struct sample sample = {
		.event = event_in(chooser, row),
		.comm = string_in(chooser, row, chooser->selected[SELECT_COMM]),
		.pid = id_in(chooser, row, SELECT_PID),
		.tid = id_in(chooser, row, SELECT_TID),
		.cpu = id_in(chooser, row, SELECT_CPU),
		.time = time_in(chooser, row),
	};
	return selection_matches(chooser->inputs.selection, chooser->dict, &sample);
}

static bool meets_conditions(struct chooser *chooser, size_t row)
{
	const struct key *key;
	for (size_t i = 0; (key = conditions_key(chooser->inputs.conditions, i)); i++)
		*vec_at(&chooser->tested, i) =
			table_cell(chooser->table, row, table_column(chooser->table, key->name));
	return conditions_hold_for_cells(chooser->inputs.conditions, chooser->tested.items);
}

static bool passes_filter(struct chooser *chooser, size_t row)
{
	const struct module module = { .name = string_in(chooser, row, chooser->dso) };
	const struct location level = { .function = string_in(chooser, row, chooser->sym) };
	const struct frame frame = {
		.module = dictionary_add_module(chooser->dict, &module),
		.flags = FRAME_NO_OFFSET,
		.symbol = { .levels = &level, .level_count = 1 },
	};
	return name_filter_frame(chooser->plan->reading.filter, chooser->dict,
				 dictionary_add_frame(chooser->dict, &frame));
}

static bool is_heavy_enough(struct chooser *chooser, size_t row)
{
	const double limit = chooser->plan->percent_limit;
	vec_each(&chooser->shares.all, share)
		if (table_number(chooser->table, row, *share, 0) >= limit)
			return true;
	return __builtin_fabs(table_number(chooser->table, row, chooser->delta, 0)) >= limit;
}

static bool is_near_top(struct chooser *chooser, size_t row)
{
	return *vec_at(&chooser->ranks, row) <= chooser->plan->top;
}

static bool is_key_row(const struct chooser *chooser, size_t row)
{
	return !table_depth(chooser->table, row, chooser->depth);
}

static void keep_if(struct chooser *chooser, bool (*passes)(struct chooser *chooser, size_t row))
{
	const size_t rows = table_rows(chooser->table);
	AUTO_FREE bool *keep = xcalloc(rows + 1, sizeof(*keep));
	for (size_t row = 0; row < rows; row++)
		keep[row] = !row || is_key_row(chooser, row) ? passes(chooser, row) : keep[row - 1];
	table_keep_rows(chooser->table, keep);
}

struct weighed_row {
	size_t row;
	uint64_t weight, self;
};

/* As pd-aggregate ranks them, so that --top chooses the same rows in either tool. */
static int heaviest_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct weighed_row *a = left, *b = right;
	return COMPARE(b->weight, a->weight) ?: COMPARE(b->self, a->self) ?: COMPARE(a->row, b->row);
}

static void keep_top(struct chooser *chooser)
{
	const struct table *table = chooser->table;
	const int weight = table_weight_column(table);
	VEC(struct weighed_row) rows = { 0 };
	for (size_t row = 0; row < table_rows(table); row++)
		if (!row || is_key_row(chooser, row))
			vec_push(&rows, (struct weighed_row){
						row, whole_number(chooser, row, weight, 0),
						whole_number(chooser, row, chooser->period, 0) });
	if (table_is_in_key_order(table))
		vec_sort(&rows, heaviest_first, NULL);
	VEC(size_t) counts = { 0 }; /* by event */
	vec_each(&rows, next) {
		const size_t rank = ++*vec_at(&counts, event_in(chooser, next->row));
		*vec_at(&chooser->ranks, next->row) = rank;
	}
	keep_if(chooser, is_near_top);
	vec_release(&rows);
	vec_release(&counts);
	vec_release(&chooser->ranks);
}

/* A row ranks among its siblings, and no better than its parent. */
static void keep_top_nested(struct chooser *chooser, const struct nesting *nesting)
{
	const struct table *table = chooser->table;
	const int event = chooser->selected[SELECT_EVENT];
	VEC(size_t) places = { 0 }; /* of the row and those above it, by level */
	for (size_t row = 0; row < table_rows(table); row++) {
		if (!is_key_row(chooser, row))
			continue;
		const size_t level = nesting_level(nesting, table, row);
		if (row && !table_cells_agree(table, row - 1, row, event))
			places.count = 0;
		++*vec_at(&places, level - 1);
		places.count = level;
		size_t *rank = vec_at(&chooser->ranks, row);
		vec_each(&places, place)
			*rank = *place > *rank ? *place : *rank;
	}
	keep_if(chooser, is_near_top);
	vec_release(&places);
	vec_release(&chooser->ranks);
}

/* --percent-limit and --top take or leave a function with all its rows. */
static void keep_groups(struct chooser *chooser, const struct row_groups *groups)
{
	const struct plan *plan = chooser->plan;
	AUTO_FREE bool *keep = xcalloc(table_rows(chooser->table) + 1, sizeof(*keep));
	VEC(size_t) counts = { 0 }; /* by event */
	vec_each(&groups->all, group) {
		if (group->share < plan->percent_limit)
			continue;
		const size_t rank = ++*vec_at(&counts, event_in(chooser, group->lead));
		for (size_t row = group->first; row < group->end; row++)
			keep[row] = !plan->top || rank <= plan->top;
	}
	table_keep_rows(chooser->table, keep);
	vec_release(&counts);
}

static void keep_heaviest(struct chooser *chooser)
{
	const struct plan *plan = chooser->plan;
	AUTO_GROUPS groups = { 0 };
	if (peek_find_groups(chooser->table, &groups) ||
	    annotation_find_groups(chooser->table, &groups)) {
		keep_groups(chooser, &groups);
		return;
	}
	if (plan->percent_limit > 0) {
		column_list_add(&chooser->shares, chooser->table,
				chooser->table->columns.items[chooser->share].name);
		keep_if(chooser, is_heavy_enough);
		column_list_release(&chooser->shares);
	}
	const struct nesting nesting = nesting_of(chooser->table);
	if (plan->top && nesting.level != NO_COLUMN)
		keep_top_nested(chooser, &nesting);
	else if (plan->top)
		keep_top(chooser);
}

static const struct table_total *total_of_row(const struct chooser *chooser, size_t row)
{
	const char *event = table_cell(chooser->table, row, chooser->selected[SELECT_EVENT]);
	return event ? table_total(chooser->table, event) : NULL;
}

/* What the keys' rows add up to, for each of the table's totals. The caller frees it. */
static struct total *sum_rows(const struct chooser *chooser)
{
	const struct table *table = chooser->table;
	struct total *sums = xcalloc(table->totals.count + 1, sizeof(*sums));
	for (size_t row = 0; row < table_rows(table); row++) {
		const struct table_total *total = total_of_row(chooser, row);
		if (!total || !is_key_row(chooser, row))
			continue;
		struct total *sum = &sums[total - table->totals.items];
		sum->samples += whole_number(chooser, row, chooser->samples, 0);
		sum->period += whole_number(chooser, row, chooser->period, 0);
	}
	return sums;
}

static bool holds_every_sample(const struct chooser *chooser)
{
	const struct table *table = chooser->table;
	/* One has a sample in several rows, and the other has sums that a recount would leave
	 * stale. */
	if (table_is_peek(table) || table_is_annotation(table))
		return false;
	AUTO_FREE struct total *sums = sum_rows(chooser);
	for (size_t i = 0; i < table->totals.count; i++)
		if (sums[i].samples != table->totals.items[i].samples ||
		    sums[i].period != table->totals.items[i].period)
			return false;
	return table->totals.count > 0;
}

static void set_share(const struct chooser *chooser, size_t row, const char *share_name,
		      const char *period_name)
{
	struct table *table = chooser->table;
	const struct table_total *total = total_of_row(chooser, row);
	const int share = table_column(table, share_name);
	const double period = table_number(table, row, table_column(table, period_name), -1);
	if (total && total->period && share != NO_COLUMN && period >= 0)
		table_set_decimal(table, row, share, 100.0 * period / (double)total->period, 2);
}

/* After a selection, totals and percentages are of what is left. */
static void recount(const struct chooser *chooser)
{
	struct table *table = chooser->table;
	AUTO_FREE struct total *sums = sum_rows(chooser);
	for (size_t i = 0; i < table->totals.count; i++) {
		table->totals.items[i].samples = sums[i].samples;
		table->totals.items[i].period = sums[i].period;
	}
	const bool fractal = strstr(remark_named(&table->meta, "call-graph") ?: "", "fractal");
	for (size_t row = 0; row < table_rows(table); row++) {
		if (!fractal || is_key_row(chooser, row))
			set_share(chooser, row, "overhead", "period");
		set_share(chooser, row, "children", "children_period");
	}
}

static void drop_totals_without_rows(const struct chooser *chooser)
{
	struct table *table = chooser->table;
	AUTO_FREE bool *used = xcalloc(table->totals.count + 1, sizeof(*used));
	for (size_t row = 0; row < table_rows(table); row++) {
		const struct table_total *total = total_of_row(chooser, row);
		if (total)
			used[total - table->totals.items] = true;
	}
	size_t kept = 0;
	for (size_t i = 0; i < table->totals.count; i++)
		if (used[i])
			table->totals.items[kept++] = table->totals.items[i];
	table->totals.count = kept;
}

static bool set_time_bounds(const struct chooser *chooser, struct error *err)
{
	if (table_rows(chooser->table) && !holds_every_sample(chooser))
		return fail_misuse(
			err,
			"--time: this table does not hold every sample, so its start and end are unknown; give the flag to the stage that makes the table");
	struct time_range bounds = NO_TIMES;
	for (size_t row = 0; row < table_rows(chooser->table); row++)
		time_range_add(&bounds, time_in(chooser, row));
	selection_set_bounds(chooser->inputs.selection, bounds);
	return true;
}

static bool select_rows(struct chooser *chooser, struct error *err)
{
	const struct inputs *inputs = &chooser->inputs;
	bool splits_events = inputs->conditions, can_recount = holds_every_sample(chooser);
	for (enum selection_field field = 0; field < SELECT_FIELD_COUNT; field++)
		splits_events |= field != SELECT_EVENT && selection_uses(inputs->selection, field);
	/* The children of a function's row are samples of other rows, which may be about to go. */
	const struct key *key;
	for (size_t i = 0; (key = conditions_key(inputs->conditions, i)); i++)
		can_recount &= key->type->scope == OF_SAMPLE ||
			       table_column(chooser->table, "children") == NO_COLUMN;

	if (selection_time_needs(inputs->selection) && !set_time_bounds(chooser, err))
		return false;
	keep_if(chooser, is_selected);
	if (selection_uses(inputs->selection, SELECT_EVENT))
		drop_totals_without_rows(chooser);
	if (inputs->conditions)
		keep_if(chooser, meets_conditions);
	if (splits_events && can_recount)
		recount(chooser);
	else if (splits_events && chooser->share != NO_COLUMN)
		table_add_note(
			chooser->table, "selection",
			"rows were selected from a table that does not hold every sample, so totals and percentages are still of the whole");
	vec_release(&chooser->tested);
	conditions_finish(inputs->conditions, inputs->quiet);
	return selection_finish(inputs->selection, inputs->quiet, err);
}

bool table_choose_rows(struct table *table, const struct plan *plan, struct error *err)
{
	AUTO(dictionary) *dict = dictionary_new();
	const struct inputs inputs = plan->reading.inputs;
	struct chooser chooser = { .table = table, .plan = plan, .inputs = inputs, .dict = dict };
	if (!find_columns(&chooser, err) ||
	    ((inputs.selection || inputs.conditions) && !select_rows(&chooser, err)))
		return false;
	if (plan->reading.filter && table_rows(table)) {
		keep_if(&chooser, passes_filter);
		if (!table_rows(table) && !inputs.quiet)
			name_filter_explain_emptiness(plan->reading.filter, dict);
	}
	if (plan->percent_limit > 0 || plan->top)
		keep_heaviest(&chooser);
	if (plan->given & SETTING_PERCENT_LIMIT && !(plan->percent_limit > 0))
		table_add_meta(table, "fold", "none");
	return true;
}
