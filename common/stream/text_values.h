/* Parses the values in a line of the text encoding. Like a cursor, the parser remembers its first
 * fault and goes on with zeros, so a line is checked once, at its end.
 * Every function may change the text that it is given, and takes NULL or "-" for "no value". */
#ifndef PD_TEXT_VALUES_H
#define PD_TEXT_VALUES_H
#include "common/base/error.h"
#include "common/stream/format.h"

struct value_parser {
	struct dictionary *dict;
	const char *field; /* the name of the one being parsed, for messages */
	struct error fault;
	VEC(module_id) modules; /* the line's own list, which its frames refer to */
	VEC(struct location) levels;
	struct interner kept_levels; /* what parsed frames point to */
};

/* Frames as the line gives them. They stay out of the dictionary until its edits are settled, since
 * a stage may have named the dictionary's copy, which would look like an edit. */
typedef VEC(struct frame) frame_list;

void value_parser_release(struct value_parser *parser);

static inline bool is_no_value(const char *text)
{
	return !text || !text[0] || (text[0] == '-' && !text[1]);
}

/* Records that `text` is not what was `expected`. */
void value_fault(struct value_parser *parser, const char *text, const char *expected);

string_id value_string(struct value_parser *parser, char *text);
uint64_t value_decimal(struct value_parser *parser, const char *text, uint64_t most);
uint64_t value_hex(struct value_parser *parser, const char *text);
/* Letters that are not among `letters` belong to a later version, and are ignored. */
unsigned value_flags(const char *text, const char *letters);
module_id value_module(struct value_parser *parser, char *text);
/* Replaces parser->modules. */
void value_module_list(struct value_parser *parser, char *text);
/* Gives the modules of that list their shifts. */
void value_shift_list(struct value_parser *parser, char *text);
/* The module at a place in that list. */
module_id value_listed_module(struct value_parser *parser, const char *text);
/* Replaces `frames`, which last until the next value_module_list(). */
void value_frame_list(struct value_parser *parser, char *text, frame_list *frames);

#endif
