/* pd-aggregate: samples -> a table or call trees grouped by keys, or fewer samples. */
#include "cmd/pd-aggregate/compact.h"
#include "cmd/pd-aggregate/report.h"
#include "common/base/process.h"

static bool run(const struct cli *cli, const struct options *options, struct error *err)
{
	AUTO(output) *output = output_open(cli->output, err);
	if (!output)
		return false;
	AUTO(source) *source = source_new(cli, options);
	if (options->samples) {
		AUTO(writer) *out = writer_new(source->dict, output, cli->text);
		return compact_samples(source, options, out, err) && writer_finish(out, err);
	}

	AUTO(table) *table = table_new();
	table_spill_to(table, output);
	source->notes_are_drawn = table_notes_are_drawn(output);
	return (options->branches ? report_branches : report_samples)(source, options, table,
								      err) &&
	       table_write(table, output, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	struct options options;
	AUTO(cli) *cli = options_parse(&options, argc, argv);
	struct error err = { 0 };
	return run(cli, &options, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
