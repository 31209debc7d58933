#include "common/table/shorten.h"

#include "common/base/brackets.h"

/* Stands for a list's contents on the way to dropping it. No printable name holds it. */
#define GONE "\x01"
#define CLONE " [clone "
/* A list this short, such as <int>, says more than an ellipsis in about the same room. */
#define SHORT_LIST 3

/* Whether the byte belongs to an operator's name, as in operator<<, and so is no bracket. */
static bool is_in_operator(const char *text, size_t at)
{
	if (text[at] != '<' && text[at] != '>')
		return false;
	size_t start = at;
	while (start && at - start < 2 && strchr("<=>", text[start - 1]))
		start--;
	return start >= 8 && memcmp(text + start - 8, "operator", 8) == 0;
}

/* The length of a part at `at` whose brackets are no list, as in main.(*T).f of Go; else 0. */
static size_t own_brackets_length(const char *name, size_t size, size_t at)
{
	const size_t left = size - at;
	const size_t known = false_brackets_length(name + at, left);
	if (known || name[at] != '(' || !at || name[at - 1] != '.')
		return known;
	size_t length = 1;
	while (length < left && name[at + length] != '(' && name[at + length] != ')')
		length++;
	return length < left && name[at + length] == ')' ? length + 1 : 0;
}

/* A bracket that starts the name, as in Rust's <T as Trait>::method, holds the name itself and is
 * not counted. */
static void replace_lists(struct buffer *out, const char *name, size_t size, size_t kept,
			  size_t longest_kept, const char *replacement)
{
	out->size = 0;
	size_t depth = 0, opened = 0;
	for (size_t at = 0; at < size; at++) {
		const size_t own = own_brackets_length(name, size, at);
		if (own) {
			buffer_add(out, name + at, own);
			at += own - 1;
			continue;
		}
		const bool opens = at && (name[at] == '<' || name[at] == '(');
		const bool closes = depth && (name[at] == '>' || name[at] == ')');
		buffer_add_char(out, name[at]);
		if ((!opens && !closes) || is_in_operator(name, at))
			continue;
		if (opens && depth++ == kept)
			opened = out->size;
		if (closes && --depth == kept && out->size - 1 - opened > longest_kept) {
			out->size = opened;
			buffer_add_text(out, replacement);
			buffer_add_char(out, name[at]);
		}
	}
}

void shorten_brackets(struct buffer *out, const char *name, size_t size, size_t kept,
		      const char *ellipsis)
{
	replace_lists(out, name, size, kept, SHORT_LIST, ellipsis);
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

void shorten_to_name(struct buffer *out, const char *name, size_t size)
{
	const char *clone = memmem(name, size, CLONE, strlen(CLONE));
	const char *last_bracket = clone ? memrchr(clone, ']', name + size - clone) : NULL;
	replace_lists(out, name, last_bracket ? (size_t)(clone - name) : size, 0, 0, GONE);
	if (last_bracket)
		buffer_add(out, last_bracket + 1, name + size - (last_bracket + 1));

	size_t kept = 0;
	for (const char *at = after_return_type(buffer_text(out)); *at;) {
		if (at[1] == GONE[0] && at[2])
			at += strlen("<" GONE ">");
		else
			out->bytes[kept++] = *at++;
	}
	out->size = kept;
}
