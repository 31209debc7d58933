/* In a demangled name, brackets mostly hold template arguments or parameters, and the name is
 * shortened by dropping those. This finds the ones that hold no list wherever they stand. */
#ifndef PD_BRACKETS_H
#define PD_BRACKETS_H
#include "common/base/text.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

/* The length of such a part at the start of the text, or 0. Reads at most `size` bytes, and none
 * beyond a zero byte. */
static inline size_t false_brackets_length(const char *text, size_t size)
{
	if (size >= strlen(ANONYMOUS_NAMESPACE) && *text == '(' &&
	    starts_with(text, ANONYMOUS_NAMESPACE))
		return strlen(ANONYMOUS_NAMESPACE);
	return size >= 2 && text[0] == '-' && text[1] == '>' ? 2 : 0;
}

#endif
