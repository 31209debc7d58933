/* Reads sample streams of either encoding, one after another. Definitions go to the
 * dictionary. The remarks are all there only once the last sample has been read.
 * A --time in percent has each input read twice, a pipe from a temporary copy. One that counts
 * from the start does that to a file, but takes a pipe as it comes. */
#ifndef PD_READER_H
#define PD_READER_H
#include "common/io/input.h"
#include "common/sample/conditions.h"
#include "common/sample/selection.h"

struct reader;
struct writer;

enum stack_bytes {
	STACK_BYTES_SKIP, /* samples come without their user state */
	STACK_BYTES_READ,
	/* Bytes go straight to `forward_to` where they can, and are read where they cannot.
	 * Every sample must be given to that writer before the next is read. */
	STACK_BYTES_FORWARD,
};

/* What a stage is asked to read. */
struct inputs {
	const char *const *paths; /* "-" is standard input */
	size_t count;
	struct selection *selection; /* the reader applies this */
	struct conditions *conditions; /* the stage applies these, after its own work */
	bool strict; /* salvaged input is an error */
	bool quiet;
};

struct reader_options {
	struct inputs inputs;
	/* If set, the reader takes this over and reads it in place of the first path. */
	struct input *opened;
	struct remarks *remarks; /* where they go; NULL for the dictionary's own */
	enum stack_bytes stack_bytes;
	struct writer *forward_to;
	struct hook on_idle; /* see input_on_idle() */
	/* For a stage that holds samples back: runs before anything that must not overtake them,
	 * such as forgetting their frames or forwarding stack bytes. */
	struct hook on_barrier;
	/* Call dictionary_forget() as needed. Without it, every number stays good for ever. */
	bool streaming;
	bool is_not_last; /* the selection sees more inputs, so its owner finishes it */
};

struct reader *reader_new(struct dictionary *dict, const struct reader_options *options);
void reader_free(struct reader *in);
DEFINE_AUTO(reader)

/* False at the end, and on an error, which a missing end mark is. */
bool reader_next(struct reader *in, struct sample *sample, struct error *err);

#endif
