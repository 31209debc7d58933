/* Programs put their code on huge pages by copying it to anonymous memory and moving that over the
 * original. A recording then shows JIT code, where the file's names and tables still hold.
 *
 * It shows no munmap, so a library that was unloaded and JIT code in its place look much the same.
 * A program is never unloaded, so less evidence is asked for there. */
#ifndef PD_DECODE_MOVED_TEXT_H
#define PD_DECODE_MOVED_TEXT_H
#include "cmd/pd-decode/state/space.h"

struct text_history {
	struct mapping program; /* the first file that the process mapped to run, or zeros */
	uint64_t last_copy_size; /* of the latest anonymous code */
};

/* Whether this anonymous code takes the place of a file's code. If so, it becomes that file's. */
bool moved_text_replaces(const struct text_history *history, const struct dictionary *dict,
			 const struct space *space, struct mapping *anonymous);
/* A process that was running already is described in the order of its addresses. If a map of the
 * program follows code that had been moved, this extends it back over that. */
void moved_text_precedes(const struct text_history *history, const struct dictionary *dict,
			 const struct space *space, struct mapping *of_file);

#endif
