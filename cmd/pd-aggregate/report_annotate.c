/* The table of --annotate: chooses the functions whose instructions become its rows. */
#include "cmd/pd-aggregate/annotate_notes.h"
#include "cmd/pd-aggregate/annotate_rows.h"
#include "cmd/pd-aggregate/report.h"

#define USUAL_FUNCTION_COUNT 5

struct candidate {
	const struct code_function *function;
	struct counted_listing *counted; /* NULL unless it is chosen */
	uint64_t rank;
};

struct annotation {
	struct report report;
	struct code_profile *code;
	struct annotate_notes notes;
	VEC(struct candidate) candidates; /* by event, and then hottest first */
};

static void annotation_release(struct annotation *annotation)
{
	vec_each(&annotation->candidates, candidate)
		counted_listing_free(candidate->counted);
	vec_release(&annotation->candidates);
	annotate_notes_release(&annotation->notes);
	code_profile_free(annotation->code);
	report_release(&annotation->report);
}

static bool read_samples(struct annotation *annotation, struct error *err)
{
	struct profile *profile = annotation->report.profile;
	for (struct sample sample; profile_next(profile, &sample, NULL, err);)
		code_profile_add(annotation->code, &sample);
	if (error_is_set(err))
		return false;
	if (profile->samples_read && !remarks_have_code(&profile->remarks))
		return fail(
			err,
			"--annotate: the stream holds no code; put `pd-symbolize --code` before this stage, where it can find the binaries");
	code_profile_finish(annotation->code);
	return true;
}

static int by_event(const void *left, const void *right, void *dict)
{
	const struct code_function *a = ((const struct candidate *)left)->function;
	const struct code_function *b = ((const struct candidate *)right)->function;
	return compare_events_by_name(&a->event, &b->event, dict) ?: COMPARE(a, b);
}

static void list_candidates(struct annotation *annotation)
{
	const struct profile *profile = annotation->report.profile;
	vec_each(&annotation->code->functions, function)
		if (profile_shows(profile, function->frame))
			vec_push(&annotation->candidates,
				 (struct candidate){ .function = function });
	vec_sort(&annotation->candidates, by_event, profile->dict);
}

/* Chooses among the candidates of one event. */
static bool choose(struct annotation *annotation, struct candidate *first,
		   const struct candidate *end, struct error *err)
{
	const struct plan *plan = annotation->report.plan;
	const struct profile *profile = annotation->report.profile;
	const event_id event = first->function->event;
	const bool are_named = name_filter_uses(profile->options.filter, FILTER_SYMBOLS);
	const bool is_limited = are_named || plan->top || plan->percent_limit > 0;
	const uint64_t most = is_limited ? plan->top ?: UINT64_MAX : USUAL_FUNCTION_COUNT;
	struct function_sum rest = { 0 };
	uint64_t rank = 0;
	for (struct candidate *next = first; next < end; next++) {
		const struct code_function *function = next->function;
		if (rank == most ||
		    percent(function->self.period, profile_total(profile, event).period) <
			    plan->percent_limit) {
			if (!is_limited && function->self.samples)
				function_sum_add(&rest, function);
			continue;
		}
		AUTO(counted_listing) *counted =
			counted_listing_new(annotation->code, function, err);
		if (!counted)
			return false;
		if (counted->listing->insns.count) {
			annotate_note_function(&annotation->notes, function, counted);
			*next = (struct candidate){ function, TAKE(counted), ++rank };
		} else if (are_named || function->self.samples) {
			annotate_note_skipped(&annotation->notes, function,
					      counted->listing->why_not);
		}
	}
	/* It is usual to pass over the kernel on the way to the hottest code that there is. */
	annotate_tell_skipped(&annotation->notes, are_named || !rank);
	annotate_note_rest(&annotation->notes, &rest);
	annotate_note_branches(&annotation->notes, event,
			       code_profile_totals(annotation->code, event));
	return true;
}

static bool choose_for_each_event(struct annotation *annotation, struct error *err)
{
	struct candidate *all = annotation->candidates.items;
	for (size_t first = 0, end = 0; first < annotation->candidates.count; first = end) {
		while (end < annotation->candidates.count &&
		       all[end].function->event == all[first].function->event)
			end++;
		if (!choose(annotation, all + first, all + end, err))
			return false;
	}
	return true;
}

static bool add_rows(struct annotation *annotation, struct error *err)
{
	const struct report *report = &annotation->report;
	struct annotate_rows rows = { .table = report->table,
				      .profile = report->profile,
				      .code = annotation->code,
				      .style = &report->plan->keys.style };
	annotate_add_columns(&rows);
	if (report->plan->unfold)
		table_add_meta(report->table, "fold", "none");
	vec_each(&annotation->candidates, next) {
		if (!table_spill(report->table, err))
			return false;
		if (next->counted)
			annotate_add_rows(&rows, next->function, next->counted, next->rank);
	}
	return true;
}

bool report_annotate(struct profile *profile, const struct plan *plan, struct table *table,
		     struct error *err)
{
	__attribute__((cleanup(annotation_release))) struct annotation annotation = {
		.report = { .profile = profile, .plan = plan, .table = table },
		.code = code_profile_new(profile),
		.notes = { .table = table, .profile = profile },
	};
	if (!read_samples(&annotation, err))
		return false;
	list_candidates(&annotation);
	report_count_samples(&annotation.report);
	report_add_head(&annotation.report, annotation.candidates.count);
	return choose_for_each_event(&annotation, err) && add_rows(&annotation, err);
}
