#include "common/io/sniff.h"

#include <ctype.h>
#include <string.h>

#define START_WITH_DECODE "start the pipeline with `pd-decode perf.data |`"
/* An input has undone one layer of compression before it gets here. */
#define COMPRESSED(tool) "is compressed twice; pipe it through `" tool " -dc` or its like"
#define RECORDING "is a perf.data recording, not a sample stream; " START_WITH_DECODE
#define UTF_16 "is UTF-16 text; convert it with `iconv -f utf-16 -t utf-8`"

static const struct {
	const char *magic, *complaint;
} FOREIGN[] = {
	{ "PERFILE2", RECORDING },
	{ "2ELIFREP", RECORDING },
	{ "PERFFILE", RECORDING },
	{ "\x1f\x8b", COMPRESSED("gzip") },
	{ "\xfd\x37zXZ", COMPRESSED("xz") },
	{ "\x28\xb5\x2f\xfd", COMPRESSED("zstd") },
	{ "\xff\xfe", UTF_16 },
	{ "\xfe\xff", UTF_16 },
};

struct span {
	const char *bytes;
	size_t size;
};

static bool starts_with(struct span text, const char *prefix)
{
	return text.size >= strlen(prefix) && !memcmp(text.bytes, prefix, strlen(prefix));
}

static size_t count_of(struct span text, char byte)
{
	size_t count = 0;
	for (size_t i = 0; i < text.size; i++)
		count += text.bytes[i] == byte;
	return count;
}

static bool is_blank(struct span line)
{
	return count_of(line, ' ') + count_of(line, '\t') + count_of(line, '\r') == line.size;
}

/* A sample's line in `perf script` has a time stamp such as " 12.345678: ". */
static bool is_perf_script(struct span line)
{
	for (size_t colon = 7; colon + 1 < line.size; colon++) {
		if (line.bytes[colon] != ':' || line.bytes[colon + 1] != ' ')
			continue;
		size_t dot = colon - 1;
		while (dot && isdigit((uint8_t)line.bytes[dot]))
			dot--;
		if (line.bytes[dot] == '.' && colon - dot > 6)
			return true;
	}
	return false;
}

/* A sorted table may start with a row, and a wide one has as many fields as a sample. */
static bool is_sample(struct span line)
{
	if (count_of(line, '\t') < 10)
		return false;
	const char *second = (const char *)memchr(line.bytes, '\t', line.size) + 1;
	return isalpha((uint8_t)*second);
}

/* Whether what looks like one line is several, which end in a carriage return alone. */
static bool has_bare_returns(struct span line)
{
	const char *end = line.bytes + line.size, *first = memchr(line.bytes, '\r', line.size);
	if (!first)
		return false;
	const struct span before = { line.bytes, first - line.bytes };
	const struct span after = { first, end - first };
	return !is_blank(after) && first[1] != '\t' &&
	       (*before.bytes == '#' || count_of(before, '\t') >= 10);
}

static bool is_quoted(struct span line)
{
	if (starts_with(line, "\"#"))
		return true;
	const char *first_tab = memchr(line.bytes, '\t', line.size);
	return count_of(line, '\t') >= 10 && (line.bytes[0] == '"' || first_tab[1] == '"');
}

enum evidence {
	NO_LINES,
	ONLY_COMMENTS,
	SOME_FIELDS, /* most likely samples, whose reader will name the line that is wrong */
	SAMPLES,
	TABLE,
	PERF_SCRIPT,
	BARE_RETURNS,
	QUOTED,
	OTHER,
};

static enum evidence evidence_of_line(struct span line, enum evidence so_far)
{
	if (is_blank(line))
		return so_far;
	if (has_bare_returns(line))
		return BARE_RETURNS;
	if (is_quoted(line))
		return QUOTED;
	if (starts_with(line, "#pd-table") || starts_with(line, "#columns\t"))
		return TABLE;
	if (starts_with(line, "#pd-samples"))
		return SAMPLES;
	if (line.bytes[0] == '#')
		return so_far == NO_LINES ? ONLY_COMMENTS : so_far;
	if (memchr(line.bytes, '\0', line.size))
		return OTHER;
	if (is_sample(line))
		return SAMPLES;
	if (so_far == SOME_FIELDS || memchr(line.bytes, '\t', line.size))
		return SOME_FIELDS;
	return is_perf_script(line) ? PERF_SCRIPT : OTHER;
}

static enum evidence evidence_of_text(struct span text, bool whole)
{
	enum evidence evidence = NO_LINES;
	size_t at = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	while (at < text.size && evidence < SAMPLES) {
		const char *line = text.bytes + at, *end = memchr(line, '\n', text.size - at);
		if (!end && !whole)
			break;
		size_t size = end ? (size_t)(end - line) : text.size - at;
		evidence = evidence_of_line((struct span){ line, size }, evidence);
		at += size + 1;
	}
	return evidence;
}

enum sniff_result sniff(const char *bytes, size_t size, bool whole, const char *name,
			enum input_kind *kind, struct error *err)
{
	struct span text = { bytes, size };
	if (size < strlen(BINARY_STREAM_MAGIC) && !whole)
		return SNIFF_NEEDS_MORE;
	/* Its reader explains a magic that is cut or mangled. */
	if (starts_with(text, "\x89PD")) {
		*kind = INPUT_BINARY_SAMPLES;
		return SNIFF_KNOWN;
	}
	for (size_t i = 0; i < ARRAY_SIZE(FOREIGN); i++) {
		if (starts_with(text, FOREIGN[i].magic)) {
			error_set(err, "%s %s", name, FOREIGN[i].complaint);
			return SNIFF_FOREIGN;
		}
	}

	enum evidence evidence = evidence_of_text(text, whole);
	if (evidence < SAMPLES && !whole)
		return SNIFF_NEEDS_MORE;
	if (evidence == NO_LINES)
		error_set(err, "%s is empty; if an earlier stage failed, its message says why",
			  name);
	else if (evidence == PERF_SCRIPT)
		error_set(err, "%s is `perf script` text, not a sample stream; " START_WITH_DECODE,
			  name);
	else if (evidence == BARE_RETURNS)
		error_set(
			err,
			"%s ends its lines with a carriage return (CR) alone; convert it with `tr '\\r' '\\n'`",
			name);
	else if (evidence == QUOTED)
		error_set(err, "%s " QUOTED_FIELDS, name);
	else if (evidence == OTHER)
		error_set(
			err,
			"%s is neither a sample stream nor a table, whose fields are split by tabs; " START_WITH_DECODE,
			name);
	*kind = evidence == TABLE ? INPUT_TABLE : INPUT_TEXT_SAMPLES;
	return error_is_set(err) ? SNIFF_FOREIGN : SNIFF_KNOWN;
}
