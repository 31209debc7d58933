/* Inflates one zstd stream, which is given to it in inputs. With a thread, it works ahead of its
 * caller by a bounded amount. The steps that it gives are the same with a thread and without. */
#ifndef PD_DECODE_INFLATER_H
#define PD_DECODE_INFLATER_H
#include "cmd/pd-decode/file/piece.h"
#include "common/base/cursor.h"

#define INFLATER_INPUTS_MOST 128
#define INFLATER_PIECE_SIZE ((size_t)128 << 10)

enum inflater_status {
	INFLATER_MORE,
	INFLATER_INPUT_DONE, /* the next step is of the next input */
	INFLATER_CORRUPT, /* nothing but inflater_restart() may follow */
};

struct inflater_step {
	enum inflater_status status;
	/* These two come with INFLATER_MORE. */
	struct piece *piece; /* may be empty; the caller drops it, before the inflater is freed */
	size_t input_left;
};

struct inflater *inflater_new(bool threaded);
void inflater_free(struct inflater *inflater);

/* Borrows the bytes until the input is done. Up to INFLATER_INPUTS_MOST may be in that state. */
void inflater_add(struct inflater *inflater, struct cursor input);
/* Some input must not be done yet. */
struct inflater_step inflater_next(struct inflater *inflater);
/* Forgets the stream and all inputs. There is no thread from then on, or a file with much damage
 * would have it work ahead in vain each time. */
void inflater_restart(struct inflater *inflater);

#endif
