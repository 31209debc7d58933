#include "cmd/pd-format/firefox/tracks.h"

#include <inttypes.h>

#include "cmd/pd-format/shared/json.h"

#define NANOSECONDS_IN_A_MILLISECOND 1000000
/* About as many as a timeline has pixels. */
#define MOST_PIECES 2000

void track_release(struct track *track)
{
	vec_release(&track->samples);
	vec_release(&track->markers);
	buffer_release(&track->marker_data);
}

void add_milliseconds(struct buffer *out, uint64_t nanoseconds)
{
	buffer_add_decimal(out, nanoseconds / NANOSECONDS_IN_A_MILLISECOND);
	uint64_t rest = nanoseconds % NANOSECONDS_IN_A_MILLISECOND;
	if (rest)
		buffer_add_char(out, '.');
	for (uint64_t unit = NANOSECONDS_IN_A_MILLISECOND / 10; rest; rest %= unit, unit /= 10)
		buffer_add_char(out, (char)('0' + rest / unit));
}

static void keep_event(struct track *track, const struct track_style *style)
{
	size_t kept = 0;
	vec_each(&track->samples, sample) {
		if (sample->event != style->event)
			continue;
		sample->is_stretch &= sample->time != NO_TIME && sample->weight <= sample->time;
		sample->time = sample->time == NO_TIME ? style->start : sample->time;
		track->samples.items[kept++] = *sample;
	}
	track->samples.count = kept;
}

/* The viewer draws a sample halfway to its neighbours, and a selection takes it whole or not at
 * all. So a wait becomes pieces, spread over its time, whose weights add up to its own. */
static void split_stretches(struct track *track, const struct track_style *style)
{
	uint64_t step = 0;
	vec_each(&track->samples, sample)
		if (sample->is_stretch &&
		    __builtin_add_overflow(step, sample->weight / MOST_PIECES, &step))
			step = UINT64_MAX;
	step = step > style->interval ? step : style->interval;
	for (size_t i = 0, count = track->samples.count; i < count; i++) {
		const struct track_sample whole = track->samples.items[i];
		if (!whole.is_stretch || whole.weight <= style->interval)
			continue;
		/* The first and last are short, so that the edges are drawn where they are. */
		const uint64_t edge = style->interval / 2 ?: 1;
		struct track_sample piece = whole;
		for (uint64_t left = whole.weight; left; left -= piece.weight) {
			const bool is_edge = left == whole.weight || left <= edge;
			piece.weight = is_edge ? (left < edge ? left : edge)
					       : (left - edge < step ? left - edge : step);
			piece.time = whole.time - left + piece.weight / 2;
			if (left == whole.weight)
				track->samples.items[i] = piece;
			else
				vec_push(&track->samples, piece);
		}
	}
}

static int earliest_sample_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct track_sample *a = left, *b = right;
	return COMPARE(a->time, b->time) ?: COMPARE(a->stack, b->stack);
}

static int earliest_marker_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct marker *a = left, *b = right;
	return COMPARE(a->end - a->duration, b->end - b->duration) ?: COMPARE(a->data, b->data);
}

/* Appends `,"NAME":[...]`, in which the statements append the value for each `item` of the list. */
#define ADD_COLUMN(out, name, list, item, ...)                                                     \
	({                                                                                         \
		buffer_add_text(out, ",\"" name "\":[");                                           \
		vec_each(list, item) {                                                             \
			if ((item) != (list)->items)                                               \
				buffer_add_char(out, ',');                                         \
			__VA_ARGS__;                                                               \
		}                                                                                  \
		buffer_add_char(out, ']');                                                         \
	})

static void add_samples(struct buffer *out, const struct track *track,
			const struct track_style *style)
{
	buffer_printf(out, ",\n\"samples\":{\"length\":%zu,\"weightType\":\"%s\"",
		      track->samples.count, style->is_timed ? "tracing-ms" : "samples");
	ADD_COLUMN(out, "stack", &track->samples, sample, buffer_add_decimal(out, sample->stack));
	ADD_COLUMN(out, "time", &track->samples, sample,
		   add_milliseconds(out, sample->time - style->start));
	ADD_COLUMN(out, "weight", &track->samples, sample,
		   (style->is_timed ? add_milliseconds : buffer_add_decimal)(out, sample->weight));
	if (style->cpu_unit)
		ADD_COLUMN(out, "threadCPUDelta", &track->samples, sample,
			   buffer_add_decimal(out, sample->weight));
	buffer_add_char(out, '}');
}

static void add_markers(struct buffer *out, const struct track *track, uint64_t start)
{
	buffer_printf(out, ",\n\"markers\":{\"length\":%zu", track->markers.count);
	ADD_COLUMN(out, "name", &track->markers, marker, buffer_add_decimal(out, marker->name));
	ADD_COLUMN(out, "category", &track->markers, marker,
		   buffer_add_decimal(out, marker->category));
	ADD_COLUMN(out, "phase", &track->markers, marker,
		   buffer_add_char(out, marker->duration ? '1' : '0'));
	ADD_COLUMN(out, "startTime", &track->markers, marker,
		   add_milliseconds(out, marker->end - marker->duration - start));
	ADD_COLUMN(out, "endTime", &track->markers, marker,
		   marker->duration ? add_milliseconds(out, marker->end - start)
				    : buffer_add_text(out, "null"));
	ADD_COLUMN(out, "data", &track->markers, marker,
		   buffer_add(out, track->marker_data.bytes + marker->data, marker->data_size));
	buffer_add_char(out, '}');
}

bool track_write(struct track *track, size_t number, const struct track_style *style,
		 struct output *out, struct error *err)
{
	keep_event(track, style);
	split_stretches(track, style);
	vec_sort(&track->samples, earliest_sample_first, NULL);
	vec_sort(&track->markers, earliest_marker_first, NULL);

	struct buffer *text = output_buffer(out);
	const int64_t made_up = -1 - (int64_t)number;
	const int64_t tid = track->tid != NO_ID ? track->tid : made_up;
	const int64_t pid = track->pid != NO_ID ? track->pid : tid;
	buffer_add_text(text, "{\"name\":");
	json_add_string(text, track->name);
	buffer_add_text(text, ",\"processName\":");
	json_add_string(text, track->process_name);
	buffer_printf(
		text,
		",\"pid\":\"%" PRId64 "\",\"tid\":%" PRId64 ",\"isMainThread\":%s,"
		"\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
		"\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
		"\"showMarkersInTimeline\":true",
		pid, tid, pid == tid ? "true" : "false");
	add_samples(text, track, style);
	add_markers(text, track, style->start);
	buffer_add_char(text, '}');
	return output_drain(out, err);
}
