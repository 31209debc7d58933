#include <inttypes.h>

#include "cmd/pd-blockdiff/block_code.h"
#include "cmd/pd-blockdiff/runs.h"
#include "common/table/columns.h"

/* Every real recording has a few entries that are no use; this many are worth a note. */
#define NOTABLE_WASTE 0.05

struct block_diff {
	struct comparison *comparison;
	struct block_profile profiles[SIDE_COUNT];
	event_id events[SIDE_COUNT];
	struct partners partners;
};

static void add_sample(void *context, enum side side, const struct sample *sample, bool wanted)
{
	struct block_diff *diff = context;
	block_profile_add(&diff->profiles[side], diff->comparison->dict, sample, wanted);
}

static bool end_run(void *context, enum side side, const char *name, struct error *err)
{
	struct block_diff *diff = context;
	const char *complaint = block_profile_end_run(&diff->profiles[side],
						      &diff->comparison->profiles[side]->remarks);
	return !complaint ||
	       fail(err,
		    "%s %s 'perf record -b -e cycles:u -- COMMAND', or compare functions with -c delta-abs",
		    name, complaint);
}

static uint64_t passes_of(const struct block_diff *diff, enum side side, event_id event)
{
	return branch_totals_passes(block_profile_totals(&diff->profiles[side], event));
}

/* The event with the most passes, preferring one that the other side has too. */
static event_id busiest_event(const struct block_diff *diff, enum side side)
{
	event_id best = 0;
	bool best_is_shared = false;
	for (event_id event = 0; event < diff->profiles[side].totals.count; event++) {
		const bool shared = passes_of(diff, OLD, event) && passes_of(diff, NEW, event);
		if (shared != best_is_shared
			    ? shared
			    : passes_of(diff, side, event) > passes_of(diff, side, best)) {
			best = event;
			best_is_shared = shared;
		}
	}
	return best;
}

static void choose_events(struct block_diff *diff)
{
	struct comparison *comparison = diff->comparison;
	const event_id old = busiest_event(diff, OLD);
	const event_id new = passes_of(diff, NEW, old) ? old : busiest_event(diff, NEW);
	diff->events[OLD] = old;
	diff->events[NEW] = new;
	if (old != new)
		table_note(comparison->table, "event", true,
			   "OLD was sampled by %s and NEW by %s, which may favour different passes",
			   dictionary_event_name(comparison->dict, old),
			   dictionary_event_name(comparison->dict, new));

	for (event_id event = 0; event < comparison->dict->events.count; event++)
		if (event != old && event != new &&
		    (passes_of(diff, OLD, event) || passes_of(diff, NEW, event)))
			table_note(comparison->table, "event", true,
				   "the branches of event %s are left out; choose it with --event",
				   dictionary_event_name(comparison->dict, event));
	comparison_add_totals(comparison, diff->events);
}

static void note_waste(struct block_diff *diff, enum side side)
{
	const struct branch_totals totals =
		block_profile_totals(&diff->profiles[side], diff->events[side]);
	const double untimed = (double)totals.untimed / totals.entries;
	const double broken = (double)totals.broken / totals.entries;
	if (untimed > NOTABLE_WASTE)
		table_note(diff->comparison->table, "branches", true,
			   "%s: %.1f%% of the branches have no cycle count, and are left out",
			   side_name(side), 100 * untimed);
	if (broken > NOTABLE_WASTE)
		table_note(
			diff->comparison->table, "branches", true,
			"%s: %.1f%% of the branches are left out, since they are not in the function that the branch before led to",
			side_name(side), 100 * broken);
}

static void note_mixed_builds(struct block_diff *diff, enum side side)
{
	const uint64_t told = UINT64_MAX;
	struct pairmap builds = { 0 };
	vec_each(&diff->profiles[side].functions, function) {
		const struct function_key *key = &function->key;
		const uint64_t known = pairmap_get(&builds, key->dso, 0);
		if (!function->block_count || known == told || known == key->build + 1ULL)
			continue;
		pairmap_put(&builds, key->dso, 0, known ? told : key->build + 1ULL);
		if (known)
			table_note(
				diff->comparison->table, "builds", true,
				"%s has several builds of %s, which pair only with equal builds; give runs of one build",
				side_name(side),
				dictionary_string(diff->comparison->dict, key->dso));
	}
	pairmap_release(&builds);
}

static void add_offset(struct table *table, uint32_t offset)
{
	AUTO_FREE char *text = xasprintf("0x%" PRIx32, offset);
	table_add_text(table, text);
}

static void add_source_line(struct table *table, const struct dictionary *dict, frame_id frame)
{
	AUTO_BUFFER text = { 0 };
	key_style_add_srcline(&(struct key_style){ 0 }, dict,
			      frame_location(&dict->frames.items[frame], INNERMOST_LEVEL), &text);
	table_add_text(table, text.size ? buffer_text(&text) : NULL);
}

static void add_histograms(struct table *table, const struct block_row *row, size_t number)
{
	AUTO_BUFFER text = { 0 };
	buffer_add_decimal(&text, number);
	for (enum side side = OLD; side <= NEW; side++) {
		buffer_add_char(&text, ' ');
		if (row->blocks[side])
			cycle_stats_print_histogram(&row->blocks[side]->stats, &text);
		else
			buffer_add_char(&text, '-');
	}
	table_add_meta(table, "hist", buffer_text(&text));
}

static const char *match_name(const struct block_row *row)
{
	static const char *const names[] = { [MATCH_ADDRESS] = "address",
					     [MATCH_SOURCE] = "source",
					     [MATCH_AMBIGUOUS] = "ambiguous" };
	if (row->match)
		return names[row->match];
	return row->passes[OLD] ? "only-old" : "only-new";
}

static void add_row(struct comparison *comparison, const struct block_row *row, size_t number)
{
	struct table *table = comparison->table;
	const struct block *block = block_row_shown(row);
	if (row->solid)
		comparison_offer_to_gate(
			comparison, (struct gate_row){ .rise = row->delta, .cost = row->impact });
	table_add_decimal(table, row->baseline, 2);
	table_add_decimal(table, row->means[OLD], 2);
	table_add_decimal(table, row->means[NEW], 2);
	table_add_decimal(table, row->delta.value, 2);
	table_add_decimal(table, test_margin(&comparison->interval, row->delta), 2);
	table_add_number(table, row->passes[OLD]);
	table_add_number(table, row->passes[NEW]);
	table_add_decimal(table, row->impact, 2);
	table_add_text(table, match_name(row));
	if (block) {
		add_offset(table, block->start_offset);
		add_offset(table, block->end_offset);
		add_source_line(table, comparison->dict, block->start);
		add_source_line(table, comparison->dict, block->end);
		add_histograms(table, row, number);
	}
	table_add_text(table, dictionary_string(comparison->dict, row->function->key.dso));
	table_add_text(table, dictionary_string(comparison->dict, row->function->name));
	if (!block)
		table_add_decimal(table, row->unpaired, 2);
}

static bool fill_table(struct comparison *comparison, const block_rows *rows, struct error *err)
{
	const struct plan *plan = comparison->plan;
	struct table *table = comparison->table;
	table_add_standard_columns(
		table,
		"baseline old_cycles new_cycles delta ci95 old_count new_count impact match");
	const size_t first_name = table->columns.count;
	table_add_standard_columns(table, plan->by_function
						  ? "dso sym unpaired"
						  : "start end start_line end_line dso sym");
	AUTO(block_code) *code = plan->annotate ? block_code_new(comparison, err) : NULL;
	if (plan->annotate && !code)
		return false;

	double unjudged = 0;
	for (size_t i = 0; i < rows->count; i++) {
		add_row(comparison, &rows->items[i], i);
		if (code && !block_code_add_cells(code, &rows->items[i], err))
			return false;
		unjudged += rows->items[i].unjudged;
	}
	if (code)
		block_code_add_notes(code);
	comparison_explain_if_empty(comparison);
	comparison_judge(comparison, first_name, table_column(table, "sym") + 1 - first_name);
	if (plan->gated && unjudged > plan->fail_over)
		table_note(
			comparison->table, "unjudged", true,
			"--fail-over did not judge %.2f%% of NEW's cycles, in blocks that have no sure partner or too few samples; -c ratio sees new code too",
			unjudged);
	return true;
}

static bool compare(struct block_diff *diff, struct error *err)
{
	struct comparison *comparison = diff->comparison;
	table_add_meta(comparison->table, "diff",
		       comparison->plan->by_function ? "functions" : "blocks");
	choose_events(diff);
	for (enum side side = OLD; side <= NEW; side++) {
		block_profile_finish(&diff->profiles[side], comparison->dict, diff->events[side]);
		note_waste(diff, side);
		note_mixed_builds(diff, side);
	}
	pair_functions(&diff->partners, &diff->profiles[OLD], &diff->profiles[NEW],
		       comparison->dict);
	vec_each(&diff->profiles[OLD].functions, function)
		if (partner_of(&diff->partners, function))
			pair_blocks(&diff->partners, function,
				    partner_of(&diff->partners, function), comparison->dict);

	block_rows rows = { 0 };
	block_rows_fill(&rows, comparison, diff->profiles, diff->events, &diff->partners);
	const bool done = fill_table(comparison, &rows, err);
	vec_release(&rows);
	return done;
}

bool block_diff(struct comparison *comparison, struct error *err)
{
	struct block_diff diff = { .comparison = comparison };
	const struct run_consumer consumer = { &diff, add_sample, end_run };
	const bool done = runs_read(comparison, &consumer, err) && compare(&diff, err);
	block_profile_release(&diff.profiles[OLD]);
	block_profile_release(&diff.profiles[NEW]);
	pairmap_release(&diff.partners.links);
	return done;
}
