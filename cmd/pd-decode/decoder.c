#include "cmd/pd-decode/decoder.h"

#include <inttypes.h>

#include "cmd/pd-decode/file/record_reader.h"
#include "cmd/pd-decode/file/timeline.h"
#include "cmd/pd-decode/samples/deferred.h"
#include "cmd/pd-decode/samples/sample_builder.h"
#include "cmd/pd-decode/timing/bpf_waits.h"

/* Once this many samples have fitted their records exactly, one that does not is damaged. */
#define EXACT_SAMPLES_TO_INSIST 8

struct decoder {
	struct recording *recording;
	struct dictionary *dict;
	struct decoder_options options;
	bool is_timed, records_ended, timing_ended, finished;
	struct timeline *timeline;
	struct sample_builder builder;
	struct periods periods;
	struct deferred deferred;
	struct made_samples made;
	struct timing *timing;
	struct record_counts counts;
	VEC(int8_t)
	exactness; /* by event: how many samples were exact, or -1 if they need not be */

	/* The sample being given, once for each of its periods. */
	struct sample sample;
	bool is_wait;
	const struct event_period *next_period;
	size_t periods_left;
	/* Samples that were set aside and are now due; `woken` is the one being given. */
	struct waiting_sample *woken, *due;
	/* The chain that they waited for, which is dropped after them. */
	bool has_due_chain;
	uint32_t due_tid;
	uint64_t due_cookie;
};

struct decoder *decoder_new(struct recording *recording, struct dictionary *dict,
			    struct decoder_options options)
{
	struct decoder *decoder = xcalloc(1, sizeof(*decoder));
	decoder->recording = recording;
	decoder->dict = dict;
	decoder->options = options;
	sample_builder_init(&decoder->builder, dict, recording, options.no_callers);
	decoder->timeline = timeline_new(recording);
	decoder->made = (struct made_samples){ .builder = &decoder->builder,
					       .events = &recording->events,
					       .deferred = &decoder->deferred };
	decoder->is_timed = timing_is_asked_for(&options.timing);
	decoder->timing =
		timing_new(&decoder->options.timing, recording, decoder->timeline, &decoder->made);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	free(decoder->woken);
	while (decoder->due) {
		AUTO_FREE struct waiting_sample *done = decoder->due;
		decoder->due = done->next;
	}
	timing_free(decoder->timing);
	made_samples_release(&decoder->made);
	timeline_free(decoder->timeline);
	sample_builder_release(&decoder->builder);
	periods_release(&decoder->periods);
	deferred_release(&decoder->deferred);
	record_counts_release(&decoder->counts);
	vec_release(&decoder->exactness);
	free(decoder);
}

static void reject(struct decoder *decoder, const struct timed_record *timed, const char *cause)
{
	part_damage(timed->part, &decoder->recording->damage, timed->record.offset,
		    timed->record.size, cause);
}

/* Some recorders pad their samples, but none does so only now and then. */
static inline bool fit_is_credible(struct decoder *decoder, uint32_t event, enum fields_fit fit)
{
	int8_t *exact = vec_at(&decoder->exactness, event);
	if (likely(*exact == EXACT_SAMPLES_TO_INSIST))
		return fit == FIELDS_EXACT;
	if (fit == FIELDS_WITH_SPARE)
		*exact = -1;
	else if (fit == FIELDS_EXACT && *exact >= 0)
		++*exact;
	return fit != FIELDS_MALFORMED;
}

static bool is_any_event_wanted(struct decoder *decoder)
{
	for (size_t i = 0; i < decoder->periods_left; i++)
		if (selection_has_event(decoder->options.selection, decoder->dict,
					decoder_event(decoder, decoder->next_period[i].event)))
			return true;
	return false;
}

static void start_giving(struct decoder *decoder, const struct record *record, uint32_t event,
			 const struct sample_fields *fields, const struct deferred_record *chain)
{
	decoder->counts.trace_bytes += fields->aux_size;
	if (unlikely(decoder->options.selection) && !is_any_event_wanted(decoder)) {
		decoder->sample.time = fields->time;
		return;
	}
	sample_builder_fill(&decoder->builder, event, fields, chain, &decoder->sample);
	decoder->sample.user.stack_in_file = record->mapped;
}

/* False if the sample is not to be given itself. */
static bool time_sample(struct decoder *decoder, const struct timed_record *timed,
			const struct sample_fields *fields, const struct deferred_record *chain,
			struct error *err)
{
	const struct periods *periods = &decoder->periods;
	const bool has_own = periods->list.count && periods->list.items->event == timed->event;
	const struct played_sample played = { &timed->record, timed->event, fields,
					      has_own ? periods->list.items->period : 0, chain };
	const enum sample_fate fate = timing_take_sample(decoder->timing, &played, err);
	if (fate == SAMPLE_IS_MALFORMED)
		reject(decoder, timed, "a sample is malformed");
	if (fate == SAMPLE_IS_REPLACED)
		decoder->counts.samples += periods->list.count;
	return fate == SAMPLE_PASSES;
}

/* False if the record was put back, to come again. */
static bool play_sample(struct decoder *decoder, const struct timed_record *timed,
			struct error *err)
{
	const struct events *events = &decoder->recording->events;
	if (unlikely(timed->event == NO_EVENT)) {
		reject(decoder, timed, "a sample belongs to no event");
		return true;
	}
	struct sample_fields fields;
	enum fields_fit fit = fields_parse(events, timed->event, &timed->record, &fields);
	if (unlikely(!fit_is_credible(decoder, timed->event, fit))) {
		reject(decoder, timed, "a sample is malformed");
		return true;
	}
	uint64_t cookie;
	const struct deferred_record *chain = NULL;
	bool waits = !decoder->options.no_callers && chain_is_deferred(&fields, &cookie) &&
		     !(chain = deferred_chain(&decoder->deferred, fields.tid, cookie));
	if (waits && timeline_postpone(decoder->timeline))
		return false;

	if (unlikely(!periods_take(&decoder->periods, events, timed->event, &fields)))
		part_damage(timed->part, &decoder->recording->damage, timed->record.offset, 0,
			    "a sample reads a counter that belongs to no event");
	if (unlikely(decoder->is_timed || event_is_bpf_wait(&events->list.items[timed->event])) &&
	    !time_sample(decoder, timed, &fields, chain, err))
		return true;
	if (waits && deferred_set_aside(&decoder->deferred, fields.tid, cookie, &timed->record,
					timed->event, &decoder->periods))
		return true;
	decoder->next_period = decoder->periods.list.items;
	decoder->periods_left = decoder->periods.list.count;
	decoder->counts.without_user_chain += waits ? decoder->periods_left : 0;
	start_giving(decoder, &timed->record, timed->event, &fields, chain);
	return true;
}

static void wake_sample(struct decoder *decoder)
{
	free(decoder->woken);
	const struct waiting_sample *woken = decoder->woken = decoder->due;
	decoder->due = woken->next;
	const struct deferred_record *chain =
		decoder->has_due_chain
			? deferred_chain(&decoder->deferred, decoder->due_tid, decoder->due_cookie)
			: NULL;
	struct sample_fields fields;
	fields_parse(&decoder->recording->events, woken->event, &woken->record, &fields);
	decoder->next_period = woken->periods;
	decoder->periods_left = woken->period_count;
	decoder->counts.without_user_chain += chain ? 0 : woken->period_count;
	start_giving(decoder, &woken->record, woken->event, &fields, chain);
}

static bool play_deferred_chain(struct decoder *decoder, const struct timed_record *timed)
{
	struct deferred_record chain;
	if (!record_parse_deferred(&timed->record, &chain))
		return timed->early;
	if (decoder->options.no_callers)
		return true;
	uint32_t tid =
		events_trailer_ids(&decoder->recording->events, timed->event, &timed->record).tid;
	if (timed->early) {
		deferred_add_chain(&decoder->deferred, tid, &chain);
		return true;
	}
	decoder->due = deferred_take(&decoder->deferred, tid, chain.cookie);
	decoder->has_due_chain = true;
	decoder->due_tid = tid;
	decoder->due_cookie = chain.cookie;
	return true;
}

static bool play_build_id(struct decoder *decoder, const struct record *record)
{
	struct modules *modules = &decoder->builder.modules;
	const char *path = features_add_build_id(&decoder->recording->features, record);
	if (!path)
		return false;
	uint32_t revision = modules->revision;
	modules_notice_build_id(modules, path);
	if (modules->revision != revision)
		kernel_maps_refresh(&decoder->builder.kernel);
	return true;
}

static void play_map(struct decoder *decoder, const struct map_record *map)
{
	features_add_mapped_build_id(&decoder->recording->features, map);
	sample_builder_map(&decoder->builder, map);
}

/* False if the record is malformed. */
static bool play_change(struct decoder *decoder, const struct timed_record *timed)
{
	const struct record *record = &timed->record;
	struct sample_builder *builder = &decoder->builder;
	struct map_record map;
	struct comm_record comm;
	struct task_record task;
	struct ksymbol_record symbol;
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		decoder->counts.maps_cut_short += !!(record->misc & MISC_MMAP_TIMEOUT);
		return record_parse_map(record, &map) && (play_map(decoder, &map), true);
	case RECORD_COMM:
		return record_parse_comm(record, &comm) &&
		       (tasks_rename(builder->tasks, &comm), true);
	case RECORD_FORK:
		return record_parse_task(record, &task) &&
		       (tasks_fork(builder->tasks, &task, timed->time), true);
	case RECORD_EXIT:
		/* The sums of BPF's waits come at the very end, and need the maps. */
		return record_parse_task(record, &task) &&
		       (tasks_exit(builder->tasks, &task,
				   events_have_bpf_waits(&decoder->recording->events)),
			true);
	case RECORD_KSYMBOL:
		return record_parse_ksymbol(record, &symbol) &&
		       (kernel_maps_change_symbol(&builder->kernel, &symbol), true);
	case RECORD_CGROUP:
		return sample_builder_cgroup(builder, record);
	case RECORD_CALLCHAIN_DEFERRED:
		return play_deferred_chain(decoder, timed);
	case RECORD_BUILD_ID:
		return play_build_id(decoder, record);
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		record_counts_add_lost(&decoder->counts, record, timed->time);
		return true;
	default:
		return true;
	}
}

static bool check_strictly(const struct decoder *decoder, struct error *err)
{
	const struct recording *recording = decoder->recording;
	if (likely(!decoder->options.strict || !recording->damage.faults))
		return true;
	AUTO_FREE char *description = damage_describe(&recording->damage, recording->name);
	return fail(err, "%s; without --strict, what can be trusted is salvaged", description);
}

static bool play_other(struct decoder *decoder, const struct timed_record *timed, struct error *err)
{
	if (!timed->early)
		record_counts_add(&decoder->counts, &timed->record);
	if (decoder->is_timed && !timed->early && !timing_take_record(decoder->timing, timed, err))
		return false;
	if (!play_change(decoder, timed)) {
		AUTO_FREE char *cause = xasprintf("a record of type %s is malformed",
						  record_type_name(timed->record.type));
		reject(decoder, timed, cause);
	}
	return timed->record.type < RECORD_ATTR ||
	       recording_learn(decoder->recording, &timed->record, err);
}

static bool finish(struct decoder *decoder, struct error *err)
{
	struct recording *recording = decoder->recording;
	const struct events *events = &recording->events;
	decoder->finished = true;
	if (!recording_finish(recording, err) || !check_strictly(decoder, err))
		return false;
	if (recording->damage.faults) {
		AUTO_FREE char *description = damage_describe(&recording->damage, recording->name);
		dictionary_add_note(decoder->dict, NOTE_DAMAGE, 0, 0,
				    "%s; %" PRIu64 " samples were salvaged", description,
				    decoder->counts.samples);
	}
	size_t sampled = 0;
	for (uint32_t i = 0; i < events->list.count; i++) {
		const struct attr *attr = &events->list.items[i].attr;
		if (attr->type == EVENT_SOFTWARE && attr->config == SOFTWARE_DUMMY)
			continue;
		sample_builder_event(&decoder->builder, i);
		sampled++;
	}

	decoder->counts.events_indistinct =
		sampled > 1 && decoder->counts.samples && !events_are_distinct(events);
	decoder->counts.misplaced = timeline_misplaced(decoder->timeline);
	record_counts_write_notes(&decoder->counts, decoder->dict);
	return true;
}

/* What is still waiting comes first, so that the notes are of all the samples. */
static bool wind_up(struct decoder *decoder, struct error *err)
{
	decoder->records_ended = true;
	decoder->due = deferred_take_any(&decoder->deferred);
	if (decoder->due)
		return true;
	if (!decoder->timing_ended && decoder->recording->events.list.count) {
		decoder->timing_ended = true;
		return timing_finish(decoder->timing, &decoder->counts, err);
	}
	if (!decoder->finished)
		finish(decoder, err);
	return false;
}

/* Does one piece of work. False at the end or on an error. */
static inline bool advance(struct decoder *decoder, struct error *err)
{
	if (unlikely(decoder->due)) {
		wake_sample(decoder);
		return true;
	}
	if (unlikely(decoder->has_due_chain)) {
		deferred_drop_chain(&decoder->deferred, decoder->due_tid, decoder->due_cookie);
		decoder->has_due_chain = false;
	}
	struct timed_record timed;
	if (unlikely(decoder->records_ended || !timeline_next(decoder->timeline, &timed)))
		return wind_up(decoder, err);
	if (likely(timed.record.type == RECORD_SAMPLE))
		decoder->counts.by_type[RECORD_SAMPLE] += play_sample(decoder, &timed, err);
	else if (!play_other(decoder, &timed, err))
		return false;
	return !error_is_set(err) && check_strictly(decoder, err);
}

const struct sample *decoder_next(struct decoder *decoder, struct error *err)
{
	while (!decoder->periods_left) {
		if (unlikely(made_samples_are_due(&decoder->made))) {
			decoder->is_wait = made_samples_take(&decoder->made, &decoder->sample);
			return &decoder->sample;
		}
		if (!advance(decoder, err))
			return NULL;
	}
	decoder->is_wait = false;
	const struct event_period *next = decoder->next_period++;
	decoder->periods_left--;
	decoder->sample.event = sample_builder_event(&decoder->builder, next->event);
	decoder->sample.period = next->period;
	decoder->counts.samples++;
	return &decoder->sample;
}

bool decoder_gave_wait(const struct decoder *decoder)
{
	return decoder->is_wait;
}

/* Far quicker than playing the records. */
static void collect_mapped_build_ids(struct recording *recording, const struct part *part)
{
	AUTO(record_reader) *reader = record_reader_new(part, &recording->events, NULL);
	struct map_record map;
	for (struct record record; record_reader_next(reader, &record);)
		if (record.type == RECORD_MMAP2 && record_parse_map(&record, &map))
			features_add_mapped_build_id(&recording->features, &map);
}

bool decoder_read_description(struct decoder *decoder, struct error *err)
{
	struct recording *recording = decoder->recording;
	const uint64_t *by_type = decoder->counts.by_type;
	while (recording->piped && !by_type[RECORD_FINISHED_INIT] &&
	       !by_type[RECORD_FINISHED_ROUND] && !by_type[RECORD_SAMPLE])
		if (!advance(decoder, err))
			return !error_is_set(err);
	/* A live recorder's pipe has no end to wait for. */
	vec_each(&recording->parts, part)
		if (part->file->size != SIZE_UNKNOWN)
			collect_mapped_build_ids(recording, part);
	return check_strictly(decoder, err);
}

const struct record_counts *decoder_counts(const struct decoder *decoder)
{
	return &decoder->counts;
}

event_id decoder_event(struct decoder *decoder, uint32_t event)
{
	return sample_builder_event(&decoder->builder, event);
}

void decoder_position(const struct decoder *decoder, uint64_t *done, uint64_t *total)
{
	timeline_position(decoder->timeline, done, total);
}
