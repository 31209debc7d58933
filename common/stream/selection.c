#include "common/stream/selection.h"

#include "common/base/text.h"

struct range {
	uint64_t first, last;
};

enum verdict {
	UNDECIDED,
	CHOSEN,
	PASSED_OVER
};

struct criterion {
	bool given;
	struct interner names; /* --event and --comms */
	VEC(uint8_t) verdicts; /* by string number */
	VEC(struct range) ranges; /* the others */
};

struct selection {
	struct criterion by[SELECT_FIELD_COUNT];
	bool event_seen;
};

/* Commas separate names, but not inside an event such as cpu/event=1,umask=2/. The whole argument
 * is a name too, since a thread's name may hold a comma. */
static void add_names(struct criterion *by, const char *list, bool events)
{
	interner_add(&by->names, list, strlen(list));
	bool in_terms = false;
	for (const char *name = list, *at = list;; at++) {
		in_terms ^= events && *at == '/';
		if (*at && (*at != ',' || in_terms))
			continue;
		interner_add(&by->names, name, at - name);
		if (!*at)
			return;
		name = at + 1;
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

static bool add_times(struct criterion *by, char *list)
{
	for (char *stop; (stop = strsep(&list, " "));) {
		const char *start = strsep(&stop, ",");
		struct range range = { 0, NO_TIME - 1 };
		if (!stop || (*start && !parse_seconds(start, &range.first)) ||
		    (*stop && !parse_seconds(stop, &range.last)) || range.first > range.last)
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
	by->given = true;
	AUTO_FREE char *list = xstrdup(argument);
	if (field == SELECT_EVENT || field == SELECT_COMM) {
		add_names(by, list, field == SELECT_EVENT);
		return true;
	}
	if (field == SELECT_TIME)
		return add_times(by, list) ||
		       fail(err, "'%s' is not START,STOP in seconds, such as 12.5,13 or 12.5,",
			    argument);
	return add_numbers(by, list) ||
	       fail(err, "'%s' is not a list of numbers, such as 0,2-4", argument);
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	for (size_t i = 0; i < SELECT_FIELD_COUNT; i++) {
		interner_release(&selection->by[i].names);
		vec_release(&selection->by[i].verdicts);
		vec_release(&selection->by[i].ranges);
	}
	free(selection);
}

bool selection_uses(const struct selection *selection, enum selection_field field)
{
	return selection && selection->by[field].given;
}

static bool has_name(const struct criterion *by, const char *name, size_t size)
{
	return interner_find(&by->names, name, size) != INTERNER_ABSENT;
}

/* "cycles" also chooses cycles:u, cycles/period=1000/ and cpu_core/cycles/. */
static bool has_event(const struct criterion *by, const char *name)
{
	if (has_name(by, name, strlen(name)))
		return true;
	const char *slash = strchr(name, '/'), *colon = strrchr(name, ':');
	if (slash)
		return has_name(by, name, slash - name) ||
		       has_name(by, slash + 1, strcspn(slash + 1, "/,:"));
	return colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")] &&
	       has_name(by, name, colon - name);
}

static bool name_matches(struct criterion *by, const struct dictionary *dict, string_id id,
			 bool event)
{
	if (!by->given)
		return true;
	uint8_t *verdict = vec_at(&by->verdicts, id);
	if (*verdict == UNDECIDED) {
		const char *name = dictionary_string(dict, id);
		bool chosen = event ? has_event(by, name) : has_name(by, name, strlen(name));
		*verdict = chosen ? CHOSEN : PASSED_OVER;
	}
	return *verdict == CHOSEN;
}

static bool number_matches(const struct criterion *by, uint64_t number)
{
	vec_each(&by->ranges, range)
		if (number >= range->first && number <= range->last)
			return true;
	return !by->given;
}

bool selection_matches(struct selection *selection, const struct dictionary *dict,
		       const struct sample *sample)
{
	if (!selection)
		return true;
	struct criterion *by = selection->by;
	if (!name_matches(&by[SELECT_EVENT], dict, dict->events.items[sample->event].name, true))
		return false;
	selection->event_seen = true;
	return name_matches(&by[SELECT_COMM], dict, sample->comm, false) &&
	       number_matches(&by[SELECT_PID], sample->pid) &&
	       number_matches(&by[SELECT_TID], sample->tid) &&
	       number_matches(&by[SELECT_CPU], sample->cpu) &&
	       number_matches(&by[SELECT_TIME], sample->time);
}

bool selection_finish(const struct selection *selection, const struct dictionary *dict,
		      struct error *err)
{
	if (!selection || selection->event_seen || !selection->by[SELECT_EVENT].verdicts.count)
		return true;
	const struct criterion *by = &selection->by[SELECT_EVENT];
	AUTO_BUFFER names = { 0 };
	for (string_id name = 0; name < by->verdicts.count; name++)
		if (by->verdicts.items[name] == PASSED_OVER)
			buffer_printf(&names, "%s%s", names.size ? ", " : "",
				      dictionary_string(dict, name));
	return fail(err, "--event: no sample is of '%s'; the events are %s",
		    (const char *)by->names.keys.items[0].bytes, buffer_text(&names));
}
