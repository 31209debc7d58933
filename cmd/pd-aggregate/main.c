/* pd-aggregate: samples -> a table or call trees grouped by keys, or fewer samples. */
#include "cmd/pd-aggregate/options.h"
#include "cmd/pd-aggregate/report.h"
#include "common/base/process.h"

static bool run(const struct cli *cli, const struct plan *plan, struct profile *profile,
		struct error *err)
{
	AUTO(output) *output = output_open(cli->output, err);
	if (!output)
		return false;
	if (plan->samples) {
		AUTO(writer) *out = writer_new(profile->dict, output, cli->text);
		return compact_samples(profile, plan, out, err) && writer_finish(out, err);
	}
	AUTO(table) *table = table_for_output(output, cli->quiet || cli->holds_notes);
	return report_table(profile, plan, table, err) && table_write(table, output, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	AUTO_PLAN plan = { 0 };
	struct profile_options reading;
	AUTO(cli) *cli = options_parse(&plan, &reading, argc, argv);
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(profile) *profile = profile_new(dict, &reading);
	struct error err = { 0 };
	return run(cli, &plan, profile, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
