/* pd-format: turns a table, or samples, into something for a person or another tool. */
#include "cmd/pd-format/samples/export.h"
#include "cmd/pd-format/tables/export.h"
#include "cmd/pd-format/tables/rows.h"
#include "common/base/process.h"
#include "common/table/draw.h"

static struct look choose_look(const struct options *options, const struct output *out)
{
	struct look look = look_of_output(out);
	if (options->width)
		look.width = options->width;
	if (options->colouring != COLOUR_AUTO)
		look.colour = options->colouring == COLOUR_ALWAYS;
	return look;
}

static bool write_table(const struct table *table, const struct options *options,
			struct output *out, struct error *err)
{
	switch (options->format) {
	case FORMAT_CSV:
		return table_export_csv(table, out, err);
	case FORMAT_JSON:
		return table_export_json(table, out, err);
	case FORMAT_MARKDOWN:
		return table_export_markdown(table, out, err);
	default:
		return table_draw(table, choose_look(options, out), options->hist, out, err);
	}
}

static bool format_table(struct input *in, const struct cli *cli, const struct options *options,
			 struct output *out, struct error *err)
{
	const char *name = input_name(in);
	options_expect_table(options, name);
	if (cli->inputs.count > 1)
		cli_misuse(
			"%s is a table, and tables do not add up; name one, or merge the samples "
			"with pd-aggregate A B",
			name);
	AUTO(table) *table = table_read(in, err);
	if (!table)
		return false;

	/* The table's own notes were told by the stage that made it, but this is news. */
	if (table->cut && cli->strict)
		return fail(err, "%s: %s", name, TABLE_CUT_NOTE);
	const bool drawn = options->format == FORMAT_REPORT && table_notes_are_drawn(out);
	/* The note of a cut has the kind of an earlier stage's damage, and must not go with it. */
	if (drawn && !table->cut)
		table_drop_told_notes(table);
	if (table->cut && !cli->quiet && !drawn)
		tell("%s: %s", name, TABLE_CUT_NOTE);
	if (options->hist && table_rows(table) && !table_meta(table, "hist"))
		cli_misuse("--hist: %s has no histograms, which only a diff of blocks has", name);
	return table_choose_rows(table, cli, options, err) && write_table(table, options, out, err);
}

/* Takes over the input. */
static bool format_samples(struct input *in, const struct cli *cli, const struct options *options,
			   struct output *out, struct error *err)
{
	static export_samples *const exports[FORMAT_COUNT] = {
		[FORMAT_FOLDED] = export_folded, [FORMAT_FLAMEGRAPH] = export_flamegraph,
		[FORMAT_PPROF] = export_pprof,	 [FORMAT_SPEEDSCOPE] = export_speedscope,
		[FORMAT_SCRIPT] = export_script, [FORMAT_JSON] = export_json,
	};
	options_expect_samples(options, input_name(in));
	if (options->format == FORMAT_PPROF && output_is_terminal(out))
		cli_misuse("--pprof is not for a terminal; add -o profile.pb.gz");
	const bool streams = options->format == FORMAT_SCRIPT || options->format == FORMAT_JSON;
	AUTO(source) *source = source_new(cli, in, streams ? out : NULL);
	return exports[options->format](source, options, out, err);
}

static bool run(const struct cli *cli, const struct options *options, struct error *err)
{
	AUTO(input) *in = input_open(cli->inputs.items[0], err);
	if (!in)
		return false;
	AUTO(output) *out = output_open(cli->output, err);
	if (!out)
		return false;
	const bool done = input_kind(in) == INPUT_TABLE
				  ? format_table(in, cli, options, out, err)
				  : format_samples(TAKE(in), cli, options, out, err);
	return done && output_commit(out, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	struct options options = { 0 };
	AUTO(cli) *cli = options_parse(&options, argc, argv);
	struct error err = { 0 };
	return run(cli, &options, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
