#include "common/stream/filter.h"

#include "common/stream/writer.h"

static bool pass_on(void *writer, struct error *err)
{
	return writer_offer(writer, err);
}

bool filter_run(const struct filter *filter, const struct filter_files *files,
		struct dictionary *dict, struct error *err)
{
	AUTO(output) *output = output_open(files->output, err);
	if (!output)
		return false;
	output_guard(output, filter->guard);
	AUTO(writer) *out = writer_new(dict, output, files->text);
	struct reader_options options = { .inputs = files->inputs };
	options.stack_bytes = filter->stack_bytes;
	options.forward_to = out;
	options.on_idle = (struct hook){ pass_on, out };
	options.streaming = true;
	AUTO(reader) *in = reader_new(dict, &options);

	struct sample sample;
	while (reader_next(in, &sample, err)) {
		filter->apply(filter->state, &sample);
		if (conditions_hold(files->inputs.conditions, dict, &sample) &&
		    !writer_put(out, &sample, err))
			return false;
	}
	if (error_is_set(err) || (filter->finish && !filter->finish(filter->state, err)))
		return false;
	conditions_finish(files->inputs.conditions, files->inputs.quiet);
	return writer_finish(out, err);
}
