#include "cmd/pd-decode/timing/wait_notes.h"

#include <inttypes.h>

#define PERCENT_TOLD 1.0
#define STAND_IN                                                                                   \
	"their thread's last sample stands in if there is one, and may lie in another function"
#define RECORD_WAITS "perf record -e cpu-clock -e context-switches/period=1/ --switch-events -g"

static double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

static void note_waits(const struct schedule_tallies *tallies, struct wait_tally some,
		       const char *kind, const char *text, struct dictionary *dict)
{
	const double percent = percent_of(some.time, tallies->all.time);
	if (percent > PERCENT_TOLD)
		dictionary_add_note(dict, kind, 0, some.count,
				    "waits, with %.1f%% of the time waited, %s", percent, text);
}

/* An event has an id for each processor that it watches. */
static uint32_t cpus_watched(const struct events *events)
{
	uint32_t most = 0;
	vec_each(&events->list, event)
		most = event->id_count > most ? event->id_count : most;
	return most;
}

static void note_doubts(const struct schedule_options *options,
			const struct schedule_tallies *tallies, const struct event_roles *roles,
			const struct recording *recording, struct dictionary *dict)
{
	if (options->off_cpu || options->wall)
		note_waits(
			tallies, tallies->without_stack,
			roles->has_switch_stacks ? NOTE_HINT : "waits",
			roles->has_switch_stacks
				? "began before perf had started to sample, or lost their sample; " STAND_IN
				: "had no stack recorded at the switch; " STAND_IN
				  ". For true stacks, record with `" RECORD_WAITS
				  "`, which needs kernel.perf_event_paranoid at 1 or less",
			dict);
	note_waits(
		tallies, tallies->estimated, "waits",
		"have no recorded end, so they count up to their wake-up or their thread's next sample, and may include running time; add --switch-events to perf record",
		dict);
	if (tallies->dropped)
		dictionary_add_note(
			dict, "waits", 0, tallies->dropped,
			"waits were left out, since records are missing and their threads may have run meanwhile; record with a larger buffer (-m)");
	const double unsampled = percent_of(tallies->unsampled_time, tallies->running_time);
	if (options->wall && unsampled > PERCENT_TOLD)
		dictionary_add_note(
			dict, "waits", 0, 0,
			"%.1f%% of the running time is of threads that were never sampled, and has [no stack]; record with -e cpu-clock, at a higher rate (-F)",
			unsampled);
	const uint32_t watched = cpus_watched(&recording->events);
	if (tallies->saw_whole_system && watched && watched < recording->features.cpus_online)
		dictionary_add_note(
			dict, "waits", 0, 0,
			"only %" PRIu32 " of %" PRIu32
			" CPUs were recorded, so running on the others counts as waiting; record with -a in place of -C",
			watched, recording->features.cpus_online);
}

bool wait_notes_write(const struct schedule_options *options,
		      const struct schedule_tallies *tallies, const struct event_roles *roles,
		      const struct recording *recording, struct dictionary *dict, struct error *err)
{
	const bool has_switches =
		tallies->saw_switch || roles->has_switch_records || roles->has[ROLE_SCHED_SWITCH];
	const char *flag = options->latency ? "--latency" : options->wall ? "--wall" : "--off-cpu";
	if (!has_switches && (options->latency || !roles->has[ROLE_BPF_WAIT]))
		return fail(
			err,
			"%s does not say when threads left the CPU, which %s needs; record with `%s`",
			recording->name, flag, RECORD_WAITS);
	if (options->latency && !roles->has[ROLE_CLOCK] && !roles->has[ROLE_CYCLES])
		return fail(
			err,
			"%s has no samples of a clock or of cycles, which --latency needs; record with `perf record -e cpu-clock --switch-events -g`",
			recording->name);
	note_doubts(options, tallies, roles, recording, dict);
	return true;
}

void wait_notes_hint(struct dictionary *dict)
{
	dictionary_add_note(
		dict, NOTE_HINT, 0, 0,
		"the recording also tells how long threads waited, which this report leaves out; see that with `pd-decode --off-cpu` or `--wall`");
}
