#include "cmd/pd-decode/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/clock.h"

#define FIRST_DELAY 1000
#define REDRAW_DELAY 200
#define MEGABYTE 1000000
#define CLEAR_LINE "\r\033[K"

static uint64_t milliseconds(void)
{
	return clock_nanoseconds() / 1000000;
}

struct progress progress_start(bool wanted)
{
	const char *terminal = getenv("TERM");
	bool can_redraw = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
	return (struct progress){ .enabled = wanted && can_redraw,
				  .due = milliseconds() + FIRST_DELAY };
}

/* A job in the background would draw over the shell's prompt. */
static bool in_background(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	return foreground > 0 && foreground != getpgrp();
}

void progress_update(struct progress *progress, const struct decoder *decoder)
{
	if (!progress->enabled || milliseconds() < progress->due)
		return;
	progress->due = milliseconds() + REDRAW_DELAY;
	if (in_background())
		return;

	AUTO_BUFFER line = { 0 };
	buffer_add_text(&line, CLEAR_LINE "pd-decode: ");
	if (decoder) {
		uint64_t done, total;
		decoder_position(decoder, &done, &total);
		if (total)
			buffer_printf(&line, "%.0f%% of ", 100.0 * (double)done / (double)total);
		buffer_printf(&line, "%" PRIu64 " MB, %" PRIu64 " samples",
			      (total ? total : done) / MEGABYTE, decoder_counts(decoder)->samples);
	} else {
		buffer_add_text(&line, "receiving the recording");
	}
	/* With the cursor back at the start, another stage's message overwrites the line. */
	fprintf(stderr, "%s\r", buffer_text(&line));
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		fputs(CLEAR_LINE, stderr);
	progress->shown = false;
}
