/* Every format for samples copes with any stream that the reader accepts. */
#include "cmd/pd-format/samples/export.h"
#include "tests/support/streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* --script repeats a sample as often as its count says, which is slow but no fault. */
#define MOST_SCRIPT_SAMPLES 10000

/* Returns at least as many samples as any event had. */
static uint64_t try_format(export_samples *export, const char *path, const struct options *options)
{
	struct error err = { 0 };
	AUTO(input) *in = input_open(path, &err);
	AUTO(output) *out = output_open("/dev/null", &err);
	if (!in || !out || input_kind(in) == INPUT_TABLE)
		return 0;
	const struct cli cli = { .inputs = { &path, 1, 1 }, .quiet = true };
	AUTO(source) *source = source_new(&cli, TAKE(in), NULL);
	export(source, options, out, &err);
	uint64_t samples = 0;
	for (event_id event = 0; event < source->dict->events.count; event++)
		samples |= health_total(source->health, event).samples;
	return samples;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(memory_file) *file = memory_file_new(data, size);
	const struct options options = { .weight = size % 2, .reverse = size / 2 % 2 };
	const uint64_t samples = try_format(export_folded, file->path, &options);
	if (!samples)
		return 0;
	try_format(export_flamegraph, file->path, &options);
	try_format(export_pprof, file->path, &options);
	try_format(export_speedscope, file->path, &options);
	try_format(export_json, file->path, &options);
	if (samples <= MOST_SCRIPT_SAMPLES)
		try_format(export_script, file->path, &options);
	return 0;
}
