/* --firefox: the Firefox Profiler's "processed profile". Its loader upgrades old versions, so this
 * stays at one. */
#include <ctype.h>
#include <inttypes.h>

#include "cmd/pd-format/firefox/tracks.h"
#include "cmd/pd-format/shared/export.h"
#include "cmd/pd-format/shared/json.h"
#include "common/base/event_name.h"
#include "common/sample/origin.h"

#define FORMAT_VERSION "60"
#define USUAL_INTERVAL 1000000
#define LEAST_INTERVAL 1000

/* From the least fit to give the call tree, to the fittest. The first three make markers. */
enum role {
	ROLE_UNSEEN,
	ROLE_TRACEPOINT,
	ROLE_SPAN,
	ROLE_WAIT,
	ROLE_COUNTER,
	ROLE_CLOCK,
};

struct event_facts {
	enum role role;
	bool is_wall;
	bool has_durations; /* its periods are nanoseconds */
	struct total running; /* of the samples that are no waits or spans */
	struct interner labels; /* the names that its markers have */
	bool has_markers;
};

struct firefox {
	struct export *export;
	struct shared_tables *tables;
	VEC(struct event_facts) events;
	VEC(struct track) tracks;
	struct pairmap track_index;
	uint64_t first_time, last_time, untimed;
	struct buffer text;
};

static void firefox_release(struct firefox *file)
{
	shared_tables_free(file->tables);
	vec_each(&file->events, event)
		interner_release(&event->labels);
	vec_release(&file->events);
	vec_each(&file->tracks, track)
		track_release(track);
	vec_release(&file->tracks);
	pairmap_release(&file->track_index);
	buffer_release(&file->text);
}

static enum role role_of(const char *name, const struct sample *sample)
{
	const struct name_part bare = event_name_parse(name).bare;
	if (!strcmp(name, "offcpu-time") || !strcmp(name, "span-time"))
		return *name == 'o' ? ROLE_WAIT : ROLE_SPAN;
	if (sample->raw_format || memchr(bare.text, ':', bare.size))
		return ROLE_TRACEPOINT;
	return event_name_is(name, "cpu-clock") || event_name_is(name, "task-clock") ||
			       event_name_is(name, "cycles") || event_name_is(name, "cpu-cycles")
		       ? ROLE_CLOCK
		       : ROLE_COUNTER;
}

static struct event_facts *facts_of(struct firefox *file, const struct sample *sample)
{
	struct event_facts *facts = vec_at(&file->events, sample->event);
	if (unlikely(!facts->role)) {
		const char *name = dictionary_event_name(file->export->dict, sample->event);
		facts->is_wall = !strcmp(name, "wall-time");
		facts->role = facts->is_wall ? ROLE_CLOCK : role_of(name, sample);
		facts->has_durations = export_is_timed(file->export, sample->event);
	}
	return facts;
}

static struct track *track_of(struct firefox *file, const struct sample *sample)
{
	const uint64_t ids = (uint64_t)sample->pid << 32 | sample->tid;
	uint64_t number = pairmap_get(&file->track_index, ids, thread_stand_in(sample));
	if (!number) {
		vec_push(&file->tracks, (struct track){ .pid = sample->pid, .tid = sample->tid });
		number = file->tracks.count;
		pairmap_put(&file->track_index, ids, thread_stand_in(sample), number);
	}
	struct track *track = &file->tracks.items[number - 1];
	if (sample->time >= track->named_at) {
		track->named_at = sample->time;
		track->name = comm_name(file->export->dict, sample->comm);
	}
	return track;
}

/* With a prefix, since the viewer has its own ideas about types such as Network. */
static void add_marker_type(struct firefox *file, struct buffer *out, event_id event)
{
	file->text.size = 0;
	buffer_printf(&file->text, "perf %s", dictionary_event_name(file->export->dict, event));
	json_add_string(out, buffer_text(&file->text));
}

/* A label keeps its @, and so cannot be taken for a member that the format defines. */
static void add_label_key(struct firefox *file, struct buffer *out, const char *name)
{
	file->text.size = 0;
	buffer_add_char(&file->text, '@');
	buffer_add_text(&file->text, name);
	json_add_string(out, buffer_text(&file->text));
}

static void add_marker(struct firefox *file, struct track *track, const struct sample *sample,
		       struct marker marker, uint32_t stack)
{
	struct event_facts *facts = &file->events.items[sample->event];
	struct buffer *data = &track->marker_data;
	facts->has_markers = true;
	marker.data = data->size;
	buffer_add_text(data, "{\"type\":");
	add_marker_type(file, data, sample->event);
	buffer_printf(data, ",\"cause\":{\"stack\":%" PRIu32 "}", stack);
	struct label label;
	for (struct labels labels = sample->labels; labels_next(&labels, &label);) {
		interner_add(&facts->labels, label.name, strlen(label.name));
		buffer_add_char(data, ',');
		add_label_key(file, data, label.name);
		buffer_add_char(data, ':');
		json_add_string(data, label.value);
	}
	buffer_add_char(data, '}');
	marker.data_size = data->size - marker.data;
	vec_push(&track->markers, marker);
}

static void add_sample(struct firefox *file, const struct sample *sample)
{
	struct event_facts *facts = facts_of(file, sample);
	struct track *track = track_of(file, sample);
	const bool waits =
		facts->role == ROLE_WAIT || (facts->is_wall && sample_state_is_waiting(sample));
	const bool lasts = (waits || facts->role == ROLE_SPAN) && facts->has_durations;
	const uint32_t stack = shared_tables_stack(file->tables, sample, waits);
	const bool by_samples = file->export->plan->by_samples;
	vec_push(&track->samples,
		 (struct track_sample){ sample->time, weigh(total_of(sample), by_samples),
					sample->event, stack, lasts && !by_samples });
	if (!lasts)
		total_add(&facts->running, total_of(sample));
	if (sample->time == NO_TIME) {
		file->untimed += sample->count;
		return;
	}

	const uint64_t duration = lasts && sample->period <= sample->time ? sample->period : 0;
	if (sample->time - duration < file->first_time)
		file->first_time = sample->time - duration;
	if (sample->time > file->last_time)
		file->last_time = sample->time;
	if (!waits && facts->role > ROLE_WAIT)
		return;
	const char *name =
		waits ? "waiting" : dictionary_event_name(file->export->dict, sample->event);
	add_marker(file, track, sample,
		   (struct marker){ sample->time, duration,
				    shared_tables_string(file->tables, name),
				    .category = waits ? CATEGORY_WAITING : CATEGORY_TRACEPOINT },
		   stack);
}

static event_id choose_event(const struct firefox *file)
{
	const struct profile *profile = file->export->profile;
	event_id best = 0;
	for (event_id event = 1; event < file->events.count; event++) {
		const int fitter = COMPARE(file->events.items[event].role, file->events.items[best].role) ?:
			COMPARE(profile_total(profile, event).samples, profile_total(profile, best).samples) ?:
			compare_events_by_name(&best, &event, file->export->dict);
		best = fitter > 0 ? event : best;
	}
	return best;
}

static struct track_style choose_style(struct firefox *file)
{
	const event_id event = choose_event(file);
	const struct event_facts *facts = vec_at(&file->events, event);
	const uint64_t interval = facts->has_durations && facts->running.samples
					  ? facts->running.period / facts->running.samples
					  : USUAL_INTERVAL;
	const struct plan *plan = file->export->plan;
	const bool measures_cpu = facts->role == ROLE_CLOCK && !facts->is_wall &&
				  !plan->by_samples && !plan->reading.weight.kind;
	return (struct track_style){
		.cpu_unit = !measures_cpu	   ? NULL
			    : facts->has_durations ? "ns"
						   : "variable CPU cycles",
		.event = event,
		.is_timed = facts->has_durations && !plan->by_samples,
		.interval = interval < LEAST_INTERVAL ? LEAST_INTERVAL : interval,
		.start = file->first_time == NO_TIME ? 0 : file->first_time,
	};
}

/* The viewer lists these in the panel about the profile. */
static void add_entry(struct buffer *out, const char *label, const char *value)
{
	buffer_printf(out, "%s{\"label\":\"%s\",\"format\":\"string\",\"value\":",
		      out->bytes[out->size - 1] == '[' ? "" : ",\n", label);
	json_add_string(out, value);
	buffer_add_char(out, '}');
}

static void warn(const struct firefox *file, struct buffer *out, char *text)
{
	add_entry(out, "Note", text);
	if (!file->export->plan->reading.inputs.quiet)
		tell("%s", text);
	free(text);
}

static void add_remarks(struct firefox *file, struct buffer *out, const struct track_style *style)
{
	const struct export *export = file->export;
	const char *name = dictionary_event_name(export->dict, style->event);
	buffer_add_text(out, "\"extra\":[{\"label\":\"pd\",\"entries\":[");
	AUTO_FREE char *weight = xasprintf("%s, in %s", name,
		export->plan->by_samples ? "samples" : profile_unit(export->profile, style->event) ?: "events");
	add_entry(out, "Weight", weight);
	AUTO_BUFFER text = { 0 };
	buffer_add_time(&text, style->start);
	add_entry(out, "Start, for --time", buffer_text(&text));
	text.size = 0;
	origins_summarize(&export->profile->remarks, &text);
	if (text.size)
		add_entry(out, "From", buffer_text(&text));
	vec_each(&export->profile->findings, finding)
		add_entry(out, "Note", finding->text);

	text.size = 0;
	for (event_id event = 0; event < file->events.count; event++)
		if (event != style->event && file->events.items[event].role > ROLE_WAIT)
			buffer_printf(&text, "%s%s", text.size ? ", " : "",
				      dictionary_event_name(export->dict, event));
	if (text.size)
		warn(file, out,
		     xasprintf(
			     "--firefox holds the samples of one event: took %s, and left out %s; choose with --event",
			     name, buffer_text(&text)));
	if (file->untimed)
		warn(file, out,
		     xasprintf(
			     "%" PRIu64
			     " samples have no time, so they lie at the start of the timeline and make no markers",
			     file->untimed));
	buffer_add_text(out, "]}]");
}

/* A marker's description is a template, in which only a plain name is safe. */
static bool suits_template(const char *name)
{
	while (isalnum((uint8_t)*name) || *name == '_')
		name++;
	return !*name;
}

static void add_schema(struct firefox *file, struct buffer *out, event_id event)
{
	const struct interner *labels = &file->events.items[event].labels;
	AUTO_BUFFER description = { 0 };
	buffer_add_text(out, "{\"name\":");
	add_marker_type(file, out, event);
	buffer_add_text(
		out,
		",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"],\"fields\":[");
	vec_each(&labels->keys, label) {
		const char *name = label->bytes;
		buffer_add_text(out, label == labels->keys.items ? "{\"key\":" : ",{\"key\":");
		add_label_key(file, out, name);
		buffer_add_text(out, ",\"label\":");
		json_add_string(out, name);
		buffer_add_text(out, ",\"format\":\"string\"}");
		if (suits_template(name))
			buffer_printf(&description, "%s%s={marker.data.@%s}",
				      description.size ? " " : "", name, name);
	}
	buffer_printf(out, "],\"tableLabel\":\"%s\",\"chartLabel\":\"%s\"}",
		      buffer_text(&description), buffer_text(&description));
}

static void add_meta(struct firefox *file, struct buffer *out, const struct track_style *style)
{
	buffer_add_text(out, "\"meta\":{\"preprocessedProfileVersion\":" FORMAT_VERSION
			     ",\"version\":24,\"startTime\":0,\"processType\":0,\"stackwalk\":1,"
			     "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
			     "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
			     "\"importedFrom\":\"pd-format " PD_VERSION "\",\"product\":");
	json_add_string(out, file->export->plan->title
				     ?: dictionary_event_name(file->export->dict, style->event));
	buffer_add_text(out, ",\"interval\":");
	add_milliseconds(out, style->interval);
	/* Without these, the timeline would end with the samples and hide any markers beyond. */
	buffer_add_text(out, ",\"profilingStartTime\":0,\"profilingEndTime\":");
	add_milliseconds(out, file->last_time - style->start + style->interval);
	if (style->cpu_unit)
		buffer_printf(
			out,
			",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"%s\"}",
			style->cpu_unit);
	buffer_add_text(out, ",\n");
	add_categories(out);
	buffer_add_text(out, ",\n");
	add_remarks(file, out, style);
	buffer_add_text(out, ",\n\"markerSchema\":[");
	for (event_id event = 0, count = 0; event < file->events.count; event++) {
		if (!file->events.items[event].has_markers)
			continue;
		buffer_add_text(out, count++ ? ",\n" : "");
		add_schema(file, out, event);
	}
	buffer_add_text(out, "]}");
}

/* A process's main thread comes first. */
static int by_ids(const void *left, const void *right, void *context)
{
	(void)context;
	const struct track *a = left, *b = right;
	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid != a->pid, b->tid != b->pid) ?: COMPARE(a->tid, b->tid) ?: strcmp(a->name, b->name);
}

static bool write_samples(struct export *export, struct error *err)
{
	__attribute__((cleanup(firefox_release))) struct firefox file = {
		.export = export, .tables = shared_tables_new(export->dict), .first_time = NO_TIME
	};
	for (struct sample sample; export_next(export, &sample, err);)
		add_sample(&file, &sample);
	if (error_is_set(err))
		return false;
	/* The viewer opens no profile without a thread. */
	if (!file.tracks.count)
		vec_push(&file.tracks,
			 (struct track){ .pid = NO_ID, .tid = NO_ID, .name = "no samples" });

	const struct track_style style = choose_style(&file);
	struct buffer *text = output_buffer(export->out);
	buffer_add_char(text, '{');
	add_meta(&file, text, &style);
	buffer_add_text(text, ",\n");
	if (!shared_tables_write(file.tables, export->out, err))
		return false;
	buffer_add_text(text, ",\n\"pages\":[],\"threads\":[");
	vec_sort(&file.tracks, by_ids, NULL);
	for (size_t i = 0; i < file.tracks.count; i++) {
		struct track *track = &file.tracks.items[i];
		const bool starts_process =
			!i || track->pid == NO_ID || track->pid != track[-1].pid;
		track->process_name = starts_process ? track->name : track[-1].process_name;
		buffer_add_text(text, i ? ",\n" : "\n");
		if (!track_write(track, i, &style, export->out, err))
			return false;
	}
	buffer_add_text(text, "]}\n");
	return true;
}

const struct format format_firefox = { "firefox", "a Firefox Profiler file, with a timeline",
				       SETTING_WEIGHT | SETTING_TITLE, .needs = NEEDS_STACKS,
				       .write_samples = write_samples };
