/* The bytes of one input file, by offset. A regular file is mapped where that is possible, and
 * otherwise read through a window. A pipe, or a file that was compressed whole, is read through a
 * window that only moves forward, until data_file_spool() makes a regular file of it. */
#ifndef PD_DECODE_DATA_FILE_H
#define PD_DECODE_DATA_FILE_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"
#include "common/base/error.h"
#include "common/io/files.h"
#include "common/io/input.h"

#define SIZE_UNKNOWN UINT64_MAX

/* Called before waiting for a pipe, once a second while the wait lasts, and while spooling. */
struct wait_hook {
	void (*call)(void *context);
	void *context;
};

struct data_file {
	char *name; /* for messages */
	uint64_t size; /* SIZE_UNKNOWN if it can only be read forward */
	const uint8_t *map; /* all of it, until the file is freed; NULL if not mapped */
	struct error failure; /* of a read; the file then seems to end */
	/* Why a compressed file seems to end early, and after how many decompressed bytes. */
	const char *fault;
	uint64_t fault_offset;
	/* Set by the reader, which is done with the bytes before it; 0 if it cannot tell. */
	uint64_t needed_from;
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
	struct pager *pager; /* during a pass over a large mapped file */
};

/* "-" is standard input. `sharers` is how many files divide the memory between them. */
struct data_file *data_file_open(const char *path, size_t sharers, struct wait_hook on_wait,
				 struct error *err);
void data_file_free(struct data_file *file);
DEFINE_AUTO(data_file)

/* Copies a forward-only file to an unnamed temporary file. Nothing may have been viewed yet but
 * its start. `declared` is how far the file says that its records reach: 0 if it does not
 * say, and SIZE_UNKNOWN if it may have any length. */
bool data_file_spool(struct data_file *file, uint64_t declared, struct error *err);

/* For a reader of sample streams. Borrows the file, of which only the start may have been viewed.
 */
struct input *data_file_as_input(struct data_file *file, struct error *err);

enum data_file_change {
	DATA_FILE_UNCHANGED,
	DATA_FILE_GROWN, /* what has been read is still good */
	DATA_FILE_SHRUNK,
	DATA_FILE_REWRITTEN,
};

/* What has happened to the file since it was opened. */
enum data_file_change data_file_change(struct data_file *file);

struct cursor data_file_read_window(struct data_file *file, uint64_t offset, size_t wanted);

/* The bytes from `offset` on: at least `wanted` of them, unless the file ends first. Unless the
 * file is mapped, they last only until the next call. */
static inline struct cursor data_file_view(struct data_file *file, uint64_t offset, size_t wanted)
{
	if (!file->map)
		return data_file_read_window(file, offset, wanted);
	if (unlikely(offset > file->size))
		offset = file->size;
	return cursor_over(file->map + offset, file->size - offset);
}

/* Whether that view would not wait for a pipe. It ends the last view, as another would. */
bool data_file_is_at_hand(struct data_file *file, uint64_t offset, size_t wanted);

void data_file_release_pages(struct data_file *file);
/* After a pass over the file: gives back the latest pages too. */
void data_file_release_all_pages(struct data_file *file);

/* Says that mapped bytes have been looked at. Their pages are given back in batches, which keeps
 * the resident size flat; pointers to them stay good. */
static inline void data_file_touch(struct data_file *file, uint64_t offset, size_t size)
{
	if (offset < file->touched_low)
		file->touched_low = offset;
	if (offset + size > file->touched_high)
		file->touched_high = offset + size;
	file->touched += size;
	if (unlikely(file->touched > file->touched_most))
		data_file_release_pages(file);
}

#endif
