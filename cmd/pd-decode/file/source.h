/* The bytes of one input file, by offset. A regular file is mapped where that is possible, and
 * otherwise read through a window. A pipe, or a file that was compressed whole, is read through a
 * window that only moves forward, until source_spool() makes a regular file of it. */
#ifndef PD_DECODE_SOURCE_H
#define PD_DECODE_SOURCE_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"
#include "common/base/error.h"
#include "common/io/files.h"

#define SIZE_UNKNOWN UINT64_MAX

/* Called before waiting for a pipe, once a second while the wait lasts, and while spooling. */
struct wait_hook {
	void (*call)(void *context);
	void *context;
};

struct source {
	char *name; /* for messages */
	uint64_t size; /* SIZE_UNKNOWN if it can only be read forward */
	const uint8_t *map; /* all of it, until the source is freed; NULL if not mapped */
	struct error failure; /* of a read; the source then seems to end */
	/* Why a compressed file seems to end early, and after how many decompressed bytes. */
	const char *fault;
	uint64_t fault_offset;
	/* Private. */
	int fd;
	char *path;
	struct file_stamp stamp; /* zeros unless it is a regular file */
	uint64_t tail_hash;
	size_t sharers;
	struct wait_hook on_wait;
	struct buffer window;
	uint64_t window_offset;
	bool ended;
	struct decompressor *decompressor;
	struct buffer compressed;
	struct cursor compressed_left;
	bool compressed_ended;
	uint64_t touched, touched_low, touched_high, touched_most;
};

/* "-" is standard input. `sharers` is how many sources divide the memory between them. */
struct source *source_open(const char *path, size_t sharers, struct wait_hook on_wait,
			   struct error *err);
void source_free(struct source *source);
DEFINE_AUTO(source)

/* Copies a forward-only source to an unnamed temporary file. Nothing may have been viewed yet but
 * its start. `declared` is how far the source says that its records reach, or 0. */
bool source_spool(struct source *source, uint64_t declared, struct error *err);

enum source_change {
	SOURCE_UNCHANGED,
	SOURCE_GROWN, /* what has been read is still good */
	SOURCE_SHRUNK,
	SOURCE_REWRITTEN,
};

/* What has happened to the file since it was opened. */
enum source_change source_change(struct source *source);

struct cursor source_read_window(struct source *source, uint64_t offset, size_t wanted);

/* The bytes from `offset` on: at least `wanted` of them, unless the source ends first. Unless the
 * source is mapped, they last only until the next call. */
static inline struct cursor source_view(struct source *source, uint64_t offset, size_t wanted)
{
	if (!source->map)
		return source_read_window(source, offset, wanted);
	if (unlikely(offset > source->size))
		offset = source->size;
	return cursor_over(source->map + offset, source->size - offset);
}

void source_release_pages(struct source *source);
/* After a pass over the file: gives back the latest pages too. */
void source_release_all_pages(struct source *source);

/* Says that mapped bytes have been looked at. Their pages are given back in batches, which keeps
 * the resident size flat; pointers to them stay good. */
static inline void source_touch(struct source *source, uint64_t offset, size_t size)
{
	if (offset < source->touched_low)
		source->touched_low = offset;
	if (offset + size > source->touched_high)
		source->touched_high = offset + size;
	source->touched += size;
	if (unlikely(source->touched > source->touched_most))
		source_release_pages(source);
}

#endif
