/* Any stream that can be read can be reported on, in every way. */
#include "cmd/pd-aggregate/compact.h"
#include "cmd/pd-aggregate/report.h"
#include "tests/support/fuzz_stream.h"

static void run(const char *flags, const char *path)
{
	AUTO_FREE char *words = xasprintf("pd-aggregate -q %s %s", flags, path);
	char *argv[16] = { 0 };
	int argc = 0;
	for (char *rest = words; rest;)
		argv[argc++] = strsep(&rest, " ");
	struct options options;
	AUTO(cli) *cli = options_parse(&options, argc, argv);
	AUTO(source) *source = source_new(cli, &options);
	AUTO(table) *table = table_new();
	struct error err = { 0 };
	AUTO(output) *output = output_open("/dev/null", &err);
	AUTO(writer) *out = writer_new(source->dict, output, false);
	if (options.samples)
		compact_samples(source, &options, out, &err);
	else
		(options.branches ? report_branches : report_samples)(source, &options, table,
								      &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const FLAGS[] = {
		"--children -g0 --sort pid,inline,srcline,addr,stop,time --hide a --merge-events",
		"--branch-history --children -gflat,0,caller --symbols main",
		"--branch-history -gfractal,address",
		"--branch-history --samples",
		"-b --sort srcline_from,symbol_to,mispredict,sym",
	};
	AUTO(memory_file) *file = memory_file_new(data, size);
	for (size_t i = 0; i < ARRAY_SIZE(FLAGS); i++)
		run(FLAGS[i], file->path);
	return 0;
}
