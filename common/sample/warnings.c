#include "common/sample/warnings.h"

#include "common/base/error.h"

void warn_once(struct dictionary *dict, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);

	const size_t known = dict->remarks.notes.count;
	dictionary_add_note(dict, NOTE_TOLD, 0, 0, "%s", text);
	if (dict->remarks.notes.count > known)
		tell("%s", text);
}
