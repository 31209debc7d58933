/* Any bytes, as a recording: every sample must be sound enough to write as either encoding. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/pd-decode/describe.h"
#include "common/stream/writer.h"

/* A few compressed bytes can stand for any number of samples. */
#define SAMPLES_MOST 20000
#define PIPE_CAPACITY 65536

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct sample *sample, const struct dictionary *dict)
{
	if (!sample->stack.depth || sample->stack.frames[0] != sample->ip || !sample->event ||
	    sample->user.stack_size > sample->user.stack_limit || !labels_are_sound(sample->labels))
		abort();
	for (uint32_t i = 0; i < sample->stack.depth; i++)
		if (!sample->stack.frames[i] || sample->stack.frames[i] >= dict->frames.count)
			abort();
}

static void decode(const char *path, bool text, struct timing_options timing)
{
	struct error err = { 0 };
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(recording) *recording = recording_open(path, (struct wait_hook){ 0 }, false, &err);
	if (!recording)
		return;
	AUTO(output) *output = output_open("/dev/null", &err);
	if (!output)
		abort();
	AUTO(writer) *writer = writer_new(dict, output, text);
	AUTO(decoder) *decoder =
		decoder_new(recording, dict, (struct decoder_options){ .timing = timing });
	struct summary summary = { .times = NO_TIMES };
	const struct sample *sample;
	for (int i = 0; i < SAMPLES_MOST && (sample = decoder_next(decoder, &err)); i++) {
		check(sample, dict);
		summary_add(&summary, sample);
		writer_put(writer, sample, &err);
	}
	writer_finish(writer, &err);

	AUTO_BUFFER description = { 0 };
	describe_header(&description, recording, decoder, dict);
	describe_stats(&description, recording, decoder, dict, &summary);
	vec_release(&summary.events);
}

/* The sanitizer cannot see the end of a mapped file, but can that of a record copied from a pipe.
 */
static void decode_bytes(const uint8_t *data, size_t size, struct timing_options timing)
{
	int ends[2];
	bool piped = size && size <= PIPE_CAPACITY && data[size - 1] & 1;
	if (piped ? pipe2(ends, O_NONBLOCK)
		  : (ends[0] = ends[1] = memfd_create("recording", 0)) < 0)
		abort();
	if (write(ends[1], data, size) < 0)
		abort();
	if (piped)
		close(ends[1]);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", ends[0]);
	decode(path, size % 3 == 0, timing);
	close(ends[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The events that the unit tests of spans make up. */
	const struct span_ends span = { "enter", "exit" };
	decode_bytes(data, size, (struct timing_options){ 0 });
	if (memmem(data, size, span.enter, strlen(span.enter)))
		decode_bytes(data, size,
			     (struct timing_options){ .spans = &span, .span_count = 1 });
	else
		decode_bytes(
			data, size,
			(struct timing_options){ .off_cpu = true, .wall = true, .latency = true });
	return 0;
}
