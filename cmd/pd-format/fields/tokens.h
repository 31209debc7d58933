/* Splits the C of a `print fmt` line into tokens, one at a time. */
#ifndef PD_FORMAT_TOKENS_H
#define PD_FORMAT_TOKENS_H
#include "common/base/buffer.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER, /* with its suffix */
	TOKEN_CHARACTER, /* these two with their quotes */
	TOKEN_STRING,
	TOKEN_SIGN, /* an operator, or any other byte */
};

struct token {
	enum token_kind kind;
	const char *text; /* the next token starts after its `size` bytes */
	size_t size;
};

/* The first token of the text. */
struct token token_at(const char *text);

static inline struct token token_after(struct token token)
{
	return token_at(token.text + token.size);
}

static inline bool token_is(struct token token, const char *text)
{
	return token.size == strlen(text) && !memcmp(token.text, text, token.size);
}

/* Appends what the text between a pair of quotes stands for. */
void token_unescape(struct buffer *out, const char *text, size_t size);

#endif
