/* perf-PID.map: a line of "START SIZE NAME" for each function, the numbers in hexadecimal. */
#include "common/base/text.h"
#include "common/jit/code_map.h"

static char *skip_blanks(char *at)
{
	return at + strspn(at, " \t");
}

static bool take_hex(char **at, uint64_t *value)
{
	char *start = skip_blanks(*at);
	char *end = start + strcspn(start, " \t");
	if (!*end)
		return false;
	*end = '\0';
	*at = end + 1;
	return parse_hex(start, value);
}

static void parse_line(struct code_map *map, char *at)
{
	struct jit_code code = { 0 };
	uint64_t size;
	if (!take_hex(&at, &code.start) || !take_hex(&at, &size))
		return;
	const char *name = skip_blanks(at);
	size_t length = strlen(name);
	length -= length && name[length - 1] == '\r';
	if (!length)
		return;
	code.name = interner_add(&map->strings, name, length);
	code_map_add(map, &code, size);
}

const char *perf_map_parse(struct code_map *map, const char *text, size_t size)
{
	AUTO_BUFFER line = { 0 };
	/* Other lines are no sign of damage: V8 names a regular expression by its source, line
	 * breaks and all. */
	for (size_t at = 0; at < size; at += line.size + 1) {
		const char *end = memchr(text + at, '\n', size - at);
		line.size = 0;
		buffer_add(&line, text + at, end ? (size_t)(end - text) - at : size - at);
		parse_line(map, buffer_text(&line));
	}
	code_map_finish(map);
	return size && !map->codes.count ? "has no line of the form START SIZE NAME" : NULL;
}
