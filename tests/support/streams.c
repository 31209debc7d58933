#include "tests/support/streams.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct memory_file *memory_file_new(const void *bytes, size_t size)
{
	struct memory_file *file = xmalloc(sizeof(*file));
	file->fd = memfd_create("stream", MFD_CLOEXEC);
	if (file->fd < 0 || (size && write(file->fd, bytes, size) != (ssize_t)size))
		abort();
	snprintf(file->path, sizeof(file->path), "/dev/fd/%d", file->fd);
	return file;
}

void memory_file_free(struct memory_file *file)
{
	if (file)
		close(file->fd);
	free(file);
}

void memory_file_read(const struct memory_file *file, struct buffer *bytes)
{
	off_t size = lseek(file->fd, 0, SEEK_END);
	bytes->size = 0;
	if (size < 0 || pread(file->fd, buffer_room(bytes, size), size, 0) != size)
		abort();
	bytes->size = size;
}

static void change_nothing(void *state, struct sample *sample)
{
	(void)state;
	(void)sample;
}

bool stream_convert(const struct buffer *stream, bool to_text, enum stack_bytes stack_bytes,
		    struct buffer *converted, struct error *err)
{
	AUTO(memory_file) *from = memory_file_new(stream->bytes, stream->size);
	AUTO(memory_file) *to = memory_file_new(NULL, 0);
	AUTO(dictionary) *dict = dictionary_new();
	const char *path = from->path;
	const struct filter_files files = { .inputs = { .paths = &path, .count = 1 },
					    .output = to->path,
					    .text = to_text };
	struct filter filter = { .stack_bytes = stack_bytes, .apply = change_nothing };
	bool done = filter_run(&filter, &files, dict, err);
	memory_file_read(to, converted);
	return done;
}
