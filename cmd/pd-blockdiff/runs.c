/* A run of OLD and one of NEW are read in turns, so that the pipelines that make them work side by
 * side. Turns go by count and not by readiness, so that no result depends on timing. */
#include "cmd/pd-blockdiff/runs.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

/* Far less than a pipe and its writer's backlog hold. */
#define SAMPLES_IN_A_TURN 1024

struct run {
	enum side side;
	struct profile *profile;
	const char *const *path; /* NULL if this side has no more runs */
	bool any_samples, ended;
};

static struct run begin_run(const struct comparison *comparison, enum side side, size_t number)
{
	struct run run = { side, comparison->profiles[side],
			   .ended = number >= comparison->plan->runs[side].count };
	if (!run.ended) {
		run.path = &comparison->plan->runs[side].items[number];
		profile_open(run.profile, run.path, 1, NULL);
	}
	return run;
}

static bool take_turn(struct run *run, const struct run_consumer *consumer, struct error *err)
{
	struct sample sample;
	bool wanted;
	for (size_t i = 0; i < SAMPLES_IN_A_TURN; i++) {
		run->ended = !profile_next(run->profile, &sample, &wanted, err);
		if (run->ended)
			break;
		run->any_samples = true;
		consumer->add(consumer->context, run->side, &sample, wanted);
	}
	return !error_is_set(err);
}

static bool finish_run(struct run *run, const struct run_consumer *consumer, struct error *err)
{
	if (!run->path)
		return true;
	while (!run->ended)
		if (!take_turn(run, consumer, err))
			return false;
	AUTO_FREE char *name = xasprintf("%s (%s)", side_name(run->side),
					 strcmp(*run->path, "-") ? *run->path : "standard input");
	if (!run->any_samples)
		return fail(err, "%s has no samples, or none that the selection lets through",
			    name);
	return consumer->end_run(consumer->context, run->side, name, err);
}

static bool is_named_pipe(const char *path)
{
	struct stat file;
	struct statfs system;
	return !stat(path, &file) && S_ISFIFO(file.st_mode) && !statfs(path, &system) &&
	       system.f_type != PIPEFS_MAGIC;
}

/* One script may fill named pipes one after another, so NEW then waits for all of OLD. */
static size_t runs_before_new(const struct plan *plan)
{
	for (enum side side = OLD; side <= NEW; side++)
		vec_each(&plan->runs[side], path)
			if (is_named_pipe(*path))
				return plan->runs[OLD].count;
	return 0;
}

bool runs_read(struct comparison *comparison, const struct run_consumer *consumer,
	       struct error *err)
{
	const struct plan *plan = comparison->plan;
	const size_t lag = runs_before_new(plan);
	for (size_t i = 0; i < plan->runs[OLD].count || i < lag + plan->runs[NEW].count; i++) {
		struct run old = begin_run(comparison, OLD, i);
		struct run new = begin_run(comparison, NEW, i < lag ? SIZE_MAX : i - lag);
		for (struct run *run = &old; !old.ended && !new.ended;
		     run = run == &old ? &new : &old)
			if (!take_turn(run, consumer, err))
				return false;
		if (!finish_run(&old, consumer, err) || !finish_run(&new, consumer, err))
			return false;
	}
	for (enum side side = OLD; side <= NEW; side++) {
		profile_finish(comparison->profiles[side], true);
		profile_annotate(comparison->profiles[side],
				 side == OLD ? "OLD: " : "NEW: ", comparison->table);
	}
	return true;
}
