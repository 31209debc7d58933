#include "common/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/process.h"
#include "common/base/text.h"

void error_set(struct error *err, const char *format, ...)
{
	if (error_is_set(err))
		return;
	va_list args;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}

void tell(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *message = xvasprintf(format, args);
	va_end(args);

	/* One write, so that the stages of a pipeline do not mix their lines. */
	AUTO_BUFFER line = { 0 };
	buffer_printf(&line, "%s: ", program_invocation_short_name);
	text_make_printable(&line, message);
	buffer_add_char(&line, '\n');
	write_all(STDERR_FILENO, line.bytes, line.size);
}
