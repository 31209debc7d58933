/* Any stream that can be read can be reported on, in every way. */
#include "cmd/pd-aggregate/options.h"
#include "cmd/pd-aggregate/report.h"
#include "common/table/draw.h"
#include "tests/support/fuzz_stream.h"

static void run(const char *flags, const char *path)
{
	AUTO_FREE char *words = xasprintf("pd-aggregate -q %s %s", flags, path);
	char *argv[16] = { 0 };
	int argc = 0;
	for (char *rest = words; rest;)
		argv[argc++] = strsep(&rest, " ");
	AUTO_PLAN plan = { 0 };
	struct profile_options reading;
	AUTO(cli) *cli = options_parse(&plan, &reading, argc, argv);
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(profile) *profile = profile_new(dict, &reading);
	AUTO(table) *table = table_new();
	struct error err = { 0 };
	AUTO(output) *output = output_open("/dev/null", &err);
	AUTO(writer) *out = writer_new(dict, output, cli->text);
	if (plan.samples)
		compact_samples(profile, &plan, out, &err);
	else if (report_table(profile, &plan, table, &err) &&
		 (plan.in_key_order || plan.hierarchy || plan.group || plan.peek || plan.annotate))
		table_draw(table, (struct look){ .width = 80, .unicode = true }, false, output,
			   &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const FLAGS[] = {
		"--children -g0 --sort pid,inline,srcline,addr,stop,time --hide a --merge-events",
		"--branch-history --children -gflat,0,caller --symbols main",
		"--branch-history -gfractal,address",
		"--branch-history --samples --sort @tenant,@addr",
		"--sort @tenant,@bytes:log2 --weight @bytes --where @bytes!=7 --where sym!~^x",
		"-b --sort srcline_from,symbol_to,mispredict,sym",
		"--sort time,@bytes:log2,sym --order key --top 9 --children -g0 --time 0%-30%,10%/9",
		"-b --sort time --order key --time +0.001,",
		"--peek [^x] --sort comm,dso,srcline --hide b --top 9",
		"--hierarchy --group -g0 --sort @tenant,dso,sym --top 3",
		"--group --children -F overhead,sym --percent-limit 1",
		"-b --hierarchy --order key",
		"--annotate",
		"--annotate --unfold --percent-limit 1 --ignore b --full-source-path",
	};
	AUTO(memory_file) *file = memory_file_new(data, size);
	for (size_t i = 0; i < ARRAY_SIZE(FLAGS); i++)
		run(FLAGS[i], file->path);
	return 0;
}
