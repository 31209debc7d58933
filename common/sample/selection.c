#include "common/sample/selection.h"

#include "common/base/event_name.h"
#include "common/base/nearest.h"
#include "common/base/text.h"

#define MOST_NAMES_KEPT 10000

struct range {
	uint64_t first, last;
};

enum verdict {
	UNDECIDED,
	CHOSEN,
	PASSED_OVER
};

struct criterion {
	char *argument; /* the first; NULL if the flag was not given */
	struct interner names; /* --event and --comms */
	VEC(uint8_t) verdicts; /* by string number */
	uint32_t frame_epoch; /* of the verdicts */
	struct interner passed_over; /* some of the names */
	VEC(struct range) ranges; /* --pid, --tid and --cpu */
	/* To explain why nothing was chosen. */
	bool ever_met;
	bool has_below, has_above;
	uint64_t below, above; /* the values nearest to the first range */
};

struct selection {
	struct criterion by[SELECT_FIELD_COUNT];
	struct time_spans times;
	bool event_seen, any_chosen, explained;
};

/* Commas separate names, but not inside an event such as cpu/event=1,umask=2/. The whole argument
 * is a name too, since a thread's name may hold a comma. */
static void add_names(struct criterion *by, const char *list, bool events)
{
	interner_add(&by->names, list, strlen(list));
	for (const char *name = list;; name++) {
		const size_t size = events ? event_name_size(name) : strcspn(name, ",");
		interner_add(&by->names, name, size);
		name += size;
		if (!*name)
			return;
	}
}

static bool add_numbers(struct criterion *by, char *list)
{
	for (char *last; (last = strsep(&list, ","));) {
		const char *first = strsep(&last, "-");
		struct range range;
		if (!parse_u64(first, &range.first) ||
		    !parse_u64(last ? last : first, &range.last) || range.first > range.last ||
		    range.last >= NO_ID)
			return false;
		vec_push(&by->ranges, range);
	}
	return true;
}

bool selection_add(struct selection **selection, enum selection_field field, const char *argument,
		   struct error *err)
{
	if (!*selection)
		*selection = xcalloc(1, sizeof(**selection));
	struct criterion *by = &(*selection)->by[field];
	if (!by->argument)
		by->argument = xstrdup(argument);
	AUTO_FREE char *list = xstrdup(argument);
	if (field == SELECT_EVENT || field == SELECT_COMM) {
		add_names(by, list, field == SELECT_EVENT);
		return true;
	}
	if (field == SELECT_TIME)
		return time_spans_add(&(*selection)->times, argument, err);
	return add_numbers(by, list) ||
	       fail(err, "'%s' is not a list of numbers, such as 0,2-4", argument);
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	for (size_t i = 0; i < SELECT_FIELD_COUNT; i++) {
		interner_release(&selection->by[i].names);
		interner_release(&selection->by[i].passed_over);
		vec_release(&selection->by[i].verdicts);
		vec_release(&selection->by[i].ranges);
		free(selection->by[i].argument);
	}
	time_spans_release(&selection->times);
	free(selection);
}

bool selection_uses(const struct selection *selection, enum selection_field field)
{
	return selection && selection->by[field].argument;
}

static bool has_name(const struct criterion *by, const char *name)
{
	return interner_find(&by->names, name, strlen(name)) != INTERNER_ABSENT;
}

static bool has_event(const struct criterion *by, const char *name)
{
	vec_each(&by->names.keys, wanted)
		if (event_name_is(name, wanted->bytes))
			return true;
	return false;
}

static bool name_matches(struct criterion *by, const struct dictionary *dict, string_id id,
			 bool event)
{
	if (!by->argument)
		return true;
	if (unlikely(by->frame_epoch != dict->frame_epoch))
		by->verdicts.count = 0;
	by->frame_epoch = dict->frame_epoch;
	uint8_t *verdict = vec_at(&by->verdicts, id);
	if (*verdict == UNDECIDED) {
		const char *name = dictionary_string(dict, id);
		bool chosen = event ? has_event(by, name) : has_name(by, name);
		*verdict = chosen ? CHOSEN : PASSED_OVER;
		if (!chosen && by->passed_over.keys.count < MOST_NAMES_KEPT)
			interner_add(&by->passed_over, name, strlen(name));
	}
	return *verdict == CHOSEN;
}

static bool number_matches(const struct criterion *by, uint64_t number)
{
	vec_each(&by->ranges, range)
		if (number >= range->first && number <= range->last)
			return true;
	return !by->argument;
}

static bool time_matches(const struct selection *selection, uint64_t time)
{
	return time_spans_hold(&selection->times, time) || !selection->by[SELECT_TIME].argument;
}

static void watch_miss(struct criterion *by, uint64_t number, uint64_t wanted)
{
	if (number < wanted) {
		by->below = by->has_below && by->below > number ? by->below : number;
		by->has_below = true;
	} else {
		by->above = by->has_above && by->above < number ? by->above : number;
		by->has_above = true;
	}
}

static void watch_id(struct criterion *by, uint32_t id)
{
	by->ever_met |= number_matches(by, id);
	if (!by->ever_met && id != NO_ID)
		watch_miss(by, id, by->ranges.items[0].first);
}

static void watch(struct selection *selection, const struct dictionary *dict,
		  const struct sample *sample)
{
	struct criterion *by = selection->by;
	by[SELECT_COMM].ever_met |= name_matches(&by[SELECT_COMM], dict, sample->comm, false);
	watch_id(&by[SELECT_PID], sample->pid);
	watch_id(&by[SELECT_TID], sample->tid);
	watch_id(&by[SELECT_CPU], sample->cpu);
	by[SELECT_TIME].ever_met |= time_matches(selection, sample->time);
	if (!by[SELECT_TIME].ever_met && sample->time != NO_TIME)
		watch_miss(&by[SELECT_TIME], sample->time, selection->times.placed.items[0].first);
}

bool selection_has_event(struct selection *selection, const struct dictionary *dict, event_id event)
{
	return name_matches(&selection->by[SELECT_EVENT], dict, dict->events.items[event].name,
			    true);
}

bool selection_matches(struct selection *selection, const struct dictionary *dict,
		       const struct sample *sample)
{
	if (!selection)
		return true;
	struct criterion *by = selection->by;
	if (!selection_has_event(selection, dict, sample->event))
		return false;
	selection->event_seen = true;
	if (!selection->any_chosen)
		watch(selection, dict, sample);
	const bool chosen = name_matches(&by[SELECT_COMM], dict, sample->comm, false) &&
			    number_matches(&by[SELECT_PID], sample->pid) &&
			    number_matches(&by[SELECT_TID], sample->tid) &&
			    number_matches(&by[SELECT_CPU], sample->cpu) &&
			    time_matches(selection, sample->time);
	selection->any_chosen |= chosen;
	return chosen;
}

enum time_needs selection_time_needs(const struct selection *selection)
{
	return selection ? selection->times.needs : TIME_NEEDS_NOTHING;
}

void selection_set_bounds(struct selection *selection, struct time_range bounds)
{
	time_spans_set_bounds(&selection->times, bounds);
}

bool selection_follow_time(struct selection *selection, struct time_range *seen, uint64_t time,
			   const char *input_name, struct error *err)
{
	const struct time_range past = *seen;
	time_range_add(seen, time);
	if (likely(time >= past.first) || past.first == NO_TIME) {
		selection_set_bounds(selection, *seen);
		return true;
	}
	/* The start moves, which is harmless if the past is all in, or all out, either way. */
	selection_set_bounds(selection, past);
	const uint64_t before = selection_overlap(selection, past.first, past.last + 1).nanoseconds;
	selection_set_bounds(selection, *seen);
	const uint64_t after = selection_overlap(selection, past.first, past.last + 1).nanoseconds;
	if (before == after && (!after || after > past.last - past.first))
		return true;
	AUTO_BUFFER times = { 0 };
	buffer_add_time(&times, time);
	buffer_add_text(&times, " comes after one at ");
	buffer_add_time(&times, past.last);
	return fail(
		err,
		"--time %s counts from the start, but %s is not in time order: a sample at %s; save it as a plain file first",
		selection->by[SELECT_TIME].argument, input_name, buffer_text(&times));
}

struct time_overlap selection_overlap(const struct selection *selection, uint64_t start,
				      uint64_t end)
{
	if (selection_uses(selection, SELECT_TIME))
		return time_spans_overlap(&selection->times, start, end);
	return start < end ? (struct time_overlap){ end - start, end - 1 }
			   : (struct time_overlap){ 0, NO_TIME };
}

const char *selection_flag(enum selection_field field)
{
	static const char *const FLAGS[SELECT_FIELD_COUNT] = { "event", "comms", "pid",
							       "tid",	"cpu",	 "time" };
	return FLAGS[field];
}

static void add_nearest_names(struct buffer *text, const struct criterion *by)
{
	struct nearest nearest = { .wanted = by->argument };
	vec_each(&by->passed_over.keys, name)
		nearest_offer(&nearest, name->bytes);
	nearest_describe(&nearest, text);
}

static void add_nearest_numbers(struct buffer *text, const struct criterion *by,
				enum selection_field field)
{
	if (!by->has_below && !by->has_above) {
		buffer_printf(text, "; the samples have no %s", selection_flag(field));
		if (field == SELECT_CPU)
			buffer_add_text(text, ", so record with --sample-cpu");
		return;
	}
	void (*const add)(struct buffer *, uint64_t) =
		field == SELECT_TIME ? buffer_add_time : buffer_add_decimal;
	const bool both = by->has_below && by->has_above;
	buffer_add_text(text, both ? "; the nearest are " : "; the nearest is ");
	if (by->has_below)
		add(text, by->below);
	if (both)
		buffer_add_text(text, ", ");
	if (by->has_above)
		add(text, by->above);
}

static void explain_emptiness(const struct selection *selection)
{
	AUTO_BUFFER flags = { 0 };
	bool explained = false;
	for (enum selection_field field = 0; field < SELECT_FIELD_COUNT; field++) {
		const struct criterion *by = &selection->by[field];
		if (!by->argument)
			continue;
		buffer_printf(&flags, " --%s %s", selection_flag(field), by->argument);
		if (by->ever_met || field == SELECT_EVENT)
			continue;
		AUTO_BUFFER nearest = { 0 };
		if (field == SELECT_COMM)
			add_nearest_names(&nearest, by);
		else
			add_nearest_numbers(&nearest, by, field);
		tell("--%s %s matches no sample%s", selection_flag(field), by->argument,
		     buffer_text(&nearest));
		explained = true;
	}
	if (!explained)
		tell("no sample matches all of%s, though each matches some", buffer_text(&flags));
}

bool selection_finish(struct selection *selection, bool quiet, struct error *err)
{
	if (selection && selection->event_seen && !selection->any_chosen && !selection->explained &&
	    !quiet) {
		selection->explained = true;
		explain_emptiness(selection);
	}
	if (!selection || selection->event_seen ||
	    !selection->by[SELECT_EVENT].passed_over.keys.count)
		return true;
	const struct criterion *by = &selection->by[SELECT_EVENT];
	AUTO_BUFFER names = { 0 };
	vec_each(&by->passed_over.keys, name)
		buffer_printf(&names, "%s%s", names.size ? ", " : "", (const char *)name->bytes);
	return fail(err, "--event: no sample is of '%s'; the events are %s",
		    (const char *)by->names.keys.items[0].bytes, buffer_text(&names));
}
