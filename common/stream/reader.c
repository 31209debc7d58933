#include "common/stream/reader.h"

#include "common/stream/binary_reader.h"
#include "common/stream/text_reader.h"

struct reader {
	struct dictionary *dict;
	struct reader_options options;
	size_t inputs_begun;
	struct input *input;
	/* One of the two, while an input is being read. */
	struct binary_reader *binary;
	struct text_reader *text;
	/* For a --time that counts from them: the input's, or those so far if it is live. */
	bool needs_times, is_live;
	struct time_range times;
};

struct reader *reader_new(struct dictionary *dict, const struct reader_options *options)
{
	struct reader *in = xcalloc(1, sizeof(*in));
	in->dict = dict;
	in->options = *options;
	in->options.remarks = options->remarks ?: &dict->remarks;
	in->needs_times = selection_time_needs(options->inputs.selection);
	return in;
}

static void close_input(struct reader *in)
{
	binary_reader_free(TAKE(in->binary));
	text_reader_free(TAKE(in->text));
	input_free(TAKE(in->input));
}

void reader_free(struct reader *in)
{
	if (!in)
		return;
	close_input(in);
	input_free(in->options.opened);
	free(in);
}

static void start_decoding(struct reader *in)
{
	if (input_kind(in->input) == INPUT_BINARY_SAMPLES)
		in->binary = binary_reader_new(in->dict, in->input, &in->options);
	else
		in->text = text_reader_new(in->dict, in->input, &in->options);
}

static inline bool decode_next(struct reader *in, struct sample *sample, struct error *err)
{
	return in->binary ? binary_reader_next(in->binary, sample, err)
			  : text_reader_next(in->text, sample, err);
}

/* Reads the whole input, with a dictionary of its own so as to leave no trace. */
static bool scan_times(struct input *input, struct time_range *times, struct error *err)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(reader) *scan = reader_new(dict, &(struct reader_options){ .streaming = true });
	scan->input = input;
	start_decoding(scan);
	for (struct sample sample; decode_next(scan, &sample, err);)
		time_range_add(times, sample.time);
	scan->input = NULL;
	return !error_is_set(err) && input_rewind(input, err);
}

static bool find_times(struct reader *in, struct error *err)
{
	const bool is_file = input_is_file(in->input);
	in->times = NO_TIMES;
	in->is_live =
		!is_file && selection_time_needs(in->options.inputs.selection) == TIME_NEEDS_START;
	return in->is_live ||
	       ((is_file || input_spool(in->input, err)) && scan_times(in->input, &in->times, err));
}

/* For every sample, since readers that take turns share a selection. */
static bool place_selection(struct reader *in, uint64_t time, struct error *err)
{
	struct selection *selection = in->options.inputs.selection;
	if (in->is_live)
		return selection_follow_time(selection, &in->times, time, input_name(in->input),
					     err);
	selection_set_bounds(selection, in->times);
	return time == NO_TIME || (time >= in->times.first && time <= in->times.last) ||
	       fail(err,
		    "%s changed while it was being read, so --time cannot tell its start and end; run this again when it is whole",
		    input_name(in->input));
}

static bool open_input(struct reader *in, struct error *err)
{
	struct reader_options *options = &in->options;
	in->input = options->opened ? TAKE(options->opened)
				    : input_open(options->inputs.paths[in->inputs_begun], err);
	in->inputs_begun++;
	if (!in->input)
		return false;
	if (input_kind(in->input) == INPUT_TABLE)
		return fail(
			err,
			"%s is a table, which only pd-format reads; `pd-aggregate --samples` writes samples that can be read again",
			input_name(in->input));
	input_on_idle(in->input, options->on_idle);
	if (in->needs_times && !find_times(in, err))
		return false;
	start_decoding(in);
	return true;
}

static void check_at_end(const struct reader *in, struct error *err)
{
	if (!in->options.is_not_last)
		selection_finish(in->options.inputs.selection, in->options.inputs.quiet, err);
	if (!in->options.inputs.strict)
		return;
	vec_each(&in->options.remarks->notes, note)
		if (!strcmp(dictionary_string(in->dict, note->kind), NOTE_DAMAGE))
			error_set(err, "%s (an error under --strict)",
				  dictionary_string(in->dict, note->text));
}

bool reader_next(struct reader *in, struct sample *sample, struct error *err)
{
	for (;;) {
		if (unlikely(!in->input)) {
			if (!in->options.opened && in->inputs_begun >= in->options.inputs.count) {
				check_at_end(in, err);
				return false;
			}
			if (!open_input(in, err))
				return false;
		}
		/* The text reader decides for itself when to forget, by what the dictionary holds.
		 */
		if (in->text && !hook_run(in->options.on_barrier, err))
			return false;
		if (decode_next(in, sample, err)) {
			if (!in->options.inputs.selection)
				return true;
			if (unlikely(in->needs_times) && !place_selection(in, sample->time, err))
				return false;
			if (selection_matches(in->options.inputs.selection, in->dict, sample))
				return true;
			continue;
		}
		if (error_is_set(err))
			return false;
		close_input(in);
	}
}
