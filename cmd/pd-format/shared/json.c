#include "cmd/pd-format/shared/json.h"

#include "common/base/text.h"

static bool is_ordinary(const char *at)
{
	/* "</" and "<!" are what can end or derail a <script> element. */
	if (*at == '<')
		return at[1] != '/' && at[1] != '!';
	return *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\';
}

/* Appends the character that starts the text, and returns its length. */
static size_t add_unusual(struct buffer *out, const char *text)
{
	uint32_t code_point;
	const size_t length = utf8_decode(text, strnlen(text, 4), &code_point);
	if (!length)
		buffer_printf(out, "\\\\x%02x", (uint8_t)*text);
	else if (code_point == '"' || code_point == '\\')
		buffer_printf(out, "\\%c", *text);
	else if (code_point < 0xa0 || (code_point >= 0x2028 && code_point <= 0x2069))
		buffer_printf(out, "\\u%04x", code_point);
	else
		buffer_add(out, text, length);
	return length ?: 1;
}

void json_add_string(struct buffer *out, const char *text)
{
	if (!text) {
		buffer_add_text(out, "null");
		return;
	}
	buffer_add_char(out, '"');
	while (*text) {
		const char *end = text;
		while (is_ordinary(end))
			end++;
		buffer_add(out, text, end - text);
		text = *end ? end + add_unusual(out, end) : end;
	}
	buffer_add_char(out, '"');
}
