/* Every format for samples copes with any stream that the reader accepts. */
#include "cmd/pd-format/formats.h"
#include "tests/support/streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* --script repeats a sample as often as its count says, which is slow but no fault. */
#define MOST_SCRIPT_SAMPLES 10000

/* Returns at least as many samples as any event had. */
static uint64_t try_format(const struct format *format, const struct plan *plan)
{
	struct error err = { 0 };
	AUTO(output) *out = output_open("/dev/null", &err);
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(profile) *profile = profile_new(dict, &plan->reading);
	format->write_samples(&(struct export){ plan, profile, dict, out, "", false }, &err);
	uint64_t samples = 0;
	for (event_id event = 0; event < dict->events.count; event++)
		samples |= profile_total(profile, event).samples;
	return samples;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(memory_file) *file = memory_file_new(data, size);
	const char *path = file->path;
	const struct plan plan = { .format_name = "",
				   .reading.inputs = { .paths = &path, .count = 1, .quiet = true },
				   .by_samples = size % 2,
				   .reverse = size / 2 % 2 };
	uint64_t samples = 1;
	for (const struct format *const *format = FORMATS; *format && samples; format++)
		if ((*format)->write_samples &&
		    (samples <= MOST_SCRIPT_SAMPLES || strcmp((*format)->name, "script")))
			samples = try_format(*format, &plan);
	return 0;
}
