#include "cmd/pd-blockdiff/comparison.h"

#include <inttypes.h>
#include <math.h>

#include "common/profile/query.h"

#define SIGNIFICANCE 0.05

struct comparison *comparison_new(const struct request *request, const struct cli *cli)
{
	struct comparison *comparison = xmalloc(sizeof(*comparison));
	struct dictionary *dict = dictionary_new();
	*comparison = (struct comparison){
		.request = request,
		.cli = cli,
		.quiet = cli->quiet,
		.dict = dict,
		.health = { health_new(dict), health_new(dict) },
		.table = table_new(),
		.interval = { .level = SIGNIFICANCE },
	};
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	vec_release(&comparison->suspects);
	table_free(comparison->table);
	health_free(comparison->health[OLD]);
	health_free(comparison->health[NEW]);
	dictionary_free(comparison->dict);
	free(comparison);
}

const char *side_name(enum side side)
{
	return side == OLD ? "OLD" : "NEW";
}

void comparison_note(struct comparison *comparison, const char *kind, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	(comparison->quiet ? table_add_note : table_tell_note)(comparison->table, kind, text);
}

void comparison_add_totals(struct comparison *comparison, const event_id events[SIDE_COUNT])
{
	const struct event_total old = health_total(comparison->health[OLD], events[OLD]);
	const struct event_total new = health_total(comparison->health[NEW], events[NEW]);
	table_add_total(comparison->table, dictionary_event_name(comparison->dict, events[OLD]),
			old.samples, old.period);
	AUTO_FREE char *text = xasprintf("%" PRIu64 " %" PRIu64 " %s", new.samples, new.period,
					 dictionary_event_name(comparison->dict, events[NEW]));
	table_add_meta(comparison->table, "new-total", text);
}

void comparison_explain_if_empty(struct comparison *comparison)
{
	if (!table_rows(comparison->table) && !comparison->cli->quiet)
		query_explain_emptiness(comparison->cli->query, comparison->dict);
}

void comparison_suspect(struct comparison *comparison, struct suspect suspect)
{
	suspect.row = table_rows(comparison->table);
	if (comparison->request->gated && !isnan(suspect.rise.error))
		vec_push(&comparison->suspects, suspect);
}

static bool has_risen(struct test *test, const struct suspect *suspect)
{
	return suspect->rise.value > test_margin(test, suspect->rise) &&
	       (!suspect->needs_second_rise ||
		suspect->second_rise.value > test_margin(test, suspect->second_rise));
}

/* Noise between runs makes false alarms rather than false passes, so a pass only keeps the note. */
static void note_single_runs(struct comparison *comparison)
{
	const bool old = comparison->request->runs[OLD].count == 1,
		   new = comparison->request->runs[NEW].count == 1;
	if (!old && !new)
		return;
	AUTO_FREE char *text = xasprintf(
		"this verdict rests on one run of %s, so it cannot see the spread between runs, which is often several percent; repeat --old and --new with four or more runs of each",
		old && new ? "each side" : side_name(old ? OLD : NEW));
	if (comparison->regressed)
		comparison_note(comparison, "one-run", "%s", text);
	else
		table_add_note(comparison->table, "one-run", text);
}

static void accuse(struct comparison *comparison, const struct suspect *suspect, size_t first_name,
		   size_t name_count)
{
	const struct table *table = comparison->table;
	AUTO_BUFFER name = { 0 };
	for (size_t column = first_name; column < first_name + name_count; column++) {
		const char *cell = table_cell(table, suspect->row, column);
		if (cell)
			buffer_printf(&name, " %s=%s", table->columns.items[column], cell);
	}
	comparison_note(comparison, "regression", "a regression costs %.2f%% of the baseline:%s",
			suspect->cost, buffer_text(&name));
	comparison->regressed = true;
}

void comparison_judge(struct comparison *comparison, size_t first_name, size_t name_count)
{
	if (!comparison->request->gated)
		return;
	if (!comparison->suspects.count) {
		comparison_note(
			comparison, "unjudged",
			"--fail-over judged nothing: no row has enough samples on both sides");
		return;
	}
	struct test test = { .level = SIGNIFICANCE / comparison->suspects.count };
	vec_each(&comparison->suspects, suspect)
		if (suspect->cost > comparison->request->fail_over && has_risen(&test, suspect))
			accuse(comparison, suspect, first_name, name_count);
	note_single_runs(comparison);
}
