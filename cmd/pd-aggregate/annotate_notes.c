#include "cmd/pd-aggregate/annotate_notes.h"

#include <inttypes.h>

#include "cmd/pd-aggregate/report.h"
#include "common/base/short_names.h"

/* Percentages from which a misfit matters. Interrupts and signals break a few runs of any program.
 */
#define MANY_STRAY_HITS 1
#define MANY_STRAY_RUNS 5

void annotate_notes_release(struct annotate_notes *notes)
{
	interner_release(&notes->reasons);
	vec_release(&notes->skipped);
	pairmap_release(&notes->stale_files);
}

static const char *name_of(const struct annotate_notes *notes, const struct code_function *function,
			   struct buffer *text)
{
	struct dictionary *dict = notes->profile->dict;
	const struct frame frame = dict->frames.items[function->frame];
	if (frame.symbol.level_count)
		short_name(text, dictionary_string(dict, frame.symbol.levels[0].function));
	else
		buffer_printf(text, "the unnamed addresses in %s",
			      dictionary_module_name(dict, frame.module));
	return buffer_text(text);
}

/* Appends "12.3% of cycles". */
static void add_share(const struct annotate_notes *notes, event_id event, uint64_t period,
		      struct buffer *text)
{
	const double share = percent(period, profile_total(notes->profile, event).period);
	if (period && share < 0.1)
		buffer_add_text(text, "under 0.1%");
	else
		buffer_printf(text, "%.1f%%", share);
	buffer_printf(text, " of %s", dictionary_event_name(notes->profile->dict, event));
}

/* "f and 2 more functions (12.3% of cycles)". */
static const char *describe_sum(const struct annotate_notes *notes, const struct function_sum *sum,
				struct buffer *text)
{
	name_of(notes, sum->hottest, text);
	if (sum->count > 1)
		buffer_printf(text, " and %" PRIu64 " more function%s", sum->count - 1,
			      sum->count > 2 ? "s" : "");
	buffer_add_text(text, " (");
	add_share(notes, sum->hottest->event, sum->period, text);
	buffer_add_char(text, ')');
	return buffer_text(text);
}

static void note_stale_source(struct annotate_notes *notes, const struct listing *listing)
{
	vec_each(&listing->insns, insn) {
		const struct source_place *place = &listing->places.items[insn->place];
		const string_id file = place->location.file;
		if (place->source_state == SOURCE_SOUND ||
		    pairmap_get(&notes->stale_files, file, place->source_state))
			continue;
		pairmap_put(&notes->stale_files, file, place->source_state, 1);
		table_note(
			notes->table, "stale-source", true,
			"%s %s, so the text shown may not be that of its lines; restore the file and run pd-symbolize --code again, or rebuild and record again",
			dictionary_string(notes->profile->dict, file),
			place->source_state == SOURCE_NEWER
				? "is newer than the binary"
				: "has another checksum than the file that was compiled");
	}
}

static void note_stray_hits(struct annotate_notes *notes, const struct code_function *function,
			    const struct counted_listing *counted, const char *name)
{
	struct total in_rows = { 0 };
	for (size_t i = 0; i < counted->listing->insns.count; i++)
		total_add(&in_rows, counted->counts[i].self);
	const struct total beyond = { function->self.samples - in_rows.samples,
				      function->self.period - in_rows.period };
	const uint64_t inside = counted->stray_hits.samples - beyond.samples;
	if (beyond.samples) {
		AUTO_BUFFER share = { 0 };
		add_share(notes, function->event, beyond.period, &share);
		table_note(
			notes->table, "stray-samples",
			percent(beyond.samples, function->self.samples) >= MANY_STRAY_HITS,
			"%" PRIu64
			" of the samples in %s (%s) lie beyond its code, and are in no row; --sort symoff lists them",
			beyond.samples, name, buffer_text(&share));
	}
	if (percent(inside, function->self.samples) >= MANY_STRAY_HITS)
		table_note(
			notes->table, "stray-samples", true,
			"%.1f%% of the samples in %s lie inside an instruction, and are counted at it; the code may have been patched as it ran, or come from another build",
			percent(inside, function->self.samples), name);
}

static void note_stray_runs(struct annotate_notes *notes, const struct code_function *function,
			    const struct counted_listing *counted, const char *name)
{
	uint64_t runs = 0;
	vec_each(&function->runs, run)
		runs += run->count;
	if (percent(counted->stray_runs, runs) >= MANY_STRAY_RUNS)
		table_note(
			notes->table, "stray-branches", true,
			"%.1f%% of the blocks recorded in %s do not fit its code, so its executions are too low; the records may lack some kinds of branch, which `perf record -b` keeps, or the code may come from another build",
			percent(counted->stray_runs, runs), name);
}

void annotate_note_function(struct annotate_notes *notes, const struct code_function *function,
			    const struct counted_listing *counted)
{
	AUTO_BUFFER text = { 0 };
	const char *name = name_of(notes, function, &text);
	note_stale_source(notes, counted->listing);
	note_stray_hits(notes, function, counted, name);
	note_stray_runs(notes, function, counted, name);
}

void annotate_note_skipped(struct annotate_notes *notes, const struct code_function *function,
			   const char *why_not)
{
	why_not = why_not ?: "its listing is empty";
	const uint32_t reason = interner_add(&notes->reasons, why_not, strlen(why_not));
	function_sum_add(vec_at(&notes->skipped, reason), function);
}

void annotate_tell_skipped(struct annotate_notes *notes, bool urgent)
{
	for (size_t reason = 0; reason < notes->skipped.count; reason++) {
		AUTO_BUFFER text = { 0 };
		table_note(notes->table, "no-code", urgent, "there is no code for %s: %s",
			   describe_sum(notes, &notes->skipped.items[reason], &text),
			   (const char *)notes->reasons.keys.items[reason].bytes);
	}
	interner_release(&notes->reasons);
	notes->skipped.count = 0;
}

void annotate_note_rest(struct annotate_notes *notes, const struct function_sum *rest)
{
	AUTO_BUFFER text = { 0 };
	if (rest->period)
		table_note(notes->table, NOTE_HINT, false, "to see %s too, use --top or --symbols",
			   describe_sum(notes, rest, &text));
}

void annotate_note_branches(struct annotate_notes *notes, event_id event, struct run_totals totals)
{
	const char *name = dictionary_event_name(notes->profile->dict, event);
	const double broken = percent(totals.broken, totals.runs + totals.broken);
	if (totals.filtered)
		table_note(
			notes->table, "filtered-branches", true,
			"the branch records of %" PRIu64
			" sample%s of %s hold only some kinds of branch, and so cannot say how often an instruction ran; record with `perf record -b`",
			totals.filtered, totals.filtered > 1 ? "s" : "", name);
	if (broken >= MANY_STRAY_RUNS)
		table_note(
			notes->table, "stray-branches", false,
			"%.1f%% of the blocks of %s do not begin and end in one named function, and are not counted",
			broken, name);
}
