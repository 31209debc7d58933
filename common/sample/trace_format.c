#include "common/sample/trace_format.h"

#include "common/base/text.h"

#define FIELDS_MOST 1024
#define TEXT_MOST (1 << 17)
#define MACHINE_START "machine: "
#define PRINT_START "\nprint fmt: "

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

struct trace_integer trace_integer_named(const char *type, uint8_t long_size)
{
	static const struct {
		const char *names;
		struct trace_integer integer; /* size 0 is that of a long */
	} TYPES[] = {
		{ "char bool Bool u8 x8 uint8_t", { 1, false } },
		{ "s8 int8_t", { 1, true } },
		{ "u16 x16 le16 be16 uint16_t umode_t", { 2, false } },
		{ "s16 int16_t", { 2, true } },
		{ "unsigned uint u32 x32 le32 be32 uint32_t dev_t uid_t gid_t", { 4, false } },
		{ "int signed s32 int32_t pid_t", { 4, true } },
		{ "u64 x64 le64 be64 uint64_t", { 8, false } },
		{ "s64 int64_t loff_t", { 8, true } },
		{ "size_t ulong uintptr_t cpumask_t", { 0, false } },
		{ "ssize_t", { 0, true } },
	};
	const bool has_sign = !is_word_of("unsigned", type);
	if (strchr(type, '*'))
		return (struct trace_integer){ long_size, false };
	if (is_word_of("long", type))
		return (struct trace_integer){ strstr(type, "long long") ? 8 : long_size,
					       has_sign };
	if (is_word_of("short", type))
		return (struct trace_integer){ 2, has_sign };
	const char *space = strrchr(type, ' '), *last = space ? space + 1 : type;
	for (size_t i = 0; i < ARRAY_SIZE(TYPES); i++)
		if (is_word_of(last + strspn(last, "_"), TYPES[i].names))
			return (struct trace_integer){ TYPES[i].integer.size ?: long_size,
						       has_sign && (TYPES[i].integer.is_signed ||
								    is_word_of("signed", type)) };
	return (struct trace_integer){ 0 };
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
	while (name > text && strchr(TRACE_NAME_BYTES, name[-1]))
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
	field->is_hex = field->is_pointer || !strcmp(type, "cpumask_t");
	if (field->place == TRACE_FIXED && !declared->length && is_integer_size(field->size)) {
		field->item_size = field->size;
		field->points_to_text = !strcmp(type, "const char *") || !strcmp(type, "char *");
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
					: trace_integer_named(type, long_size).size ?: 1;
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
	uint32_t is_signed = trace_integer_named(trim(type), long_size).is_signed;
	if (*trim(line) && (!take_number(&line, "signed:", &is_signed) || is_signed > 1))
		return false;
	field->is_signed = is_signed;
	if (field->place != TRACE_FIXED && (!field->size || field->size % sizeof(uint32_t)))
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

/* Whether `print` has these three in a row, and no longer name. */
static bool prints(const struct trace_format *format, const char *before, const char *name,
		   const char *after)
{
	AUTO_FREE char *wanted = xasprintf("%s%s%s", before, name, after);
	for (const char *at = format->print; (at = strstr(at, wanted)); at++)
		if (*after || !strspn(at + strlen(wanted), TRACE_NAME_BYTES))
			return true;
	return false;
}

/* Addresses are often declared as plain numbers, and strings as bytes. Printing gives them away. */
static void learn_from_print(struct trace_format *format)
{
	bool is_probe = false;
	vec_each(&format->fields, field) {
		const char *name = field->name;
		const bool is_probed_address = starts_with(name, "__probe_");
		is_probe |= is_probed_address;
		field->is_hex |= is_probed_address || prints(format, "(void *)REC->", name, "") ||
				 prints(format, "(void *)(REC->", name, ")") ||
				 (is_probe && (prints(format, " ", name, "=0x%") ||
					       prints(format, " ", name, "={0x%")));
		if (field->shape == TRACE_ARRAY && field->item_size == 1 &&
		    prints(format, "__get_str(", name, ")"))
			field->shape = TRACE_TEXT;
	}
}

struct trace_format *trace_format_parse(const char *text, struct error *err)
{
	if (strlen(text) > TEXT_MOST) {
		error_set(err, "has more than %d bytes", TEXT_MOST);
		return NULL;
	}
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
	if (!parse_fields(format, fields + strlen("\nformat:"), err))
		return NULL;
	learn_from_print(format);
	return TAKE(format);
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
