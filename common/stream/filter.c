#include "common/stream/filter.h"

#include "common/stream/held_samples.h"
#include "common/stream/writer.h"

struct run {
	const struct filter *filter;
	struct dictionary *dict;
	struct conditions *conditions;
	struct writer *out;
	struct held_samples held;
};

static inline bool put(const struct run *run, const struct sample *sample, struct error *err)
{
	return !conditions_hold(run->conditions, run->dict, sample) ||
	       writer_put(run->out, sample, err);
}

static inline bool catch_up(const struct run *run, bool wait)
{
	return !run->filter->catch_up || run->filter->catch_up(run->filter->state, wait);
}

/* Waits for the work that was put off, and writes the samples that were held for it. */
static bool release(void *context, struct error *err)
{
	struct run *run = context;
	catch_up(run, true);
	for (struct sample sample; held_samples_take(&run->held, &sample);)
		if (!put(run, &sample, err))
			return false;
	return true;
}

static bool on_idle(void *context, struct error *err)
{
	struct run *run = context;
	return (!catch_up(run, false) || release(run, err)) && writer_offer(run->out, err);
}

static inline bool pass_on(struct run *run, const struct sample *sample, struct error *err)
{
	const bool is_behind = !catch_up(run, false);
	if (unlikely(is_behind) && held_samples_add(&run->held, sample))
		return true;
	if (unlikely(is_behind || run->held.bytes.size) && !release(run, err))
		return false;
	return put(run, sample, err);
}

static bool pass_all_on(struct run *run, const struct inputs *inputs, struct error *err)
{
	const struct reader_options options = { .inputs = *inputs,
						.stack_bytes = run->filter->stack_bytes,
						.forward_to = run->out,
						.on_idle = { on_idle, run },
						.on_barrier = { release, run },
						.streaming = true };
	AUTO(reader) *in = reader_new(run->dict, &options);
	for (struct sample sample; reader_next(in, &sample, err);) {
		run->filter->apply(run->filter->state, &sample);
		if (!pass_on(run, &sample, err))
			return false;
	}
	/* What came before a fault in the input is passed on too. */
	return release(run, err) && !error_is_set(err);
}

bool filter_run(const struct filter *filter, const struct filter_files *files,
		struct dictionary *dict, struct error *err)
{
	AUTO(output) *output = output_open(files->output, err);
	if (!output)
		return false;
	output_guard(output, filter->guard);
	AUTO(writer) *out = writer_new(dict, output, files->text);
	struct run run = {
		.filter = filter, .dict = dict, .conditions = files->inputs.conditions, .out = out
	};
	const bool passed = pass_all_on(&run, &files->inputs, err);
	buffer_release(&run.held.bytes);
	if (!passed || (filter->finish && !filter->finish(filter->state, err)))
		return false;
	conditions_finish(files->inputs.conditions, files->inputs.quiet);
	return writer_finish(out, err);
}
