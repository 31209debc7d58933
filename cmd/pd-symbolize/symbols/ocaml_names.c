#include "cmd/pd-symbolize/symbols/ocaml_names.h"

#include <ctype.h>

#include "common/base/text.h"

#define PREFIX "caml"

/* $2b is a plus sign. Gives 0 for anything else, as $ may also follow a module's name. */
static char escaped_sign(const char *at)
{
	uint64_t sign;
	if (*at != '$' || strspn(at + 1, "0123456789abcdef") < 2 ||
	    !parse_hex((const char[]){ at[1], at[2], '\0' }, &sign))
		return 0;
	return (char)(sign < 0x80 && !isalnum((int)sign) && isprint((int)sign) ? sign : 0);
}

bool ocaml_demangle(const char *name, bool with_number, struct buffer *out)
{
	if (!starts_with(name, PREFIX) || !isupper((unsigned char)name[strlen(PREFIX)]) ||
	    (!strstr(name, "__") && !strpbrk(name, ".$")))
		return false;
	const char *number = strrchr(name, '_');
	const bool has_number =
		number && number[1] && !number[1 + strspn(number + 1, "0123456789")];
	const char *end = has_number && !with_number ? number : name + strlen(name);
	for (const char *at = name + strlen(PREFIX); at < end; at++) {
		const char sign = escaped_sign(at);
		const bool is_old_dot = starts_with(at, "__");
		buffer_add_char(out, (char)(sign ?: is_old_dot || *at == '$' ? '.' : *at));
		at += sign ? 2 : is_old_dot;
	}
	return true;
}
