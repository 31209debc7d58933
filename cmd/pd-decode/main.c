/* pd-decode: perf.data to samples in time order. */
#include "cmd/pd-decode/describe.h"
#include "cmd/pd-decode/file/sample_times.h"
#include "cmd/pd-decode/options.h"
#include "cmd/pd-decode/progress.h"
#include "common/base/process.h"
#include "common/stream/writer.h"

#define SAMPLES_BETWEEN_UPDATES 256

struct run {
	const struct cli *cli;
	const struct options *options;
	struct dictionary *dict;
	struct output *output;
	struct writer *writer; /* NULL when describing */
	struct progress progress;
	struct decoder *decoder; /* of the current recording */
	bool has_passed_stream;
	/* A pipe may hold pages of any of these, so all stay open until the end. */
	VEC(struct recording *) recordings;
	struct error *err;
};

static void on_wait(void *context)
{
	struct run *run = context;
	if (run->writer && (run->decoder || run->has_passed_stream))
		writer_flush(run->writer, run->err);
	progress_update(&run->progress, run->decoder);
}

/* Gives --time the recording's bounds, unless it must learn them from the samples as they come. */
static bool place_time(struct selection *selection, struct recording *recording, bool *must_follow,
		       struct error *err)
{
	const enum time_needs needs = selection_time_needs(selection);
	*must_follow = needs == TIME_NEEDS_START && recording_is_live(recording);
	if (needs == TIME_NEEDS_NOTHING || *must_follow)
		return true;
	struct time_range bounds;
	if (!recording_find_sample_times(recording, &bounds, err))
		return false;
	selection_set_bounds(selection, bounds);
	return true;
}

/* A wait may be far longer than the time that is selected. `room` may hold the result. */
static const struct sample *cut_to_time(const struct selection *selection,
					const struct sample *wait, struct sample *room)
{
	if (!selection_uses(selection, SELECT_TIME) || wait->time == NO_TIME || !wait->period ||
	    wait->period > wait->time)
		return wait;
	const struct time_overlap part =
		selection_overlap(selection, wait->time - wait->period, wait->time);
	if (part.nanoseconds == wait->period &&
	    selection_overlap(selection, wait->time, wait->time + 1).nanoseconds)
		return wait;
	*room = *wait;
	room->time = part.nanoseconds ? part.last : wait->time - 1;
	room->period = part.nanoseconds;
	return room;
}

static bool read_samples(struct run *run, struct recording *recording, struct summary *summary)
{
	struct selection *selection = run->cli->selection;
	struct conditions *conditions = run->cli->conditions;
	struct time_range times = NO_TIMES, followed = NO_TIMES;
	bool must_follow;
	if (!place_time(selection, recording, &must_follow, run->err))
		return false;
	struct sample cut;
	const struct sample *sample;
	for (size_t count = 1; (sample = decoder_next(run->decoder, run->err)); count++) {
		if (count % SAMPLES_BETWEEN_UPDATES == 0)
			progress_update(&run->progress, run->decoder);
		time_range_add(&times, sample->time);
		if (must_follow && !selection_follow_time(selection, &followed, sample->time,
							  recording->name, run->err))
			return false;
		if (selection && decoder_gave_wait(run->decoder))
			sample = cut_to_time(selection, sample, &cut);
		if ((selection && !selection_matches(selection, run->dict, sample)) ||
		    !conditions_hold(conditions, run->dict, sample))
			continue;
		if (!run->writer)
			summary_add(summary, sample);
		else if (!writer_put(run->writer, sample, run->err))
			return false;
	}
	describe_origin(&run->dict->remarks, recording, times);
	return !error_is_set(run->err);
}

static bool describe(struct run *run, struct recording *recording)
{
	struct summary summary = { .times = NO_TIMES };
	struct buffer *text = output_buffer(run->output);
	bool done = run->options->stats ? read_samples(run, recording, &summary)
					: decoder_read_description(run->decoder, run->err);
	if (done && run->options->header)
		describe_header(text, recording, run->decoder, run->dict);
	if (done && run->options->stats)
		describe_stats(text, recording, run->decoder, run->dict, &summary);
	vec_release(&summary.events);
	return done;
}

/* Takes over the stream. */
static bool pass_stream(struct run *run, struct input *stream)
{
	AUTO_FREE char *name = xstrdup(input_name(stream));
	struct reader_options options = { .inputs = cli_inputs(run->cli),
					  .opened = stream,
					  .stack_bytes = STACK_BYTES_READ,
					  .streaming = true,
					  .is_not_last = true };
	options.inputs.count = 0;
	run->has_passed_stream = true;
	AUTO(reader) *in = reader_new(run->dict, &options);
	if (timing_is_asked_for(&run->options->decoding.timing))
		return fail_misuse(
			run->err,
			"%s is decoded already, and --off-cpu, --wall, --latency and --span need the recording",
			name);
	for (struct sample sample; reader_next(in, &sample, run->err);)
		if (conditions_hold(run->cli->conditions, run->dict, &sample) &&
		    !writer_put(run->writer, &sample, run->err))
			return false;
	return !error_is_set(run->err);
}

static bool read_recording(struct run *run, const char *path)
{
	const bool may_be_stream =
		run->writer ? run->options->passes_streams : !run->options->stats;
	struct recording *recording =
		recording_open(path, (struct wait_hook){ on_wait, run }, may_be_stream, run->err);
	if (!recording)
		return false;
	vec_push(&run->recordings, recording);
	const struct inputs inputs = cli_inputs(run->cli);
	if (recording->stream && run->writer)
		return pass_stream(run, TAKE(recording->stream));
	if (recording->stream)
		return describe_stream(output_buffer(run->output), TAKE(recording->stream), &inputs,
				       run->err);
	run->decoder = decoder_new(recording, run->dict, run->options->decoding);
	bool done = run->writer ? read_samples(run, recording, NULL) : describe(run, recording);
	decoder_free(TAKE(run->decoder));
	if (!done)
		recording_check_unchanged(recording, run->err);
	return done;
}

/* Notes are for the stage that makes the report to tell, unless there is none after this one. */
static void tell_damage(const struct run *run)
{
	if (run->cli->quiet || (run->writer && output_is_pipe(run->output)))
		return;
	vec_each(&run->recordings, recording) {
		if (!(*recording)->damage.faults)
			continue;
		AUTO_FREE char *text = damage_describe(&(*recording)->damage, (*recording)->name);
		tell("%s", text);
	}
}

static bool read_all(struct run *run)
{
	vec_each(&run->cli->inputs, path)
		if (!read_recording(run, *path))
			return false;
	progress_clear(&run->progress);
	if ((run->writer || run->options->stats) &&
	    !selection_finish(run->cli->selection, run->cli->quiet, run->err))
		return false;
	conditions_finish(run->cli->conditions, run->cli->quiet);
	if (run->writer ? !writer_finish(run->writer, run->err)
			: !output_commit(run->output, run->err))
		return false;
	tell_damage(run);
	return true;
}

static bool decode(const struct cli *cli, const struct options *options, struct error *err)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(output) *output = output_open(cli->output, err);
	if (!output)
		return false;
	struct run run = {
		.cli = cli, .options = options, .dict = dict, .output = output, .err = err
	};
	if (!options->header && !options->stats)
		run.writer = writer_new(dict, output, cli->text);
	run.progress = progress_start(!cli->quiet && !(run.writer && output_is_terminal(output)));

	bool done = read_all(&run);
	progress_clear(&run.progress);
	writer_free(run.writer);
	vec_each(&run.recordings, recording)
		recording_free(*recording);
	vec_release(&run.recordings);
	return done;
}

int main(int argc, char **argv)
{
	process_prepare();
	__attribute__((cleanup(options_release))) struct options options = { 0 };
	AUTO(cli) *cli = options_parse(&options, argc, argv);
	struct error err = { 0 };
	return decode(cli, &options, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
