/* The table of single branches. Each weighs 1, whatever its sample's period, as in perf. */
#include "cmd/pd-aggregate/report.h"
#include "common/profile/query.h"

struct branch_row {
	uint64_t count;
	struct branch_stats stats;
};

typedef VEC(struct branch_row) branch_rows;

static void add_sample(struct source *source, struct rows *rows, const struct sample *sample,
		       branch_rows *sums)
{
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct jump *jump = &source->dict->jumps.items[branch->jump];
		if (source->query && !query_frame(source->query, source->dict, jump->from) &&
		    !query_frame(source->query, source->dict, jump->to))
			continue;
		struct branch_row *sum = vec_at(sums, rows_of_jump(rows, sample, branch->jump));
		sum->count += sample->count;
		branch_stats_count(&sum->stats, branch_tally_of(branch->cycles, jump->flags),
				   sample->count);
	}
}

static void add_rows(struct report *report, branch_rows *sums)
{
	ranking rows = { 0 };
	for (row_id row = 0; row < sums->count; row++)
		vec_push(&rows, (struct ranked_row){ .row = row, .first = sums->items[row].count });
	report_rank(report, &rows);
	vec_each(&rows, row) {
		const struct branch_stats *stats = &vec_at(sums, row->row)->stats;
		report_add_cells(report, row->row, (struct weight){ row->first, row->first },
				 report_event_period(report, row->row));
		table_add_decimal(report->table, mean(stats->cycles, stats->timed), 2);
		table_add_decimal(report->table, 100 * mean(stats->mispredicted, stats->judged), 2);
	}
	vec_release(&rows);
}

bool report_branches(struct source *source, const struct options *options, struct table *table,
		     struct error *err)
{
	AUTO(rows) *rows = rows_new(source->dict, &options->keys);
	branch_rows sums = { 0 };
	struct sample sample;
	while (source_next(source, &sample, err))
		add_sample(source, rows, &sample, &sums);
	if (!error_is_set(err))
		source_finish(source, table, sums.count || !source->branches_of_event.count);

	struct report report = { table, source->dict, rows, options, { 0 } };
	vec_each(&source->branches_of_event, count)
		vec_push(&report.totals, (struct weight){ *count, *count });
	report_begin(&report, "branches");
	table_add_column(table, "cycles");
	table_add_column(table, "mispredicted");
	add_rows(&report, &sums);
	vec_release(&report.totals);
	vec_release(&sums);
	return !error_is_set(err);
}
