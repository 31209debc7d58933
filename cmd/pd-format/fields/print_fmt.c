#include "cmd/pd-format/fields/print_fmt.h"

#include <inttypes.h>

#include "cmd/pd-format/fields/byte_text.h"
#include "cmd/pd-format/fields/parser.h"
#include "cmd/pd-format/fields/tokens.h"
#include "cmd/pd-format/fields/values.h"

#define MOST_CONVERSIONS 512
#define MOST_WIDTH 65536
#define MOST_OUTPUT (1 << 18)
#define FLAGS "-+ #0"

/* A width or a precision. */
struct amount {
	uint32_t fixed; /* UINT32_MAX for no precision */
	node_id argument; /* for a star */
};

/* Some plain text, and the conversion after it. */
struct conversion {
	const char *text;
	size_t text_size;
	char flags[sizeof(FLAGS)];
	struct amount width, precision;
	uint8_t size; /* of an integer */
	char letter; /* 0 if there is only text */
	char extension[8]; /* the letters after %p */
	node_id argument;
};

struct print_fmt {
	struct tree tree;
	struct buffer string;
	VEC(struct conversion) conversions;
};

/* The two texts that are read side by side. */
struct compiler {
	struct print_fmt *print;
	const char *string, *arguments;
};

static node_id take_argument(struct compiler *in)
{
	const struct token comma = token_at(in->arguments);
	in->arguments = comma.text + comma.size;
	return token_is(comma, ",") ? parse_argument(&in->print->tree, &in->arguments) : 0;
}

static bool take_amount(struct compiler *in, struct amount *amount)
{
	if (*in->string == '*') {
		in->string++;
		return (amount->argument = take_argument(in));
	}
	for (amount->fixed = 0; *in->string >= '0' && *in->string <= '9'; in->string++)
		if ((amount->fixed = 10 * amount->fixed + *in->string - '0') > MOST_WIDTH)
			return false;
	return true;
}

static uint8_t take_size(struct compiler *in)
{
	const char *letters = in->string;
	const size_t count = strspn(letters, "hlLjztZ");
	in->string += count;
	if (!count)
		return 4;
	if (*letters == 'h')
		return count > 1 ? 1 : 2;
	return count > 1 || strchr("Lj", *letters) ? 8 : in->print->tree.format->long_size;
}

static bool take_conversion(struct compiler *in, struct conversion *conversion)
{
	for (; *in->string && strchr(FLAGS, *in->string); in->string++)
		if (!strchr(conversion->flags, *in->string))
			conversion->flags[strlen(conversion->flags)] = *in->string;
	if (!take_amount(in, &conversion->width))
		return false;
	conversion->precision.fixed = UINT32_MAX;
	if (*in->string == '.') {
		in->string++;
		if (!take_amount(in, &conversion->precision))
			return false;
	}
	conversion->size = take_size(in);
	if (!*in->string || !strchr("diuxXocsp", *in->string))
		return false;
	conversion->letter = *in->string++;
	if (conversion->letter == 'p') {
		size_t size = 0;
		while (*in->string && *in->string != '_' && strchr(TRACE_NAME_BYTES, *in->string) &&
		       size < sizeof(conversion->extension) - 1)
			conversion->extension[size++] = *in->string++;
	}
	return (conversion->argument = take_argument(in));
}

/* An argument that only the kernel can calculate, as the address of a page is, will show as "?".
 * That is good enough if the others show the fields that it is made from. */
static bool shows_its_fields(const struct print_fmt *print)
{
	uint64_t shown = 0, hidden = 0;
	vec_each(&print->conversions, conversion) {
		if (!conversion->letter)
			continue;
		const struct node *node = &print->tree.nodes.items[conversion->argument];
		*(node->has_unknown ? &hidden : &shown) |= node->fields_used;
	}
	return !(hidden & ~(shown & INT64_MAX));
}

struct print_fmt *print_fmt_compile(const struct trace_format *format)
{
	AUTO(print_fmt) *print = xcalloc(1, sizeof(*print));
	print->tree.format = format;
	struct token token = token_at(format->print);
	if (token.kind != TOKEN_STRING)
		return NULL;
	for (; token.kind == TOKEN_STRING; token = token_after(token))
		token_unescape(&print->string, token.text + 1, token.size - 2);
	while (print->string.size && print->string.bytes[print->string.size - 1] == '\n')
		print->string.size--;

	struct compiler in = { print, buffer_text(&print->string), token.text };
	while (*in.string) {
		struct conversion conversion = { in.string, .text_size = strcspn(in.string, "%") };
		in.string += conversion.text_size;
		if (*in.string && *++in.string == '%') {
			conversion.text_size++;
			in.string++;
		} else if (conversion.text[conversion.text_size] &&
			   !take_conversion(&in, &conversion)) {
			return NULL;
		}
		if (print->conversions.count == MOST_CONVERSIONS)
			return NULL;
		vec_push(&print->conversions, conversion);
	}
	token = token_at(in.arguments);
	token = token_is(token, ",") ? token_after(token) : token;
	return token.kind == TOKEN_END && shows_its_fields(print) ? TAKE(print) : NULL;
}

void print_fmt_free(struct print_fmt *print)
{
	if (!print)
		return;
	tree_release(&print->tree);
	buffer_release(&print->string);
	vec_release(&print->conversions);
	free(print);
}

static int amount_of(struct evaluation *run, struct amount amount)
{
	const int32_t value = amount.argument ? value_number(run, amount.argument) : amount.fixed;
	return value > MOST_WIDTH ? MOST_WIDTH : value < -MOST_WIDTH ? -MOST_WIDTH : value;
}

static void add_integer(struct evaluation *run, const struct conversion *conversion, int width,
			int precision, struct buffer *out)
{
	const char letter = conversion->letter;
	const uint8_t given = type_promoted(run->tree->nodes.items[conversion->argument].type).size;
	struct value_type type = { VALUE_INTEGER, conversion->size,
				   letter == 'd' || letter == 'i' };
	if (!type.is_signed && given < type.size)
		type.size = given;
	const uint64_t value = type_fit(type, value_number(run, conversion->argument));
	const bool is_plain = !*conversion->flags && !width && precision < 0;
	if (is_plain && letter == 'x') {
		buffer_add_hex(out, value);
	} else if (is_plain && (letter == 'u' || (type.is_signed && (int64_t)value >= 0))) {
		buffer_add_decimal(out, value);
	} else {
		char format[sizeof(FLAGS) + 8] = "%";
		*stpcpy(stpcpy(format + 1, conversion->flags), "*.*ll") = letter;
		buffer_printf(out, format, width, precision, (unsigned long long)value);
	}
}

/* True if the width has been used up. */
static bool add_pointer(struct evaluation *run, const struct conversion *conversion, int width,
			struct buffer *out)
{
	const char *letters = conversion->extension;
	const uint8_t long_size = run->tree->format->long_size;
	if (*letters && !strchr("sSfFBKxe", *letters)) {
		run->failed |= !byte_text_pointed(out, value_bytes(run, conversion->argument),
						  letters, long_size, width);
		return *letters == 'b' || *letters == 'h';
	}
	if (*letters && strchr("sSfFB", *letters) &&
	    value_add_function(run, conversion->argument, strchr("SFB", *letters), out))
		return false;
	const uint64_t value = value_number(run, conversion->argument);
	const int64_t error =
		type_fit((struct value_type){ VALUE_INTEGER, long_size, true }, value);
	if (*letters == 'e' && error < 0) {
		buffer_printf(out, "%" PRId64, error);
	} else if (!value && (!*letters || strchr("Kxe", *letters))) {
		buffer_add_text(out, "(nil)");
	} else {
		buffer_add_text(out, "0x");
		buffer_add_hex(out, value);
	}
	return false;
}

static void pad(struct buffer *out, size_t start, size_t width, bool on_right)
{
	const size_t size = out->size - start;
	if (size >= width)
		return;
	char *text = buffer_room(out, width - size) - size;
	if (!on_right)
		memmove(text + width - size, text, size);
	memset(text + (on_right ? size : 0), ' ', width - size);
	out->size = start + width;
}

static void convert(struct evaluation *run, const struct conversion *conversion, struct buffer *out)
{
	const int width = amount_of(run, conversion->width);
	const int precision = amount_of(run, conversion->precision);
	const size_t start = out->size;
	if (run->tree->nodes.items[conversion->argument].has_unknown) {
		buffer_add_char(out, '?');
	} else if (conversion->letter == 's') {
		value_add_text(run, conversion->argument, out);
		if (precision >= 0 && out->size - start > (size_t)precision)
			out->size = start + precision;
	} else if (conversion->letter == 'c') {
		const char byte = (char)value_number(run, conversion->argument);
		buffer_add(out, &byte, byte != '\0');
	} else if (conversion->letter != 'p') {
		add_integer(run, conversion, width, precision, out);
	} else if (add_pointer(run, conversion, width, out)) {
		return;
	}
	if (width)
		pad(out, start, abs(width), width < 0 || strchr(conversion->flags, '-'));
}

bool print_fmt_run(const struct print_fmt *print, const struct sample *sample, struct buffer *out)
{
	struct evaluation run = { .tree = &print->tree, .sample = sample };
	const size_t start = out->size;
	vec_each(&print->conversions, conversion) {
		buffer_add(out, conversion->text, conversion->text_size);
		if (conversion->letter)
			convert(&run, conversion, out);
		if (run.failed || out->size - start > MOST_OUTPUT)
			return false;
	}
	return true;
}
