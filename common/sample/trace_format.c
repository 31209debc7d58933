#include "common/sample/trace_format.h"

#include "common/base/text.h"

#define FIELDS_MOST 1024
#define MACHINE_START "machine: "
#define PRINT_START "\nprint fmt: "
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

char *trace_format_text(const char *of_kernel, size_t size, bool big_endian, unsigned long_size)
{
	AUTO_FREE char *text = xstrndup(of_kernel, size);
	return xasprintf(MACHINE_START "%s-endian, %u-bit\n%s", big_endian ? "big" : "little",
			 long_size == 4 ? 32 : 64, text);
}

static char *trim(char *text)
{
	text += strspn(text, " \t");
	for (size_t size = strlen(text); size && strchr(" \t", text[size - 1]); size--)
		text[size - 1] = '\0';
	return text;
}

static bool is_word_of(const char *word, const char *list)
{
	const size_t size = strlen(word);
	for (const char *at = list; size && (at = strstr(at, word)); at++)
		if ((at == list || at[-1] == ' ') && (!at[size] || at[size] == ' '))
			return true;
	return false;
}

/* For an array whose length is not a plain number. Other types are taken as bytes. */
static uint8_t size_of_type(const char *type, uint8_t long_size)
{
	const char *space = strrchr(type, ' '), *last = space ? space + 1 : type;
	last += strspn(last, "_");
	if (strstr(type, "long long") || is_word_of(last, "u64 s64 x64 le64 be64 uint64_t int64_t"))
		return 8;
	if (strchr(type, '*') || is_word_of("long", type) || is_word_of(last, "size_t ssize_t"))
		return long_size;
	if (is_word_of("short", type) || is_word_of(last, "u16 s16 x16 le16 be16 uint16_t int16_t"))
		return 2;
	return is_word_of(last, "int unsigned pid_t u32 s32 x32 le32 be32 uint32_t int32_t") ? 4
											     : 1;
}

static bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* A declaration, cut in place: "__data_loc u64[] ids" or "char comm[16]". */
struct declaration {
	char *type, *name;
	char *length; /* what stands in the brackets; NULL if there are none */
	enum trace_place place;
};

static bool cut_brackets(char *text, char **length)
{
	char *open = strchr(text, '[');
	if (!open)
		return true;
	char *close = strrchr(open, ']');
	if (!close)
		return false;
	*open = *close = '\0';
	*length = open + 1;
	return true;
}

static bool split_declaration(char *text, struct declaration *out)
{
	*out = (struct declaration){ .place = starts_with(text, "__data_loc ")	? TRACE_FROM_START
					      : starts_with(text, "__rel_loc ") ? TRACE_FROM_WORD
										: TRACE_FIXED };
	if (out->place != TRACE_FIXED)
		text = strchr(text, ' ');
	if (text[0] && text[strlen(text) - 1] == ']' && !cut_brackets(text, &out->length))
		return false;
	text = trim(text);
	char *name = text + strlen(text);
	while (name > text && strchr(NAME_BYTES, name[-1]))
		name--;
	out->name = name;
	out->type = xstrndup(text, name - text);
	return *name && cut_brackets(out->type, &out->length);
}

static void settle_shape(struct trace_field *field, const struct declaration *declared,
			 uint8_t long_size)
{
	const char *type = trim(declared->type);
	field->is_pointer = strchr(type, '*');
	if (field->place == TRACE_FIXED && !declared->length && is_integer_size(field->size)) {
		field->item_size = field->size;
		return;
	}
	const bool is_text = !strcmp(type, "char") || !strcmp(type, "const char");
	field->shape = is_text ? TRACE_TEXT : TRACE_ARRAY;
	uint64_t count;
	const bool is_counted = field->place == TRACE_FIXED && declared->length &&
				parse_u64(declared->length, &count) && count &&
				field->size % count == 0 && is_integer_size(field->size / count);
	field->item_size = is_text	? 1
			   : is_counted ? field->size / count
					: size_of_type(type, long_size);
}

/* Takes "NAME:NUMBER;" off the line. */
static bool take_number(char **line, const char *name, uint32_t *value)
{
	char *part = strsep(line, ";");
	uint64_t number;
	if (!*line || !starts_with(part = trim(part), name) ||
	    !parse_u64(part + strlen(name), &number) || number > UINT16_MAX)
		return false;
	*value = number;
	return true;
}

static bool parse_field(char *line, uint8_t long_size, struct trace_field *field)
{
	struct declaration declared;
	const bool is_split = split_declaration(trim(strsep(&line, ";")), &declared);
	AUTO_FREE char *type = declared.type;
	*field = (struct trace_field){ .name = declared.name, .place = declared.place };
	if (!is_split || !take_number(&line, "offset:", &field->offset) ||
	    !take_number(&line, "size:", &field->size))
		return false;
	/* The first kernels with tracepoints did not say. */
	uint32_t is_signed = is_word_of(trim(type), "int long short pid_t s8 s16 s32 s64");
	if (*trim(line) && (!take_number(&line, "signed:", &is_signed) || is_signed > 1))
		return false;
	field->is_signed = is_signed;
	if (field->place != TRACE_FIXED && field->size != sizeof(uint32_t))
		return false;
	if (!field->size)
		field->place = TRACE_REST;
	settle_shape(field, &declared, long_size);
	return true;
}

static bool parse_fields(struct trace_format *format, char *lines, struct error *err)
{
	for (char *line; (line = strsep(&lines, "\n"));) {
		if (!*(line = trim(line)))
			continue;
		struct trace_field field;
		char *colon = strchr(line, ':');
		if (!colon || !starts_with(line, "field") ||
		    !parse_field(colon + 1, format->long_size, &field))
			return fail(err, "has a malformed line after %zu fields",
				    format->fields.count);
		if (format->fields.count == FIELDS_MOST)
			return fail(err, "has more than %d fields", FIELDS_MOST);
		if (!trace_format_field(format, field.name))
			vec_push(&format->fields, field);
	}
	return true;
}

struct trace_format *trace_format_parse(const char *text, struct error *err)
{
	AUTO(trace_format) *format = xcalloc(1, sizeof(*format));
	format->text = xstrdup(text);
	char *rest = format->text;
	const char *machine = strsep(&rest, "\n");
	format->big_endian = strstr(machine, "big-endian");
	format->long_size = strstr(machine, "32-bit") ? 4 : 8;

	char *fields = rest ? strstr(rest, "\nformat:\n") : NULL;
	char *print = fields ? strstr(fields + 1, PRINT_START) : NULL;
	/* Without its last line, it may have lost fields too. */
	if (!starts_with(machine, MACHINE_START) || !print) {
		error_set(err, "is cut short or overwritten");
		return NULL;
	}
	*print = '\0';
	format->print = print + strlen(PRINT_START);
	return parse_fields(format, fields + strlen("\nformat:"), err) ? TAKE(format) : NULL;
}

void trace_format_free(struct trace_format *format)
{
	if (!format)
		return;
	vec_release(&format->fields);
	free(format->text);
	free(format);
}

const struct trace_field *trace_format_field(const struct trace_format *format, const char *name)
{
	vec_each(&format->fields, field)
		if (!strcmp(field->name, name))
			return field;
	return NULL;
}
