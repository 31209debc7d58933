#include "cmd/pd-format/fields/tokens.h"

#include "common/base/text.h"
#include "common/sample/trace_format.h"

static struct token quoted(const char *text)
{
	size_t size = 1;
	for (; text[size] && text[size] != *text; size++)
		size += text[size] == '\\' && text[size + 1];
	if (!text[size])
		return (struct token){ TOKEN_SIGN, text, 1 };
	return (struct token){ *text == '"' ? TOKEN_STRING : TOKEN_CHARACTER, text, size + 1 };
}

struct token token_at(const char *text)
{
	static const char *const PAIRS[] = { "->", "<<", ">>", "<=", ">=", "==",
					     "!=", "&&", "||", "++", "--" };
	text += strspn(text, " \t\n");
	if (!*text)
		return (struct token){ TOKEN_END, text, 0 };
	if (*text == '"' || *text == '\'')
		return quoted(text);
	const size_t size = strspn(text, TRACE_NAME_BYTES);
	if (size)
		return (struct token){ *text <= '9' ? TOKEN_NUMBER : TOKEN_WORD, text, size };
	for (size_t i = 0; i < ARRAY_SIZE(PAIRS); i++)
		if (starts_with(text, PAIRS[i]))
			return (struct token){ TOKEN_SIGN, text, 2 };
	return (struct token){ TOKEN_SIGN, text, 1 };
}

/* Other escapes stay as they are spelled, which is how they would be shown anyway. */
void token_unescape(struct buffer *out, const char *text, size_t size)
{
	static const char LETTERS[] = "ntr0\\\"'", MEANINGS[] = "\n\t\r\0\\\"'";
	for (const char *end = text + size; text < end; text++) {
		const char *letter =
			*text == '\\' && text + 1 < end ? strchr(LETTERS, text[1]) : NULL;
		buffer_add(out, letter ? &MEANINGS[letter - LETTERS] : text, 1);
		text += !!letter;
	}
}
