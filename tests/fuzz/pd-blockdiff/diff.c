/* Two streams through pairing and statistics. The first byte chooses the kind of diff, and the
 * rest is OLD, SEPARATOR, NEW. */
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/pd-blockdiff/block_diff.h"
#include "cmd/pd-blockdiff/key_diff.h"

#define SEPARATOR "<NEW>"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int file_of(const uint8_t *start, const uint8_t *end)
{
	const int fd = memfd_create("stream", 0);
	if (fd < 0 || write(fd, start, end - start) != end - start)
		abort();
	return fd;
}

static void compare(uint8_t choice, const char *old, const char *new)
{
	struct request request = {
		.method = choice & 8 ? METHOD_DELTA + (choice & 3) : METHOD_CYCLES,
		.weights = { 1, 1 },
		.keys = { .keys = { KEY_DSO, KEY_SYM }, .count = 2 },
		.by_function = choice & 1,
		.order_by_impact = choice & 2,
		.gated = true,
	};
	vec_push(&request.runs[OLD], old);
	vec_push(&request.runs[NEW], new);
	if (choice & 4)
		vec_push(&request.runs[NEW], old);

	const struct cli cli = { .quiet = true };
	AUTO(comparison) *comparison = comparison_new(&request, &cli);
	struct error err = { 0 };
	const bool done =
		(request.method == METHOD_CYCLES ? block_diff : key_diff)(comparison, &err);
	const struct table *table = comparison->table;
	if (done == error_is_set(&err) || (done && table->cells.count % table->columns.count))
		abort();
	vec_release(&request.runs[OLD]);
	vec_release(&request.runs[NEW]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *separator =
		size ? memmem(data + 1, size - 1, SEPARATOR, strlen(SEPARATOR)) : NULL;
	if (!separator)
		return 0;
	const int old = file_of(data + 1, separator);
	const int new = file_of(separator + strlen(SEPARATOR), data + size);
	AUTO_FREE char *old_path = xasprintf("/proc/self/fd/%d", old);
	AUTO_FREE char *new_path = xasprintf("/proc/self/fd/%d", new);
	compare(data[0], old_path, new_path);
	close(old);
	close(new);
	return 0;
}
