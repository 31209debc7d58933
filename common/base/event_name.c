#include "common/base/event_name.h"

#include <string.h>

#define MODIFIERS "ukhIGHpPSDWebRX"

static struct name_part part_between(const char *start, const char *end)
{
	return (struct name_part){ start, end - start };
}

struct event_name event_name_parse(const char *name)
{
	const char *end = strrchr(name, '#');
	if (!end || !end[1] || end[1 + strspn(end + 1, "0123456789")])
		end = name + strlen(name);

	const char *modifiers = end;
	while (modifiers > name && strchr(MODIFIERS, modifiers[-1]))
		modifiers--;
	const char *bare_end = modifiers;
	if (modifiers > name && modifiers[-1] == ':')
		bare_end--;
	else if (modifiers == name || modifiers[-1] != '/')
		bare_end = modifiers = end;

	const char *opening = memchr(name, '/', bare_end - name);
	const char *closing = memrchr(name, '/', bare_end - name);
	const bool has_terms = opening != closing;
	return (struct event_name){
		.bare = part_between(name, bare_end),
		.head = part_between(name, has_terms ? opening : bare_end),
		.terms = has_terms ? part_between(opening + 1, closing) : part_between(end, end),
		.modifiers = part_between(modifiers, end),
		.repeat = end,
	};
}

size_t event_name_size(const char *list)
{
	size_t size = 0;
	for (bool in_terms = false; list[size] && (list[size] != ',' || in_terms); size++)
		in_terms ^= list[size] == '/';
	return size;
}

static bool name_part_is(struct name_part part, const char *text)
{
	return strlen(text) == part.size && !memcmp(part.text, text, part.size);
}

bool event_name_is(const char *name, const char *wanted)
{
	if (!strcmp(name, wanted))
		return true;
	const struct event_name parts = event_name_parse(name);
	if (*parts.repeat && !parts.terms.size)
		return false;
	const struct name_part first_term = { parts.terms.text, strcspn(parts.terms.text, "/,:") };
	return name_part_is(parts.bare, wanted) || name_part_is(parts.head, wanted) ||
	       (parts.terms.size && name_part_is(first_term, wanted));
}

bool event_is_clock(const char *name)
{
	const struct name_part head = event_name_parse(name).head;
	return name_part_is(head, "cpu-clock") || name_part_is(head, "task-clock");
}
