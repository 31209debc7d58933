/* The loop of a stage that reads samples, improves them and writes every one of them. */
#ifndef PD_FILTER_H
#define PD_FILTER_H
#include "common/stream/reader.h"

struct filter {
	void *state;
	enum stack_bytes stack_bytes;
	/* Must notice a change of dict->frame_epoch if it keeps frame numbers. */
	void (*apply)(void *state, struct sample *sample);
	/* If set, apply() may put off work on the dictionary that would stall the stream. This goes
	 * on with it, and is false if some is left, as none may be with `wait`. Until then the
	 * samples are held. */
	bool (*catch_up)(void *state, bool wait);
	/* After the last sample, when the input's notes have arrived: the time to add or drop some.
	 */
	bool (*finish)(void *state, struct error *err);
	struct hook guard; /* see output_guard() */
};

struct filter_files {
	struct inputs inputs;
	const char *output; /* NULL is standard output */
	bool text;
};

bool filter_run(const struct filter *filter, const struct filter_files *files,
		struct dictionary *dict, struct error *err);

#endif
