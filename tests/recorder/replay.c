#include "tests/recorder/replay.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/io/files.h"
#include "tests/recorder/mappings.h"
#include "tests/recorder/perf_file.h"

struct replay {
	const struct trace *trace;
	const struct options *options;
	struct model *model;
	struct perf_file *recording, *twin; /* twin may be NULL */
	FILE *truth_text; /* may be NULL */
	struct random jitter;
	uint64_t instructions, samples;
	uint64_t last_sample, next_sample; /* counted in the event */
};

static void print_address(struct replay *replay, size_t step, uint64_t address)
{
	const struct mapping_event *map = mappings_find(replay->trace, step, address);
	if (map)
		fprintf(replay->truth_text, "%s+0x%" PRIx64, path_base_name(map->path),
			address - map->start + map->offset);
	else
		fprintf(replay->truth_text, "[unknown]+0x%" PRIx64, address);
}

static void print_true_stack(struct replay *replay, size_t index)
{
	const struct step *step = &replay->trace->steps.items[index];
	const struct caller *callers = replay->trace->callers.items;
	VEC(uint64_t) addresses = { 0 };
	vec_push(&addresses, step->ip);
	for (uint32_t at = step->caller; at; at = callers[at].parent)
		vec_push(&addresses, callers[at].address);
	for (size_t i = addresses.count; i--;) {
		print_address(replay, index, addresses.items[i]);
		fputc(i ? ';' : '\n', replay->truth_text);
	}
	vec_release(&addresses);
}

static uint64_t next_interval(struct replay *replay)
{
	return random_around(&replay->jitter, replay->options->every, replay->options->jitter);
}

/* With the instruction that is about to run counted in. */
static uint64_t event_count(const struct replay *replay)
{
	return (replay->options->count_cycles ? replay->model->cycles : replay->instructions) + 1;
}

static void take_sample(struct replay *replay, size_t step, const struct snapshot *snapshot)
{
	const uint64_t now = event_count(replay);
	const struct moment moment = { .step = step,
				       .period = now - replay->last_sample,
				       .model = replay->model,
				       .snapshot = snapshot };
	perf_file_add_sample(replay->recording, &moment);
	if (replay->twin)
		perf_file_add_sample(replay->twin, &moment);
	if (replay->truth_text)
		print_true_stack(replay, step);
	replay->samples++;
	replay->last_sample = now;
	replay->next_sample = now + next_interval(replay);
}

static void add_mapping(struct replay *replay, const struct mapping_event *map)
{
	perf_file_add_mapping(replay->recording, map, replay->model->cycles);
	if (replay->twin)
		perf_file_add_mapping(replay->twin, map, replay->model->cycles);
}

/* Runs the trace once, or until there are enough samples. False if it offered no place for one. */
static bool run_lap(struct replay *replay)
{
	const struct trace *trace = replay->trace;
	const struct options *options = replay->options;
	const bool mappings_change = trace->mappings.items[trace->mappings.count - 1].step > 0;
	size_t map = replay->instructions && !mappings_change ? trace->mappings.count : 0;
	size_t snapshots_used = 0;
	bool had_place = false;

	model_forget_branches(replay->model);
	for (size_t step = 0; step < trace->steps.count; step++) {
		for (; map < trace->mappings.count && trace->mappings.items[map].step == step;
		     map++)
			add_mapping(replay, &trace->mappings.items[map]);
		const struct snapshot *snapshot = NULL;
		if (snapshots_used < trace->snapshots.count &&
		    trace->snapshots.items[snapshots_used].step == step)
			snapshot = &trace->snapshots.items[snapshots_used++];

		/* Laps stand for one long run, whose branch record would always be full. */
		const bool ready =
			!options->samples || replay->model->branch_count == options->branch_depth;
		if (ready && (snapshot || !options->stack_size)) {
			had_place = true;
			if (snapshot || event_count(replay) >= replay->next_sample)
				take_sample(replay, step, snapshot);
		}
		if (options->samples && replay->samples == options->samples)
			break;
		model_run_step(replay->model, step);
		replay->instructions++;
	}
	return had_place;
}

static bool run_laps(struct replay *replay, struct error *err)
{
	replay->next_sample = next_interval(replay);
	do {
		if (!run_lap(replay) && replay->options->samples)
			return fail(err, "the run is too short to fill even one sample");
	} while (replay->samples < replay->options->samples);
	return perf_file_finish(replay->recording, err) &&
	       (!replay->twin || perf_file_finish(replay->twin, err));
}

static bool run_with_truth_text(struct replay *replay, const char *path, struct error *err)
{
	replay->truth_text = fopen(path, "we");
	if (!replay->truth_text)
		return fail(err, "%s: %s", path, strerror(errno));
	const bool done = run_laps(replay, err);
	const bool damaged = ferror(replay->truth_text);
	if (fclose(replay->truth_text) || damaged)
		return fail(err, "%s: %s", path, strerror(errno));
	return done;
}

bool replay_trace(const struct trace *trace, const struct options *options, uint64_t seed,
		  const char *suffix, struct error *err)
{
	AUTO_FREE char *path = xasprintf("%s%s", options->output, suffix);
	AUTO(perf_file) *recording = perf_file_create(path, options, trace, err);

	struct options twin_options = *options;
	twin_options.call_chain = true;
	twin_options.stack_size = 0;
	AUTO(perf_file) *twin = NULL;
	if (options->truth) {
		AUTO_FREE char *twin_path = xasprintf("%s%s", options->truth, suffix);
		twin = perf_file_create(twin_path, &twin_options, trace, err);
	}
	if (error_is_set(err))
		return false;

	AUTO(model) *model = model_new(options, trace, seed);
	struct replay replay = { .trace = trace,
				 .options = options,
				 .model = model,
				 .recording = recording,
				 .twin = twin,
				 .jitter = random_seeded(seed, RANDOM_JITTER) };
	if (!options->truth_text)
		return run_laps(&replay, err);
	AUTO_FREE char *text_path = xasprintf("%s%s", options->truth_text, suffix);
	return run_with_truth_text(&replay, text_path, err);
}
