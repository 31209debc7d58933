#include "cmd/pd-blockdiff/block_code.h"

#include "cmd/pd-blockdiff/insn_edits.h"
#include "common/sample/listing_store.h"
#include "common/table/side_by_side.h"

/* Blocks overlap, so a small stream could ask for a table of any size. */
#define MOST_IN_BLOCK 10000
#define MOST_IN_SIDE 2000000
/* Any program has a few stubs without a symbol. Below this percentage, only the table says so. */
#define NOTABLE_SHARE 1

/* The functions that lack instructions for one reason. */
struct omission {
	const struct function *first;
	size_t count;
	double share; /* of the side's cycles */
};

/* Each side has its own remarks, and so its own listings. */
struct side_code {
	struct interner keys; /* struct code_key */
	VEC(struct function_text) functions; /* by key */
	struct interner reasons;
	VEC(struct omission) omissions; /* by reason */
	struct pairmap omitted; /* (function, reason) to 1 */
	size_t listed;
	VEC(struct insn_form) forms; /* of the block in hand */
};

struct block_code {
	struct comparison *comparison;
	struct side_code sides[SIDE_COUNT];
	struct insn_forms forms;
	struct buffer cell;
};

struct block_code *block_code_new(struct comparison *comparison, struct error *err)
{
	const bool old = remarks_have_code(&comparison->profiles[OLD]->remarks);
	const bool new = remarks_have_code(&comparison->profiles[NEW]->remarks);
	if (!old || !new) {
		error_set(
			err,
			"--annotate needs instructions, and %s none; put each recording through pd-symbolize --code while its build is in place",
			old   ? "NEW has"
			: new ? "OLD has"
			      : "OLD and NEW have");
		return NULL;
	}
	table_add_column(comparison->table, COLUMN_OLD_INSNS, COLUMN_TEXT, NULL);
	table_add_column(comparison->table, COLUMN_NEW_INSNS, COLUMN_TEXT, NULL);
	table_add_column(comparison->table, COLUMN_EDITS, COLUMN_TEXT, NULL);
	struct block_code *code = xcalloc(1, sizeof(*code));
	code->comparison = comparison;
	return code;
}

static void side_code_release(struct side_code *own)
{
	vec_each(&own->functions, function)
		function_text_release(function);
	vec_release(&own->functions);
	interner_release(&own->keys);
	interner_release(&own->reasons);
	vec_release(&own->omissions);
	pairmap_release(&own->omitted);
	vec_release(&own->forms);
}

void block_code_free(struct block_code *code)
{
	if (!code)
		return;
	side_code_release(&code->sides[OLD]);
	side_code_release(&code->sides[NEW]);
	insn_forms_release(&code->forms);
	buffer_release(&code->cell);
	free(code);
}

/* NULL on an error. */
static const struct function_text *text_of(struct block_code *code, enum side side, frame_id id,
					   struct error *err)
{
	struct dictionary *dict = code->comparison->dict;
	struct side_code *own = &code->sides[side];
	const struct frame frame = dict->frames.items[id];
	const struct code_key key = code_key_of(dict, &frame);
	struct function_text *function =
		vec_at(&own->functions, interner_add(&own->keys, &key, sizeof(key)));
	if (function->listing)
		return function;
	struct listing *listing =
		remarks_listing(&code->comparison->profiles[side]->remarks, dict, id, err);
	if (!listing)
		return NULL;
	*function = function_text_of(listing, frame.symbol.start);
	return function;
}

static void omit(struct side_code *own, const struct function *function, double share,
		 const char *why)
{
	const uint32_t reason = interner_add(&own->reasons, why, strlen(why));
	struct omission *omission = vec_at(&own->omissions, reason);
	omission->share += share;
	if (pairmap_get(&own->omitted, (uintptr_t)function, reason))
		return;
	pairmap_put(&own->omitted, (uintptr_t)function, reason, 1);
	if (!omission->count++)
		omission->first = function;
}

static size_t insn_starting_at(const struct listing *listing, uint32_t offset)
{
	const size_t index = listing_insn_at(listing, offset);
	return index != NO_INSN && listing->insns.items[index].offset == offset ? index : NO_INSN;
}

static void add_insn(struct buffer *cell, const struct insn *insn)
{
	if (cell->size)
		buffer_add_char(cell, INSN_SEPARATOR);
	const size_t start = cell->size;
	buffer_add_text(cell, "0x");
	buffer_add_hex(cell, insn->offset);
	buffer_add_char(cell, ' ');
	insn_add_short_text(cell, insn);
	for (size_t i = start; i < cell->size; i++)
		if (cell->bytes[i] == INSN_SEPARATOR)
			cell->bytes[i] = ':';
}

/* Fills the cell and the side's forms. Returns NULL, or else why it cannot. */
static const char *list_block(struct block_code *code, struct side_code *own,
			      const struct function_text *function, const struct block *block)
{
	const struct listing *listing = function->listing;
	if (!listing->insns.count)
		return listing->why_not ?: "its listing is empty";
	const size_t first = insn_starting_at(listing, block->start_offset);
	const size_t last = insn_starting_at(listing, block->end_offset);
	if (first == NO_INSN || last == NO_INSN)
		return "a recorded branch is not at an instruction, so the code that ran is not the code in the stream";
	if (last - first >= MOST_IN_BLOCK)
		return "a block is too long to list; see it with pd-aggregate --annotate";
	if (own->listed > MOST_IN_SIDE)
		return "the table has too many instructions already; narrow it with --symbols or --dsos";
	own->listed += last - first + 1;
	for (size_t i = first; i <= last; i++) {
		add_insn(&code->cell, &listing->insns.items[i]);
		vec_push(&own->forms, insn_forms_add(&code->forms, function, i));
	}
	return NULL;
}

static void move_cell(struct block_code *code)
{
	table_add_text(code->comparison->table, code->cell.size ? buffer_text(&code->cell) : NULL);
	code->cell.size = 0;
}

static bool list_side(struct block_code *code, const struct block_row *row, enum side side,
		      struct error *err)
{
	struct side_code *own = &code->sides[side];
	const struct block *block = row->blocks[side];
	own->forms.count = 0;
	if (!block)
		return true;
	const char *why_not =
		"it has no symbol; give pd-symbolize its binary or debug file, with --search";
	if (code->comparison->dict->frames.items[block->start].symbol.level_count) {
		const struct function_text *function = text_of(code, side, block->start, err);
		if (!function)
			return false;
		why_not = list_block(code, own, function, block);
	}
	if (why_not)
		omit(own, row->function, row->shares[side], why_not);
	return true;
}

bool block_code_add_cells(struct block_code *code, const struct block_row *row, struct error *err)
{
	struct form_list lists[SIDE_COUNT];
	for (enum side side = OLD; side <= NEW; side++) {
		if (!list_side(code, row, side, err))
			return false;
		move_cell(code);
		lists[side] = (struct form_list){ code->sides[side].forms.items,
						  code->sides[side].forms.count };
	}
	if (lists[OLD].count && lists[NEW].count)
		insn_edits_find(lists[OLD], lists[NEW], &code->cell);
	move_cell(code);
	return true;
}

void block_code_add_notes(struct block_code *code)
{
	for (enum side side = OLD; side <= NEW; side++) {
		const struct side_code *own = &code->sides[side];
		for (size_t reason = 0; reason < own->omissions.count; reason++) {
			const struct omission *omission = &own->omissions.items[reason];
			AUTO_BUFFER names = { 0 };
			buffer_add_text(&names, dictionary_string(code->comparison->dict,
								  omission->first->name));
			if (omission->count > 1)
				buffer_printf(&names, " and %zu more", omission->count - 1);
			table_note(code->comparison->table, "no-code",
				   omission->share >= NOTABLE_SHARE,
				   "%s: no instructions for %s: %s", side_name(side),
				   buffer_text(&names),
				   (const char *)own->reasons.keys.items[reason].bytes);
		}
	}
}
