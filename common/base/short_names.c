#include "common/base/short_names.h"

#include <ctype.h>

#include "common/base/text.h"

/* A list this short, such as <int>, says more than an ellipsis in about the same room. */
#define SHORT_LIST 3

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || (byte & 0x80);
}

/* The length of a leading part whose brackets are no list; 0 if there is none. */
static size_t literal_length(const char *at, bool starts_word)
{
	static const char *const operators[] = { "()", "<=>", "<<=", ">>=", "->*", "<<",
						 ">>", "<=",  ">=",  "->",  "<",   ">" };
	static const char keyword[] = "operator";
	if (*at == '(' && starts_with(at, ANONYMOUS_NAMESPACE))
		return strlen(ANONYMOUS_NAMESPACE);
	if (*at != 'o' || !starts_word || !starts_with(at, keyword))
		return at[0] == '-' && at[1] == '>' ? 2 : 0;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
		if (starts_with(at + strlen(keyword), operators[i]))
			return strlen(keyword) + strlen(operators[i]);
	return 0;
}

/* The bracket that closes the one at `open`, or `end`. Inside parentheses, < and > may be
 * operators. */
static const char *find_closing(const char *open, const char *end)
{
	size_t angles = 0, parentheses = 0;
	for (const char *at = open; at < end; at++) {
		const size_t literal = literal_length(at, at > open && !is_word_byte(at[-1]));
		if (literal) {
			at += literal - 1;
			continue;
		}
		parentheses += *at == '(';
		parentheses -= *at == ')' && parentheses;
		angles += *at == '<' && !parentheses;
		angles -= *at == '>' && !parentheses && angles;
		if (!angles && !parentheses)
			return at;
	}
	return end;
}

/* If a list starts at `at`, with whatever introduces it, its opening bracket; else NULL. */
static const char *find_opening(const char *at)
{
	if (*at == ':' && starts_with(at, "::<") && !starts_with(at, "::<impl "))
		return at + 2; /* Rust */
	if (at[0] == '!' && at[1] == '(')
		return at + 1; /* D */
	return *at == '<' || *at == '(' ? at : NULL;
}

static void copy_name(struct buffer *out, const char *name, const char *end, size_t kept,
		      const char *ellipsis);

/* Returns where the name goes on. */
static const char *copy_list(struct buffer *out, const char *at, const char *open, const char *end,
			     size_t kept, const char *ellipsis)
{
	const char *close = find_closing(open, end), *after = close + (close < end);
	if (!ellipsis)
		return *at == '(' && starts_with(after, " const") ? after + strlen(" const")
								  : after;
	buffer_add(out, at, open + 1 - at);
	if (kept)
		copy_name(out, open + 1, close, kept - 1, ellipsis);
	else if (close - open - 1 > SHORT_LIST)
		buffer_add_text(out, ellipsis);
	else
		buffer_add(out, open + 1, close - open - 1);
	buffer_add(out, close, after - close);
	return after;
}

static void copy_name(struct buffer *out, const char *name, const char *end, size_t kept,
		      const char *ellipsis)
{
	bool follows_name = false;
	for (const char *at = name; at < end;) {
		const size_t literal = literal_length(at, at == name || !is_word_byte(at[-1]));
		/* Within a list, which ends before the text does, so is a cast or a function's
		 * type. */
		const bool may_open = follows_name || (*end && *at == '(');
		const char *open = !literal && may_open ? find_opening(at) : NULL;
		if (open && open < end) {
			at = copy_list(out, at, open, end, kept, ellipsis);
		} else if (literal && literal <= (size_t)(end - at)) {
			/* "operator< <int>" keeps its brackets apart with a space. */
			const bool spaced = starts_with(at + literal, " <");
			buffer_add(out, at, literal + (spaced && ellipsis));
			at += literal + spaced;
			follows_name = true;
		} else {
			/* After these, a bracket opens a Rust type, as in <T as Trait>::f, or
			 * a Go receiver, as in main.(*T).f. */
			follows_name = !strchr(" :<(,.", *at) && (*at != '&' || follows_name);
			buffer_add_char(out, *at++);
		}
	}
}

void short_name(struct buffer *out, const char *name)
{
	copy_name(out, name, name + strlen(name), 0, NULL);
}

void elided_name(struct buffer *out, const char *name, size_t kept, const char *ellipsis)
{
	copy_name(out, name, name + strlen(name), kept, ellipsis);
}

/* Only a template's name is mangled with its return type, and it ends in ">(". */
static const char *after_return_type(const char *name)
{
	const char *parameters = strstr(name, ">(");
	const char *space = parameters ? memrchr(name, ' ', parameters - name) : NULL;
	while (space && starts_with(space, " namespace)"))
		space = memrchr(name, ' ', space - name);
	if (!space || space[1] == '>' || memmem(name, space - name, "operator", strlen("operator")))
		return name;
	return space + 1;
}

void bare_name(struct buffer *out, const char *name)
{
	AUTO_BUFFER elided = { 0 };
	elided_name(&elided, name, 0, "");
	char *clone = strstr(buffer_text(&elided), " [clone ");
	const char *after = clone ? strrchr(clone, ']') : NULL;
	if (after)
		memmove(clone, after + 1, strlen(after));
	short_name(out, after_return_type(elided.bytes));
}
