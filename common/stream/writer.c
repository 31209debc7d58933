#include "common/stream/writer.h"

#include "common/base/text.h"
#include "common/stream/binary_writer.h"
#include "common/stream/text_writer.h"

struct writer {
	struct output *output;
	bool on_terminal;
	/* One of the two. */
	struct binary_writer *binary;
	struct text_writer *text;
};

struct writer *writer_new(struct dictionary *dict, struct output *output, bool text)
{
	struct writer *out = xcalloc(1, sizeof(*out));
	out->output = output;
	out->on_terminal = output_is_terminal(output);
	if (text || out->on_terminal)
		out->text = text_writer_new(dict, output_buffer(output));
	else
		out->binary = binary_writer_new(dict, output);
	if (text && !out->on_terminal)
		output_mark_failure_with(output, TEXT_FAILURE_LINE);
	return out;
}

void writer_free(struct writer *out)
{
	if (!out)
		return;
	binary_writer_free(out->binary);
	text_writer_free(out->text);
	free(out);
}

bool writer_put(struct writer *out, const struct sample *sample, struct error *err)
{
	if (out->binary)
		return binary_writer_put(out->binary, sample, err);
	text_writer_put(out->text, sample);
	return out->on_terminal ? output_flush(out->output, err) : output_drain(out->output, err);
}

bool writer_flush(struct writer *out, struct error *err)
{
	return out->binary ? binary_writer_flush(out->binary, err) : output_flush(out->output, err);
}

bool writer_offer(struct writer *out, struct error *err)
{
	return out->binary ? binary_writer_offer(out->binary, err) : output_flush(out->output, err);
}

bool writer_finish(struct writer *out, struct error *err)
{
	if (out->text)
		text_writer_end(out->text);
	else if (!binary_writer_end(out->binary, err))
		return false;
	return output_commit(out->output, err);
}

struct binary_writer *writer_binary(struct writer *out)
{
	return out ? out->binary : NULL;
}
