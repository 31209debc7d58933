#include "common/stream/text_values.h"

#include "common/base/text.h"

#define KEPT_LEVELS_ENOUGH ((size_t)4 << 20)

void value_parser_release(struct value_parser *parser)
{
	vec_release(&parser->modules);
	vec_release(&parser->levels);
	interner_release(&parser->kept_levels);
}

void value_fault(struct value_parser *parser, const char *text, const char *expected)
{
	error_set(&parser->fault, "%s: '%.40s' is not %s", parser->field, text ? text : "",
		  expected);
}

string_id value_string(struct value_parser *parser, char *text)
{
	if (is_no_value(text))
		return 0;
	text_unescape(text);
	return dictionary_add_passing(parser->dict, text, strlen(text));
}

/* awk writes a large result of arithmetic as 2.5e+09. */
static bool parse_exponent_form(const char *text, uint64_t *value)
{
	double number;
	if (!strpbrk(text, "eE") || !parse_double(text, &number) || number < 0 || number >= 0x1p64)
		return false;
	*value = (uint64_t)number;
	return (double)*value == number;
}

uint64_t value_decimal(struct value_parser *parser, const char *text, uint64_t most)
{
	uint64_t value = 0;
	if (is_no_value(text))
		return 0;
	if (!parse_u64(text, &value) && !parse_exponent_form(text, &value))
		value_fault(parser, text, "a whole number");
	else if (value > most)
		value_fault(parser, text, "within range");
	return value > most ? 0 : value;
}

uint64_t value_hex(struct value_parser *parser, const char *text)
{
	uint64_t value = 0;
	if (!is_no_value(text) && !parse_hex(text, &value))
		value_fault(parser, text, "a hexadecimal number");
	return value;
}

unsigned value_flags(const char *text, const char *letters)
{
	unsigned flags = 0;
	for (size_t bit = 0; text && letters[bit]; bit++)
		flags |= (strchr(text, letters[bit]) != NULL) << bit;
	return flags;
}

static char *next_part(char **parts)
{
	return strsep(parts, "|");
}

module_id value_module(struct value_parser *parser, char *text)
{
	struct module module = { 0 };
	const char *kind = next_part(&text);
	for (uint32_t i = 0; kind && i < MODULE_KIND_COUNT; i++)
		if (!strcmp(kind, module_kind_name(i)))
			module.kind = i;
	module.name = value_string(parser, next_part(&text));
	module.path = value_string(parser, next_part(&text));
	module.build_id = value_string(parser, next_part(&text));
	module.pid = value_decimal(parser, next_part(&text), UINT32_MAX);
	module.device_major = value_decimal(parser, next_part(&text), UINT32_MAX);
	module.device_minor = value_decimal(parser, next_part(&text), UINT32_MAX);
	module.inode = value_decimal(parser, next_part(&text), UINT64_MAX);
	module.inode_generation = value_decimal(parser, next_part(&text), UINT32_MAX);
	module.base = value_hex(parser, next_part(&text));
	module.anchor = value_string(parser, next_part(&text));
	module.release = value_string(parser, next_part(&text));
	module.size = value_hex(parser, next_part(&text));
	return dictionary_add_module(parser->dict, &module);
}

void value_module_list(struct value_parser *parser, char *text)
{
	parser->modules.count = 0;
	if (parser->kept_levels.total_size > KEPT_LEVELS_ENOUGH)
		interner_release(&parser->kept_levels);
	if (is_no_value(text))
		return;
	while (text)
		vec_push(&parser->modules, value_module(parser, strsep(&text, ";")));
}

static void parse_shifts(struct value_parser *parser, module_id module, char *parts)
{
	struct shift items[MOST_SHIFTS];
	size_t count = 0;
	const char *whole = parts;
	for (; parts && count < MOST_SHIFTS; count++) {
		char *part = next_part(&parts);
		items[count].by = value_hex(parser, strsep(&part, ":"));
		items[count].from = value_hex(parser, part);
	}
	if (parts || !dictionary_set_shifts(parser->dict, module, (struct shifts){ items, count }))
		value_fault(parser, whole, "the start of a short list of shifts in order");
}

void value_shift_list(struct value_parser *parser, char *text)
{
	for (size_t i = 0; text && i < parser->modules.count; i++) {
		char *parts = strsep(&text, ";");
		if (!is_no_value(parts))
			parse_shifts(parser, parser->modules.items[i], parts);
	}
}

module_id value_listed_module(struct value_parser *parser, const char *text)
{
	const size_t place = value_decimal(parser, text, parser->modules.count);
	return place ? parser->modules.items[place - 1] : 0;
}

static struct location parse_level(struct value_parser *parser, char **parts)
{
	struct location level;
	level.function = value_string(parser, next_part(parts));
	level.file = value_string(parser, next_part(parts));
	char *numbers = next_part(parts);
	level.line = value_decimal(parser, strsep(&numbers, ":"), UINT32_MAX);
	level.column = value_decimal(parser, strsep(&numbers, ":"), UINT32_MAX);
	level.discriminator = value_decimal(parser, strsep(&numbers, ":"), UINT32_MAX);
	level.declaration_line = value_decimal(parser, strsep(&numbers, ":"), UINT32_MAX);
	level.linkage_name = value_string(parser, strsep(&numbers, ":"));
	return level;
}

static struct frame parse_frame(struct value_parser *parser, char *parts)
{
	struct frame frame = { 0 };
	frame.module = value_listed_module(parser, next_part(&parts));
	frame.offset = value_hex(parser, next_part(&parts));
	frame.flags = value_flags(next_part(&parts), FRAME_FLAG_LETTERS);
	frame.symbol.start = value_hex(parser, next_part(&parts));
	const string_id linkage_name = value_string(parser, next_part(&parts));
	frame.symbol.twin = value_string(parser, next_part(&parts));
	parser->levels.count = 0;
	while (parts)
		vec_push(&parser->levels, parse_level(parser, &parts));
	if (parser->levels.count)
		parser->levels.items[0].linkage_name = linkage_name;
	uint32_t kept = interner_add(&parser->kept_levels, parser->levels.items,
				     parser->levels.count * sizeof(struct location));
	frame.symbol.levels = parser->kept_levels.keys.items[kept].bytes;
	frame.symbol.level_count = parser->levels.count;
	return frame;
}

void value_frame_list(struct value_parser *parser, char *text, frame_list *frames)
{
	frames->count = 0;
	if (is_no_value(text))
		return;
	while (text)
		vec_push(frames, parse_frame(parser, strsep(&text, ";")));
}
