#include "cmd/pd-aggregate/annotate_rows.h"

#include "cmd/pd-aggregate/branch_stats.h"
#include "cmd/pd-aggregate/report.h"
#include "common/table/columns.h"

/* Every row spells its chain out, so a hostile one must not be as long as the listing. */
#define LONGEST_CHAIN 64

static void survey_branches(struct annotate_rows *rows)
{
	vec_each(&rows->code->functions, function) {
		rows->has_runs |= function->runs.count > 0;
		vec_each(&function->runs, run)
			rows->has_cycles |= run->timed > 0;
		vec_each(&function->edges, edge)
			rows->has_verdicts |=
				(edge->jump.flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)) != 0;
	}
	rows->has_verdicts &= rows->has_runs;
}

void annotate_add_columns(struct annotate_rows *rows)
{
	static const struct column LAST[] = {
		{ "sym_share", COLUMN_SHARE, "%" },
		{ "sym_period", COLUMN_AMOUNT, UNIT_OF_EVENT },
		{ "sym_rank", COLUMN_NUMBER, NULL },
		{ "size", COLUMN_AMOUNT, "bytes" },
		{ "target", COLUMN_TEXT, NULL },
		{ "inline", COLUMN_TEXT, NULL },
		{ "inlined_in", COLUMN_TEXT, NULL },
		{ "inlined_at", COLUMN_TEXT, NULL },
		{ "source_state", COLUMN_TEXT, NULL },
		{ "source", COLUMN_TEXT, NULL },
	};
	struct table *table = rows->table;
	survey_branches(rows);
	table_add_standard_columns(
		table, "overhead samples period vaddr symoff insn srcline sym dso event");
	if (rows->has_runs) {
		table_add_column(table, "executions", COLUMN_AMOUNT, NULL);
		table_add_column(table, "taken", COLUMN_AMOUNT, "%");
	}
	if (rows->has_verdicts)
		table_add_standard_columns(table, "mispredicted");
	if (rows->has_cycles)
		table_add_standard_columns(table, "cycles");
	for (size_t i = 0; i < ARRAY_SIZE(LAST); i++)
		table_add_column(table, LAST[i].name, LAST[i].kind, LAST[i].unit);
}

/* What the rows of one function share. */
struct function_cells {
	const struct annotate_rows *rows;
	const struct code_function *function;
	const struct listing *listing;
	const char *sym, *dso;
	uint64_t rank, whole_period;
	struct buffer text;
};

/* Adds the text so far as a cell, which has no value if that is empty. */
static void end_cell(struct function_cells *cells)
{
	table_add_text(cells->rows->table, cells->text.size ? buffer_text(&cells->text) : NULL);
	cells->text.size = 0;
}

static void add_address(struct function_cells *cells, uint64_t address)
{
	if (address != NO_ADDRESS) {
		buffer_add_text(&cells->text, "0x");
		buffer_add_hex(&cells->text, address);
	}
	end_cell(cells);
}

static void add_srcline(struct function_cells *cells, const struct source_place *place)
{
	key_style_add_srcline(cells->rows->style, cells->rows->profile->dict, place->location,
			      &cells->text);
}

static void add_first_cells(struct function_cells *cells, const struct insn *insn,
			    struct total self)
{
	struct table *table = cells->rows->table;
	table_add_decimal(table, percent(self.period, cells->whole_period), 2);
	table_add_number(table, self.samples);
	table_add_number(table, self.period);
	const uint64_t start = cells->listing->vaddr;
	add_address(cells, start == NO_ADDRESS ? start : start + insn->offset);
	buffer_add_text(&cells->text, cells->sym);
	buffer_add_char(&cells->text, '+');
	add_address(cells, insn->offset);
	table_add_text(table, insn->text);
	add_srcline(cells, &cells->listing->places.items[insn->place]);
	end_cell(cells);
	table_add_text(table, cells->sym);
	table_add_text(table, cells->dso);
	table_add_text(table,
		       dictionary_event_name(cells->rows->profile->dict, cells->function->event));
}

static void add_branch_cells(const struct annotate_rows *rows, const struct insn *insn,
			     const struct insn_counts *counts, bool event_has_runs)
{
	const bool is_branch = insn->kind != INSN_PLAIN && insn->kind != INSN_DATA;
	if (rows->has_runs) {
		if (event_has_runs)
			table_add_number(rows->table, counts->executions);
		else
			table_add_text(rows->table, NULL);
		table_add_decimal(rows->table,
				  100 * mean(counts->taken, is_branch ? counts->executions : 0), 2);
	}
	if (rows->has_verdicts)
		table_add_decimal(rows->table, 100 * mean(counts->mispredicted, counts->judged), 2);
	if (rows->has_cycles)
		table_add_decimal(rows->table, mean(counts->cycles, counts->timed), 2);
}

static const char *function_at(const struct function_cells *cells, const struct source_place *place)
{
	return place->outer
		       ? dictionary_string(cells->rows->profile->dict, place->location.function)
		       : cells->sym;
}

/* The functions that the place is inlined in, outermost first, or the lines of those calls. */
static void add_chain(struct function_cells *cells, const struct source_place *place, bool of_lines)
{
	const struct source_place *chain[LONGEST_CHAIN];
	size_t length = 0;
	while (place->outer && length < LONGEST_CHAIN)
		chain[length++] = place = &cells->listing->places.items[place->outer];
	if (place->outer)
		buffer_add_text(&cells->text, "...;");
	while (length--) {
		const size_t before = cells->text.size;
		if (of_lines)
			add_srcline(cells, chain[length]);
		else
			buffer_add_text(&cells->text, function_at(cells, chain[length]));
		buffer_add_text(&cells->text, cells->text.size == before ? "?" : "");
		buffer_add_text(&cells->text, length ? ";" : "");
	}
	end_cell(cells);
}

static void add_last_cells(struct function_cells *cells, const struct insn *insn, struct total self)
{
	static const char *const STATES[SOURCE_STATE_COUNT] = {
		[SOURCE_NEWER] = "newer", [SOURCE_CHANGED] = "changed"
	};
	struct table *table = cells->rows->table;
	const struct source_place *place = &cells->listing->places.items[insn->place];
	table_add_decimal(table, percent(self.period, cells->function->self.period), 2);
	table_add_number(table, cells->function->self.period);
	table_add_number(table, cells->rank);
	table_add_number(table, insn->size);
	add_address(cells, insn->kind == INSN_JUMP ? insn->target : NO_ADDRESS);
	table_add_text(table, function_at(cells, place));
	add_chain(cells, place, false);
	add_chain(cells, place, true);
	table_add_text(table, STATES[place->source_state]);
	table_add_text(table, place->source && *place->source ? place->source : NULL);
}

void annotate_add_rows(const struct annotate_rows *rows, const struct code_function *function,
		       const struct counted_listing *counted, uint64_t rank)
{
	struct dictionary *dict = rows->profile->dict;
	struct function_cells cells = {
		.rows = rows,
		.function = function,
		.listing = counted->listing,
		.sym = dictionary_string(dict, dictionary_frame_name(dict, function->frame, 0)),
		.dso = dictionary_module_name(dict, dict->frames.items[function->frame].module),
		.rank = rank,
		.whole_period = profile_total(rows->profile, function->event).period,
	};
	const bool event_has_runs = code_profile_totals(rows->code, function->event).runs;
	for (size_t i = 0; i < cells.listing->insns.count; i++) {
		const struct insn *insn = &cells.listing->insns.items[i];
		add_first_cells(&cells, insn, counted->counts[i].self);
		add_branch_cells(rows, insn, &counted->counts[i], event_has_runs);
		add_last_cells(&cells, insn, counted->counts[i].self);
	}
	buffer_release(&cells.text);
}
