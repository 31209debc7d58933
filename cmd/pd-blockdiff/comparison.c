#include "cmd/pd-blockdiff/comparison.h"

#include <inttypes.h>
#include <math.h>

#define SIGNIFICANCE 0.05

struct comparison *comparison_new(const struct plan *plan, struct table *table)
{
	struct comparison *comparison = xmalloc(sizeof(*comparison));
	struct dictionary *dict = dictionary_new();
	*comparison = (struct comparison){
		.plan = plan,
		.dict = dict,
		.profiles = { profile_new(dict, &plan->reading),
			      profile_new(dict, &plan->reading) },
		.table = table,
		.interval = { .level = SIGNIFICANCE },
	};
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	vec_release(&comparison->gate_rows);
	profile_free(comparison->profiles[OLD]);
	profile_free(comparison->profiles[NEW]);
	dictionary_free(comparison->dict);
	free(comparison);
}

const char *side_name(enum side side)
{
	return side == OLD ? "OLD" : "NEW";
}

void comparison_add_totals(struct comparison *comparison, const event_id events[SIDE_COUNT])
{
	const struct total old = profile_total(comparison->profiles[OLD], events[OLD]);
	const struct total new = profile_total(comparison->profiles[NEW], events[NEW]);
	table_add_total(comparison->table, dictionary_event_name(comparison->dict, events[OLD]),
			old.samples, old.period);
	AUTO_FREE char *text = xasprintf("%" PRIu64 " %" PRIu64 " %s", new.samples, new.period,
					 dictionary_event_name(comparison->dict, events[NEW]));
	table_add_meta(comparison->table, "new-total", text);
	for (enum side side = OLD; side <= (events[NEW] == events[OLD] ? OLD : NEW); side++)
		table_add_unit(comparison->table,
			       dictionary_event_name(comparison->dict, events[side]),
			       profile_unit(comparison->profiles[side], events[side]));
}

void comparison_explain_if_empty(struct comparison *comparison)
{
	if (!table_rows(comparison->table) && !comparison->plan->reading.inputs.quiet)
		name_filter_explain_emptiness(comparison->plan->reading.filter, comparison->dict);
}

void comparison_offer_to_gate(struct comparison *comparison, struct gate_row candidate)
{
	candidate.row = table_rows(comparison->table);
	if (comparison->plan->gated && !isnan(candidate.rise.error))
		vec_push(&comparison->gate_rows, candidate);
}

static bool has_risen(struct test *test, const struct gate_row *candidate)
{
	return candidate->rise.value > test_margin(test, candidate->rise) &&
	       (!candidate->needs_second_rise ||
		candidate->second_rise.value > test_margin(test, candidate->second_rise));
}

/* Noise between runs makes false alarms rather than false passes, so a pass only keeps the note. */
static void note_single_runs(struct comparison *comparison)
{
	const bool old = comparison->plan->runs[OLD].count == 1,
		   new = comparison->plan->runs[NEW].count == 1;
	if (old || new)
		table_note(
			comparison->table, "one-run", comparison->regressed,
			"this verdict rests on one run of %s, so it cannot see the spread between runs, which is often several percent; repeat --old and --new with four or more runs of each",
			old && new ? "each side" : side_name(old ? OLD : NEW));
}

static void note_regression(struct comparison *comparison, const struct gate_row *candidate,
			    size_t first_name, size_t name_count)
{
	const struct table *table = comparison->table;
	AUTO_BUFFER name = { 0 };
	for (size_t column = first_name; column < first_name + name_count; column++) {
		const char *cell = table_cell(table, candidate->row, column);
		if (cell)
			buffer_printf(&name, " %s=%s", table->columns.items[column].name, cell);
	}
	table_note(comparison->table, "regression", true,
		   "a regression costs %.2f%% of the baseline:%s", candidate->cost,
		   buffer_text(&name));
	comparison->regressed = true;
}

void comparison_judge(struct comparison *comparison, size_t first_name, size_t name_count)
{
	if (!comparison->plan->gated)
		return;
	if (!comparison->gate_rows.count) {
		table_note(comparison->table, "unjudged", true,
			   "--fail-over judged nothing: no row has enough samples on both sides");
		return;
	}
	struct test test = { .level = SIGNIFICANCE / comparison->gate_rows.count };
	vec_each(&comparison->gate_rows, candidate)
		if (candidate->cost > comparison->plan->fail_over && has_risen(&test, candidate))
			note_regression(comparison, candidate, first_name, name_count);
	note_single_runs(comparison);
}
