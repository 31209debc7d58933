/* The table of --peek: for each function that matches, its callers, itself and its callees. */
#include "cmd/pd-aggregate/peek_links.h"
#include "cmd/pd-aggregate/report.h"
#include "common/base/nearest.h"
#include "common/table/columns.h"

/* The samples of one context that have one link. */
struct line {
	row_id row;
	struct link link;
	struct total total;
};

struct function_row {
	size_t first_line; /* once they are sorted */
	uint64_t period, self_period;
};

struct peek {
	struct report *report;
	struct peek_links links;
	struct stack_sums sums; /* by set of links and context */
	VEC(struct line) lines;
	VEC(struct function_row) functions; /* by row */
};

static void peek_release(struct peek *peek)
{
	peek_links_release(&peek->links);
	stack_sums_release(&peek->sums);
	vec_release(&peek->lines);
	vec_release(&peek->functions);
}

static void add_up_lines(struct peek *peek)
{
	struct pairmap index = { 0 }; /* plus one */
	vec_each(&peek->sums.all, sum) {
		const struct stack_items set = stacks_get(&peek->links.sets, sum->stack);
		for (uint32_t i = 0; i < set.count; i++) {
			uint64_t known = pairmap_get(&index, sum->group, set.items[i]);
			if (!known) {
				const struct link *link = peek_link(&peek->links, set.items[i]);
				const row_id row =
					rows_at(peek->report->rows, sum->group, link->place);
				vec_push(&peek->lines, (struct line){ .row = row, .link = *link });
				known = peek->lines.count;
				pairmap_put(&index, sum->group, set.items[i], known);
			}
			total_add(&peek->lines.items[known - 1].total, sum->total);
		}
	}
	pairmap_release(&index);
}

static int compare_strings(const struct dictionary *dict, string_id a, string_id b)
{
	return strcmp(dictionary_string(dict, a), dictionary_string(dict, b));
}

static int in_order_of_table(const void *left, const void *right, void *dict)
{
	const struct line *a = left, *b = right;
	const int order = COMPARE(a->row, b->row) ?: COMPARE(a->link.relation, b->link.relation);
	if (order || a->total.period != b->total.period)
		return order ?: COMPARE(b->total.period, a->total.period);
	return compare_strings(dict, a->link.name, b->link.name)
		       ?: compare_strings(dict, a->link.twin, b->link.twin)
		       ?: COMPARE(a->link.is_inlined, b->link.is_inlined);
}

static void rank_functions(struct peek *peek)
{
	vec_sort(&peek->lines, in_order_of_table, peek->report->profile->dict);
	for (size_t i = peek->lines.count; i--;) {
		const struct line *line = &peek->lines.items[i];
		struct function_row *function = vec_at(&peek->functions, line->row);
		function->first_line = i;
		if (line->link.relation == RELATION_SELF)
			function->period = line->total.period;
		else if (line->link.relation == RELATION_LEAF)
			function->self_period = line->total.period;
	}
	for (row_id row = 0; row < peek->functions.count; row++) {
		const struct function_row *function = &peek->functions.items[row];
		const struct row_weight weight = { function->period,
						   { .period = function->self_period } };
		vec_push(&peek->report->ranking.rows,
			 (struct ranked_row){ .row = row, .weight = weight });
	}
}

/* The filters may have kept every sample that has the function from being looked at. */
static void explain_no_match(struct report *report, const regex_t *pattern)
{
	const struct dictionary *dict = report->profile->dict;
	const char *given = report->plan->peek;
	AUTO_FREE char *bare =
		xstrndup(given + (*given == '^'), strcspn(given + (*given == '^'), "$"));
	struct nearest nearest = { .wanted = bare };
	struct pairmap seen = { 0 };
	bool any_match = false;
	vec_each(&dict->frames, frame)
		for (uint32_t level = 0; !any_match && level < frame->symbol.level_count; level++) {
			const string_id name = frame->symbol.levels[level].function;
			if (pairmap_get(&seen, name, 0))
				continue;
			pairmap_put(&seen, name, 0, 1);
			any_match = !regexec(pattern, dictionary_string(dict, name), 0, NULL, 0);
			nearest_offer(&nearest, dictionary_string(dict, name));
		}
	pairmap_release(&seen);

	AUTO_BUFFER cure = { 0 };
	if (any_match)
		buffer_add_text(&cure, " in the stacks of the chosen samples");
	else if (nearest.count)
		nearest_describe(&nearest, &cure);
	else
		buffer_add_text(&cure, "; no frame has a name, so put pd-symbolize first");
	tell("--peek %s matches no function%s", given, buffer_text(&cure));
	report->is_explained = !any_match;
}

static void add_line(struct peek *peek, const struct ranked_row *row, const struct line *line)
{
	static const char *const RELATIONS[] = { "caller", "self", "callee" };
	struct report *report = peek->report;
	const uint64_t whole = report->totals.items[row->event].period;
	report_add_line(report, row, line->total, whole);
	table_add_text(report->table, RELATIONS[line->link.relation]);
	AUTO_FREE char *frame =
		xasprintf("%s%s", dictionary_string(report->profile->dict, line->link.name),
			  line->link.is_inlined ? " (inlined)" : "");
	table_add_text(report->table, frame);
	if (line->link.relation == RELATION_SELF) {
		table_add_decimal(report->table, percent(row->weight.self.period, whole), 2);
		table_add_number(report->table, row->weight.self.period);
	} else {
		table_add_text(report->table, NULL);
		table_add_text(report->table, NULL);
	}
}

static bool add_rows(struct peek *peek, struct error *err)
{
	struct table *table = peek->report->table;
	table_add_column(table, "relation", COLUMN_TEXT, NULL);
	table_add_standard_columns(table, "frame");
	table_add_column(table, "self", COLUMN_SHARE, "%");
	table_add_column(table, "self_period", COLUMN_AMOUNT, UNIT_OF_EVENT);
	vec_each(&peek->report->ranking.rows, row) {
		if (!table_spill(table, err))
			return false;
		for (size_t i = vec_at(&peek->functions, row->row)->first_line;
		     i < peek->lines.count && peek->lines.items[i].row == row->row; i++)
			if (peek->lines.items[i].link.relation != RELATION_LEAF)
				add_line(peek, row, &peek->lines.items[i]);
	}
	return true;
}

static bool read_and_fill(struct report *report, const regex_t *pattern, struct error *err)
{
	struct profile *profile = report->profile;
	__attribute__((cleanup(peek_release))) struct peek peek = {
		.report = report,
		.links = { .profile = profile, .rows = report->rows, .pattern = pattern },
	};
	for (struct sample sample; profile_next(profile, &sample, NULL, err);) {
		const stack_id set = peek_links_of(&peek.links, &sample);
		if (stacks_get(&peek.links.sets, set).count)
			stack_sums_add(&peek.sums, set, rows_context(report->rows, &sample),
				       &sample);
	}
	if (error_is_set(err))
		return false;
	add_up_lines(&peek);
	rank_functions(&peek);
	if (!peek.lines.count && profile->samples_read && !profile->options.inputs.quiet)
		explain_no_match(report, pattern);
	report_count_samples(report);
	return report_begin(report, err) && add_rows(&peek, err);
}

bool report_peek(struct profile *profile, const struct plan *plan, struct table *table,
		 struct error *err)
{
	regex_t pattern;
	if (!pattern_compile(&pattern, plan->peek, err))
		return false;
	AUTO_REPORT report = { .profile = profile,
			       .plan = plan,
			       .table = table,
			       .rows = rows_new(profile->dict, &plan->keys) };
	const bool done = read_and_fill(&report, &pattern, err);
	regfree(&pattern);
	return done;
}
