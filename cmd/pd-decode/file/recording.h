/* An open recording, whatever its container: a file, a pipe or a directory. It knows its events,
 * its features and where its records are. */
#ifndef PD_DECODE_RECORDING_H
#define PD_DECODE_RECORDING_H
#include "cmd/pd-decode/file/features.h"
#include "cmd/pd-decode/file/framing.h"
#include "common/io/input.h"

#define PARTS_MOST 16384

struct recording {
	char *name; /* for messages */
	struct input *stream; /* set, with nothing that follows, if it is a saved sample stream */
	char *kallsyms; /* the copy that perf record --kcore put in its directory, or NULL */
	bool piped, big_endian;
	VEC(struct part) parts; /* several only in a directory; the first has the header */
	struct events events;
	struct features features;
	struct damage damage;
	/* Where simpleperf's symbols are in the first part; the size is 0 if there are none. */
	struct {
		uint32_t feature;
		uint64_t offset, size;
	} symbols;
};

/* "-" is standard input. Damage is an error only if nothing could be read because of it.
 * A sample stream is an error too, unless it `may_be_stream`. */
struct recording *recording_open(const char *path, struct wait_hook on_wait, bool may_be_stream,
				 struct error *err);
void recording_free(struct recording *recording);
DEFINE_AUTO(recording)

/* Takes in a record that describes events or features, and ignores any other. Fails at a limit. */
bool recording_learn(struct recording *recording, const struct record *record, struct error *err);
/* Fails if a file has been cut or overwritten. That explains any error in `err`, and replaces it.
 */
bool recording_check_unchanged(const struct recording *recording, struct error *err);
/* After the last record: fails if reading did, and adds the damage that only the end shows. */
bool recording_finish(struct recording *recording, struct error *err);

#endif
