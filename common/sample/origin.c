#include "common/sample/origin.h"

#include "common/base/text.h"

#define MOST_HOSTS_NAMED 3
/* In a summary. Some command lines are pages long. */
#define LONGEST_VALUE 100

void origin_add_fact(struct buffer *origin, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	if (origin->size)
		buffer_add_char(origin, '\t');
	text_escape(origin, name, "=");
	buffer_add_char(origin, '=');
	text_escape(origin, value, "");
}

void origin_add_time(struct buffer *origin, const char *name, uint64_t nanoseconds)
{
	AUTO_BUFFER seconds = { 0 };
	buffer_add_time(&seconds, nanoseconds);
	origin_add_fact(origin, name, buffer_text(&seconds));
}

/* Takes the first fact off a copy of an origin, and unescapes it. */
static bool next_fact(char **rest, const char **name, const char **value)
{
	for (char *fact; (fact = strsep(rest, "\t"));) {
		char *before = strsep(&fact, "=");
		if (!fact || !*before)
			continue;
		*name = text_unescape(before);
		*value = text_unescape(fact);
		return true;
	}
	return false;
}

void remarks_add_origin(struct remarks *remarks, const char *origin)
{
	AUTO_FREE char *copy = xstrdup(origin);
	AUTO_BUFFER clean = { 0 };
	const char *name, *value;
	for (char *rest = copy; next_fact(&rest, &name, &value);)
		origin_add_fact(&clean, name, value);
	if (clean.size)
		interner_add(&remarks->origins, clean.bytes, clean.size);
}

void origins_list(const struct remarks *remarks, struct buffer *out)
{
	vec_each(&remarks->origins.keys, origin) {
		AUTO_FREE char *copy = xstrdup(origin->bytes);
		for (char *rest = copy, *fact; (fact = strsep(&rest, "\t"));) {
			const char *name = strsep(&fact, "=");
			buffer_printf(out, "%s\t%s\n", name, fact);
		}
	}
}

/* NULL if the origin lacks it. The caller frees it. */
static char *find_fact(const struct interned *origin, const char *wanted)
{
	AUTO_FREE char *copy = xstrdup(origin->bytes);
	const char *name, *value;
	for (char *rest = copy; next_fact(&rest, &name, &value);)
		if (!strcmp(name, wanted))
			return xstrdup(value);
	return NULL;
}

static uint64_t duration_of(const struct interned *origin)
{
	AUTO_FREE char *first = find_fact(origin, "first-time");
	AUTO_FREE char *last = find_fact(origin, "last-time");
	uint64_t start, end;
	const bool known =
		first && last && parse_seconds(first, &start) && parse_seconds(last, &end);
	return known && end > start ? end - start : 0;
}

/* The values that one fact has among the origins: "a, b, c and 9 more". */
static void add_values(const struct remarks *remarks, const char *name, size_t most,
		       struct buffer *out)
{
	struct interner values = { 0 };
	vec_each(&remarks->origins.keys, origin) {
		AUTO_FREE char *value = find_fact(origin, name);
		if (value)
			interner_add(&values, value, strlen(value));
	}
	const size_t count = values.keys.count;
	for (size_t i = 0; i < count && i < most; i++) {
		const char *value = values.keys.items[i].bytes;
		int size = (int)strnlen(value, LONGEST_VALUE);
		while (size && (value[size] & 0xc0) == 0x80) /* not inside a character */
			size--;
		buffer_printf(out, "%s%.*s%s", i ? ", " : "", size, value,
			      value[size] ? "..." : "");
	}
	if (count > most)
		buffer_printf(out, " and %zu more", count - most);
	interner_release(&values);
}

void origins_summarize(const struct remarks *remarks, struct buffer *out)
{
	static const struct {
		const char *name, *before;
		size_t most;
	} SHOWN[] = { { "hostname", "", MOST_HOSTS_NAMED },
		      { "release", "Linux ", 1 },
		      { "cpu", "", 1 },
		      { "command", "", 1 } };
	if (!remarks->origins.keys.count)
		return;
	const size_t start = out->size;
	if (remarks->origins.keys.count > 1)
		buffer_printf(out, "%zu recordings", remarks->origins.keys.count);
	else
		add_values(remarks, "recording", 1, out);
	double seconds = 0;
	vec_each(&remarks->origins.keys, origin)
		seconds += duration_of(origin) / 1e9;
	if (seconds > 0)
		buffer_printf(out, "%s%.3f s", out->size > start ? ", " : "", seconds);

	for (size_t i = 0; i < ARRAY_SIZE(SHOWN); i++) {
		AUTO_BUFFER values = { 0 };
		add_values(remarks, SHOWN[i].name, SHOWN[i].most, &values);
		if (values.size)
			buffer_printf(out, "%s%s%s", out->size > start ? "; " : "", SHOWN[i].before,
				      buffer_text(&values));
	}
}
