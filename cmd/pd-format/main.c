/* pd-format: turns a table, or samples, into something for a person or another tool. */
#include "cmd/pd-format/options.h"
#include "cmd/pd-format/tables/choose_rows.h"
#include "common/base/process.h"
#include "common/sample/perf_keys.h"
#include "common/table/chosen_columns.h"
#include "common/table/diff.h"

/* Replaces the table's own choice. As in perf, a + adds to the usual columns, which are all. */
static bool choose_fields(struct table *table, const char *fields, struct error *err)
{
	if (!fields)
		return true;
	AUTO_FREE char *copy = xstrdup(fields + (*fields == '+'));
	AUTO_BUFFER names = { 0 };
	for (char *rest = copy, *given; (given = strsep(&rest, ","));) {
		given += strspn(given, " ");
		const char *name =
			table_column(table, given) != NO_COLUMN ? given : perf_key_translate(given);
		buffer_printf(&names, "%s%s", names.size ? "," : "", name);
		if (table_column(table, name) != NO_COLUMN)
			continue;
		AUTO_BUFFER known = { 0 };
		vec_each(&table->columns, column)
			buffer_printf(&known, "%s%s", known.size ? ", " : "", column->name);
		return fail_misuse(err, "--fields: this table has no column '%s', only %s", given,
				   buffer_text(&known));
	}
	table_set_meta(table, META_FIELDS, *fields == '+' ? NULL : buffer_text(&names));
	return true;
}

static bool format_table(struct input *in, const struct format *format, const struct plan *plan,
			 struct output *out, struct error *err)
{
	const char *name = input_name(in);
	AUTO(table) *table = table_read(in, err);
	if (!table)
		return false;

	/* The table's own notes were told by the stage that made it, but this is news. */
	if (table->cut && plan->reading.inputs.strict)
		return fail(err, "%s: %s", name, TABLE_CUT_NOTE);
	const bool drawn = !*format->name && table_notes_are_drawn(out);
	/* The note of a cut has the kind of an earlier stage's damage, and must not go with it. */
	if (drawn && !table->cut)
		table_drop_told_notes(table);
	if (table->cut && !plan->reading.inputs.quiet && !drawn)
		tell("%s: %s", name, TABLE_CUT_NOTE);
	if (plan->hist && table_rows(table) && !remark_named(&table->meta, "hist"))
		cli_misuse("--hist: %s has no histograms, which only a diff of blocks has", name);
	if (!*format->name || plan->top)
		diff_rank_for_people(table);
	return choose_fields(table, plan->fields, err) && table_choose_rows(table, plan, err) &&
	       format->write_table(table, plan, out, err);
}

static bool pass_on(void *output, struct error *err)
{
	return output_flush(output, err);
}

/* Takes over the input. */
static bool format_samples(struct input *in, const struct format *format, const struct plan *plan,
			   struct output *out, struct error *err)
{
	if (format->binary_file && output_is_terminal(out))
		cli_misuse("--%s is not for a terminal; add -o %s", format->name,
			   format->binary_file);
	struct profile_options reading = plan->reading;
	reading.shows_callers = format->needs & NEEDS_CALLERS;
	if (format->streams)
		reading.on_idle = (struct hook){ pass_on, out };
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(profile) *profile = profile_new(dict, &reading);
	profile_open(profile, reading.inputs.paths, reading.inputs.count, in);
	return format->write_samples(&(struct export){ plan, profile, dict, out, "", false }, err);
}

static bool run(const struct cli *cli, const struct plan *plan, struct error *err)
{
	AUTO(input) *in = input_open(cli->inputs.items[0], err);
	AUTO(output) *out = in ? output_open(cli->output, err) : NULL;
	if (!out)
		return false;
	const struct format *format = options_format(plan, in);
	const bool done = format->write_table ? format_table(in, format, plan, out, err)
					      : format_samples(TAKE(in), format, plan, out, err);
	return done && output_commit(out, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	struct plan plan;
	AUTO(cli) *cli = options_parse(&plan, argc, argv);
	struct error err = { 0 };
	return run(cli, &plan, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
