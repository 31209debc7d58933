/* The table of single branches. Each weighs 1, whatever its sample's period, as in perf. */
#include "cmd/pd-aggregate/branch_stats.h"
#include "cmd/pd-aggregate/report.h"
#include "common/table/columns.h"

struct branch_row {
	uint64_t count;
	struct branch_stats stats;
};

typedef VEC(struct branch_row) branch_rows;

static void add_sample(struct report *report, const struct sample *sample, branch_rows *sums)
{
	const struct profile *profile = report->profile;
	const context_id context = rows_context(report->rows, sample);
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct jump *jump = &profile->dict->jumps.items[branch->jump];
		if (!profile_shows(profile, jump->from) && !profile_shows(profile, jump->to))
			continue;
		struct branch_row *sum =
			vec_at(sums, rows_of_jump(report->rows, context, sample, branch->jump));
		sum->count += sample->count;
		branch_stats_add_packed(&sum->stats, packed_stats_of(branch->cycles, jump->flags),
					sample->count);
	}
}

static void fill_table(struct report *report, branch_rows *sums, struct error *err)
{
	if (!report->totals.count)
		note_missing_branches(report->profile);
	for (row_id row = 0; row < sums->count; row++) {
		const uint64_t count = sums->items[row].count;
		vec_push(&report->ranking.rows,
			 (struct ranked_row){ .row = row, .weight = { count, { count, count } } });
	}
	if (!report_begin(report, err))
		return;
	table_add_standard_columns(report->table, "cycles mispredicted");
	report_choose_fields(report);
	vec_each(&report->ranking.rows, row) {
		const struct branch_stats stats = row->only_lends_keys
							  ? (struct branch_stats){ 0 }
							  : vec_at(sums, row->row)->stats;
		report_add_row(report, row);
		table_add_decimal(report->table, mean(stats.cycles, stats.timed), 2);
		table_add_decimal(report->table, 100 * mean(stats.mispredicted, stats.judged), 2);
	}
}

bool report_branches(struct profile *profile, const struct plan *plan, struct table *table,
		     struct error *err)
{
	AUTO_REPORT report = { .profile = profile,
			       .plan = plan,
			       .table = table,
			       .rows = rows_new(profile->dict, &plan->keys) };
	branch_rows sums = { 0 };
	struct sample sample;
	for (bool wanted; profile_next(profile, &sample, &wanted, err);) {
		const uint64_t count = sample.branch_count * sample.count;
		if (count)
			total_add(vec_at(&report.totals, sample.event),
				  (struct total){ count, count });
		if (wanted)
			add_sample(&report, &sample, &sums);
	}
	if (!error_is_set(err))
		fill_table(&report, &sums, err);
	vec_release(&sums);
	return !error_is_set(err);
}
