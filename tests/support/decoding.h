/* Runs pd-decode's decoder on a made-up recording, and gives the result as text to compare.
 * If PD_KEEP_RECORDINGS names a folder, the small recordings are also saved there. */
#ifndef PD_DECODING_H
#define PD_DECODING_H
#include "tests/support/fake_recording.h"

/* Which of a sample's parts its line shows, in this order. */
enum show {
	SHOW_TIME = 1 << 0,
	SHOW_EVENT = 1 << 1,
	SHOW_IDS = 1 << 2, /* cpu pid/tid */
	SHOW_COMM = 1 << 3,
	SHOW_PERIOD = 1 << 4,
	/* Leaf first; dso+0xOFFSET or a name, after "k:" if kernel and before "^" if a return. */
	SHOW_STACK = 1 << 5,
	SHOW_STOP = 1 << 6,
	SHOW_MODULE = 1 << 7, /* of the ip */
	SHOW_BRANCHES = 1 << 8,
	SHOW_USER = 1 << 9,
	SHOW_DATA = 1 << 10,
	SHOW_ALL = (1 << 11) - 1,
	SHOW_LABELS = 1 << 11,
	/* These change how the input is read. */
	THROUGH_PIPE = 1 << 16,
	STRICTLY = 1 << 17,
	NO_NOTES = 1 << 18,
	NO_CALLERS = 1 << 19,
	OFF_CPU = 1 << 20,
	WALL = 1 << 21,
	LATENCY = 1 << 22,
	SPANS = 1 << 23, /* of the events "enter" and "exit" */
	ONLY_MADE = 1 << 24, /* shows only the events whose names end in -time */
};

/* A line a sample, then "KIND COUNT TEXT" for each note, or "error: TEXT". The recording is called
 * "input". The caller frees the result. */
char *decode_bytes(const struct buffer *bytes, unsigned show);
char *decode_path(const char *path, unsigned show);
char *decode_fake(struct fake *fake, unsigned show);
/* For a few bytes, in a pipe that stays open until the decoder waits. A line "wait" marks that. */
char *decode_live(const struct buffer *bytes, unsigned show);

/* These are for cmocka tests, and free the text. */
#define assert_text(text, expected)                                                                \
	do {                                                                                       \
		AUTO_FREE char *text_ = (text);                                                    \
		assert_string_equal(text_, expected);                                              \
	} while (0)

#define assert_text_has(text, part)                                                                \
	do {                                                                                       \
		AUTO_FREE char *text_ = (text);                                                    \
		if (!strstr(text_, part))                                                          \
			assert_string_equal(text_, part);                                          \
	} while (0)

#endif
