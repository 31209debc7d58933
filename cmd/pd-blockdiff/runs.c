/* A run of OLD and one of NEW are read in turns, so that the pipelines that make them work side by
 * side. Turns go by count and not by readiness, so that no result depends on timing. */
#include "cmd/pd-blockdiff/runs.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "common/profile/query.h"

/* Far less than a pipe and its writer's backlog hold. */
#define SAMPLES_IN_A_TURN 1024

struct run {
	const char *path;
	struct reader *reader; /* NULL if this side has no more runs */
	bool any_samples, ended;
};

struct reading {
	struct comparison *comparison;
	const struct run_consumer *consumer;
	struct run runs[SIDE_COUNT];
	struct remarks remarks[SIDE_COUNT];
};

static void begin_run(struct reading *reading, enum side side, size_t number)
{
	const struct comparison *comparison = reading->comparison;
	struct run *run = &reading->runs[side];
	*run = (struct run){ .ended = number >= comparison->request->runs[side].count };
	if (run->ended)
		return;
	run->path = comparison->request->runs[side].items[number];
	struct reader_options options = { .inputs = cli_inputs(comparison->cli) };
	options.inputs.paths = &run->path;
	options.inputs.count = 1;
	run->reader = reader_new(comparison->dict, &options);
	reading->remarks[side].branch_filters.count = 0;
}

static bool take_turn(struct reading *reading, enum side side, struct error *err)
{
	struct comparison *comparison = reading->comparison;
	struct run *run = &reading->runs[side];
	dictionary_swap_remarks(comparison->dict, &reading->remarks[side]);
	struct sample sample;
	for (size_t i = 0; i < SAMPLES_IN_A_TURN; i++) {
		run->ended = !reader_next(run->reader, &sample, err);
		if (run->ended)
			break;
		run->any_samples = true;
		health_add(comparison->health[side], &sample);
		const bool wanted = query_stack(comparison->cli->query, comparison->dict, &sample);
		reading->consumer->add(reading->consumer->context, side, &sample, wanted);
	}
	dictionary_swap_remarks(comparison->dict, &reading->remarks[side]);
	return !error_is_set(err);
}

static bool finish_run(struct reading *reading, enum side side, struct error *err)
{
	struct run *run = &reading->runs[side];
	if (!run->reader)
		return true;
	while (!run->ended)
		if (!take_turn(reading, side, err))
			return false;
	AUTO_FREE char *name = xasprintf("%s (%s)", side_name(side),
					 strcmp(run->path, "-") ? run->path : "standard input");
	if (!run->any_samples)
		return fail(err, "%s has no samples, or none that the selection lets through",
			    name);
	dictionary_swap_remarks(reading->comparison->dict, &reading->remarks[side]);
	const bool fit = reading->consumer->end_run(reading->consumer->context, side, name, err);
	dictionary_swap_remarks(reading->comparison->dict, &reading->remarks[side]);
	return fit;
}

static bool read_pair(struct reading *reading, struct error *err)
{
	const struct run *runs = reading->runs;
	for (enum side side = OLD; !runs[OLD].ended && !runs[NEW].ended; side = OLD + NEW - side)
		if (!take_turn(reading, side, err))
			return false;
	return finish_run(reading, OLD, err) && finish_run(reading, NEW, err);
}

static bool is_named_pipe(const char *path)
{
	struct stat file;
	struct statfs system;
	return !stat(path, &file) && S_ISFIFO(file.st_mode) && !statfs(path, &system) &&
	       system.f_type != PIPEFS_MAGIC;
}

/* One script may fill named pipes one after another, so NEW then waits for all of OLD. */
static size_t runs_before_new(const struct request *request)
{
	for (enum side side = OLD; side <= NEW; side++)
		vec_each(&request->runs[side], path)
			if (is_named_pipe(*path))
				return request->runs[OLD].count;
	return 0;
}

static void take_notes(struct reading *reading, enum side side)
{
	struct comparison *comparison = reading->comparison;
	dictionary_swap_remarks(comparison->dict, &reading->remarks[side]);
	const struct findings findings = health_finish(comparison->health[side], true);
	dictionary_swap_remarks(comparison->dict, &reading->remarks[side]);
	for (size_t i = 0; i < findings.count; i++) {
		const struct finding *finding = &findings.items[i];
		AUTO_FREE char *text = xasprintf("%s: %s", side_name(side), finding->text);
		if (!finding_is_urgent(finding))
			table_add_note(comparison->table, finding->kind, text);
		else
			comparison_note(comparison, finding->kind, "%s", text);
	}
}

bool runs_read(struct comparison *comparison, const struct run_consumer *consumer,
	       struct error *err)
{
	const struct request *request = comparison->request;
	struct reading reading = { .comparison = comparison, .consumer = consumer };
	const size_t lag = runs_before_new(request);
	bool done = true;
	for (size_t i = 0;
	     done && (i < request->runs[OLD].count || i < lag + request->runs[NEW].count); i++) {
		begin_run(&reading, OLD, i);
		begin_run(&reading, NEW, i < lag ? SIZE_MAX : i - lag);
		done = read_pair(&reading, err);
		reader_free(reading.runs[OLD].reader);
		reader_free(reading.runs[NEW].reader);
	}
	for (enum side side = OLD; side <= NEW; side++) {
		if (done)
			take_notes(&reading, side);
		remarks_release(&reading.remarks[side]);
	}
	return done;
}
