/* Two streams through pairing, statistics and drawing. The first byte chooses the kind of diff, and
 * the rest is OLD, SEPARATOR, NEW. */
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/pd-blockdiff/comparison.h"
#include "common/table/diff.h"
#include "common/table/draw.h"

#define SEPARATOR "<NEW>"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int file_of(const uint8_t *start, const uint8_t *end)
{
	const int fd = memfd_create("stream", 0);
	if (fd < 0 || write(fd, start, end - start) != end - start)
		abort();
	return fd;
}

static void draw(struct table *table, size_t width)
{
	struct error err = { 0 };
	AUTO(output) *out = output_open("/dev/null", &err);
	diff_rank_for_people(table);
	if (!out || !table_draw(table, (struct look){ .width = width }, false, out, &err))
		abort();
}

static void compare(uint8_t choice, const char *old, const char *new)
{
	struct plan plan = {
		.method = choice & 8 ? METHOD_DELTA + (choice & 3) : METHOD_CYCLES,
		.weights = { 1, 1 },
		.reading.inputs.quiet = true,
		.by_function = choice & 1,
		.order_by_impact = choice & 2,
		.children = choice & 16,
		.annotate = (choice & 17) == 16,
		.gated = true,
	};
	vec_push(&plan.runs[OLD], old);
	vec_push(&plan.runs[NEW], new);
	if (choice & 4)
		vec_push(&plan.runs[NEW], old);

	struct error err = { 0 };
	key_list_parse(&plan.keys, "dso,sym", &err);
	AUTO(table) *table = table_new();
	AUTO(comparison) *comparison = comparison_new(&plan, table);
	const bool done = (plan.method == METHOD_CYCLES ? block_diff : key_diff)(comparison, &err);
	if (done == error_is_set(&err) || (done && table->cells.count % table->columns.count))
		abort();
	if (done)
		draw(table, choice & 32 ? 20 : 80);
	vec_release(&plan.runs[OLD]);
	vec_release(&plan.runs[NEW]);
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
