/* The values of pd's text formats: escapes and numbers, the same in every locale. */
#ifndef PD_TEXT_H
#define PD_TEXT_H
#include "common/base/buffer.h"

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static inline bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* Whether one of the list's words, which `separator` parts, is this one. */
bool list_has_word(const char *list, char separator, const char *word);

/* The length of the well-formed UTF-8 character that starts the text, or 0 if there is none.
 * `code_point` may be NULL. */
size_t utf8_decode(const char *text, size_t size, uint32_t *code_point);

/* Appends `text` with \t, \n and \\, and \xNN for other control characters, direction marks, bad
 * UTF-8 and the bytes in `separators`. A value that is just "-" is escaped, since that means "no
 * value". */
void text_escape(struct buffer *out, const char *text, const char *separators);

/* Appends `text` for people: as above, but backslashes and "-" are left alone. The result is
 * one line of UTF-8 that XML allows. */
void text_make_printable(struct buffer *out, const char *text);

/* Undoes text_escape() in place. A backslash that starts no escape stands for itself. */
char *text_unescape(char *text);

/* Ends the text of a stage that failed. Scripts pass it on as a # line, and a reader that does not
 * know it still refuses it, as it does a spreadsheet's error. */
#define TEXT_FAILURE_MARK "#FAILED!"
#define TEXT_FAILURE_LINE TEXT_FAILURE_MARK "\tthe stage that wrote this stopped on an error\n"

/* Whether the line is a record or a comment, and so no sample or row. One that starts with a
 * spreadsheet's error, such as #VALUE!, is neither: skipping it would lose weight in silence. */
bool text_is_hash_line(const char *line);

/* Whether the text is a number as JSON spells them, but for a leading "+". */
bool is_plain_number(const char *text);

/* Each reads the whole of `text`, and is false if it is malformed or out of range. */
bool parse_u64(const char *text, uint64_t *value); /* decimal */
bool parse_hex(const char *text, uint64_t *value); /* with or without 0x */
bool parse_double(const char *text, double *value); /* finite */
bool parse_seconds(const char *text, uint64_t *nanoseconds); /* 12 or 12.000345 */
/* Appends the bytes that pairs of hexadecimal digits stand for. */
bool parse_hex_bytes(const char *text, struct buffer *out);

#endif
