/* --heatmap: gathers the weight over time, and what to say of it. */
#include "cmd/pd-format/heat/plot.h"
#include "common/sample/origin.h"

#define TIMES_CURE                                                                                 \
	"record without --no-timestamp, and give pd-aggregate --samples the key time, as in --sort time,comm"

static void warn(const struct export *export, struct page *head, const char *note)
{
	page_add_note(head, note);
	if (!export->plan->reading.inputs.quiet)
		tell("%s", note);
}

/* Whether --time may have left out samples between the first that is drawn and the last. */
static bool has_holes(const struct inputs *inputs, const struct cells *cells)
{
	const struct time_range times = cells->times;
	if (inputs->count > 1 && selection_time_needs(inputs->selection))
		return true;
	return selection_overlap(inputs->selection, times.first, times.last + 1).nanoseconds <=
	       times.last - times.first;
}

static void add_notes(const struct export *export, const struct heat *heat, struct page *head)
{
	const struct cells *cells = heat->cells;
	struct total shown = cells->timed;
	total_add(&shown, cells->untimed);
	page_note_filters(head, shown, heat->total, heat->by_samples);
	AUTO_FREE char *choice = export_tell_choice(export);
	if (choice)
		page_add_note(head, choice);
	if (cells->untimed.samples) {
		AUTO_FREE char *note = xasprintf(
			"%.2f%% of the weight is not drawn, as its samples have no time; %s",
			share_of(cells->untimed, heat->total, heat->by_samples), TIMES_CURE);
		warn(export, head, note);
	}
	if (cells->list.count && has_holes(&export->plan->reading.inputs, cells))
		page_add_note(
			head,
			"--time may have left holes in this map, and a span that reaches into one selects the samples there too");
	vec_each(&export->profile->findings, finding)
		page_add_note(head, finding->text);
}

static bool draw(const struct export *export, event_id event, struct cells *cells,
		 struct error *err)
{
	const char *name = dictionary_event_name(export->dict, event);
	if (cells->untimed.samples && !cells->list.count)
		return fail(err, "--heatmap needs times, and the samples of %s have none; %s", name,
			    TIMES_CURE);
	cells_finish(cells);
	const struct total total = profile_total(export->profile, event);
	const struct heat heat = { cells, total, export->plan->by_samples || !total.period };

	AUTO_BUFFER text = { 0 };
	AUTO_BUFFER origin = { 0 };
	struct page head = { .out = &text, .unit = page_unit_of(export, event) };
	origins_summarize(&export->profile->remarks, &origin);
	page_add_title(&head, export->plan->title ?: "Heat map");
	page_add_total(&head, name, total, heat.by_samples ? "; colours count samples" : "",
		       buffer_text(&origin));
	add_notes(export, &heat, &head);
	heat_write_svg(&heat, &head, output_buffer(export->out));
	return true;
}

static bool write_samples(struct export *export, struct error *err)
{
	VEC(struct cells) by_event = { 0 };
	for (struct sample sample; export_next(export, &sample, err);)
		cells_add(vec_at(&by_event, sample.event), &sample);
	const event_id event = export_main_event(export);
	const bool done = !error_is_set(err) && draw(export, event, vec_at(&by_event, event), err);
	vec_each(&by_event, cells)
		cells_release(cells);
	vec_release(&by_event);
	return done;
}

const struct format format_heatmap = { "heatmap",
				       "an SVG of weight over time, which gives each --time",
				       SETTING_WEIGHT | SETTING_TITLE,
				       .write_samples = write_samples };
