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
};

struct reader *reader_new(struct dictionary *dict, const struct reader_options *options)
{
	struct reader *in = xcalloc(1, sizeof(*in));
	in->dict = dict;
	in->options = *options;
	in->options.remarks = options->remarks ?: &dict->remarks;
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
	if (input_kind(in->input) == INPUT_BINARY_SAMPLES)
		in->binary = binary_reader_new(in->dict, in->input, options);
	else
		in->text = text_reader_new(in->dict, in->input, options);
	return true;
}

static void check_at_end(const struct reader *in, struct error *err)
{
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
		if (in->binary ? binary_reader_next(in->binary, sample, err)
			       : text_reader_next(in->text, sample, err)) {
			if (!in->options.inputs.selection ||
			    selection_matches(in->options.inputs.selection, in->dict, sample))
				return true;
			continue;
		}
		if (error_is_set(err))
			return false;
		close_input(in);
	}
}
