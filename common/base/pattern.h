/* The regular expressions that users give. */
#ifndef PD_PATTERN_H
#define PD_PATTERN_H
#include <regex.h>

#include "common/base/error.h"

/* POSIX extended syntax. After success, the caller must regfree() the pattern. */
static inline bool pattern_compile(regex_t *pattern, const char *text, struct error *err)
{
	const int fault = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	if (!fault)
		return true;
	char reason[128];
	regerror(fault, pattern, reason, sizeof(reason));
	return fail(err, "'%s' is not a regular expression: %s", text, reason);
}

#endif
