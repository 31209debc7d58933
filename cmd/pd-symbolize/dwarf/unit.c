#include "cmd/pd-symbolize/dwarf/unit.h"

#define ATTRIBUTE_DISCRIMINATOR 0x2136 /* DW_AT_GNU_discriminator, which dwarf.h lacks */

struct inlined_call {
	Dwarf_Die die;
	uint32_t caller; /* 1 + an index in calls; 0 for the symbol */
	bool read;
	/* Once it is read: */
	struct function_name callee;
	struct location site;
};

struct function {
	Dwarf_Die die;
	bool indexed;
	uint32_t declaration_line;
	VEC(struct inlined_call) calls; /* a caller comes before its callees */
	struct ranges call_ranges;
};

struct unit {
	struct unit_context *context;
	Dwarf_Die contents;
	struct line_table lines;
	VEC(struct function) functions;
	struct ranges outer_ranges, all_ranges; /* of functions; see index_functions() */
	bool indexed_thoroughly;
};

/* Nearly all functions stand at the top or in a namespace, and types are most of a unit. So types
 * and functions are searched, for local classes and the like, only when an address is not found. */
static void index_functions(struct unit *unit, bool thoroughly)
{
	struct ranges *ranges = thoroughly ? &unit->all_ranges : &unit->outer_ranges;
	struct die_iterator iter;
	die_iterator_start(&iter, &unit->contents);
	for (bool enter = true; die_iterator_next(&iter, enter);) {
		int tag = dwarf_tag(iter.die);
		if (tag == DW_TAG_subprogram &&
		    die_add_ranges(iter.die, unit->context->sections.lowest_code, ranges,
				   unit->functions.count))
			vec_push(&unit->functions, (struct function){ .die = *iter.die });
		enter = tag == DW_TAG_namespace || tag == DW_TAG_module || thoroughly;
	}
	ranges_sort(ranges);
	unit->context->damaged |= iter.damaged;
	die_iterator_release(&iter);
	unit->indexed_thoroughly = thoroughly;
}

struct unit *unit_new(struct unit_context *context, Dwarf_Die *root, const Dwarf_Die *contents)
{
	struct unit *unit = xcalloc(1, sizeof(*unit));
	unit->context = context;
	unit->contents = *contents;
	if (dwarf_hasattr(root, DW_AT_stmt_list))
		context->damaged |= !line_table_read(
			&unit->lines, &context->sections, die_number(root, DW_AT_stmt_list),
			die_string(context->sections.image, root, DW_AT_comp_dir));
	index_functions(unit, false);
	return unit;
}

void unit_free(struct unit *unit)
{
	if (!unit)
		return;
	vec_each(&unit->functions, function) {
		vec_release(&function->calls);
		ranges_release(&function->call_ranges);
	}
	vec_release(&unit->functions);
	ranges_release(&unit->outer_ranges);
	ranges_release(&unit->all_ranges);
	line_table_release(&unit->lines);
	free(unit);
}

static bool is_block(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void index_calls(struct unit *unit, struct function *function)
{
	VEC(uint32_t) caller_at = { 0 }; /* by depth */
	struct die_iterator iter;
	die_iterator_start(&iter, &function->die);
	for (bool enter = true; die_iterator_next(&iter, enter);) {
		int tag = dwarf_tag(iter.die);
		uint32_t *caller = vec_at(&caller_at, iter.depth);
		*caller = caller[-1];
		enter = tag == DW_TAG_inlined_subroutine || is_block(tag);
		if (tag != DW_TAG_inlined_subroutine)
			continue;
		die_add_ranges(iter.die, unit->context->sections.lowest_code,
			       &function->call_ranges, function->calls.count);
		vec_push(&function->calls,
			 (struct inlined_call){ .die = *iter.die, .caller = *caller });
		*caller = function->calls.count;
	}
	vec_release(&caller_at);
	ranges_sort(&function->call_ranges);
	unit->context->damaged |= iter.damaged;
	die_iterator_release(&iter);

	function->declaration_line =
		die_inherited_number(unit->context->sections.image, function->die, DW_AT_decl_line);
	function->indexed = true;
}

/* 1 + the index of the innermost call that holds the address, or 0. */
static uint32_t innermost_call(const struct function *function, uint64_t address)
{
	uint32_t innermost = 0;
	for (const struct range *range = NULL;
	     (range = ranges_covering(&function->call_ranges, address, range));) {
		if (range->value >= innermost)
			innermost = range->value + 1;
	}
	return innermost;
}

static const struct inlined_call *read_call(struct unit *unit, struct inlined_call *call)
{
	if (call->read)
		return call;
	call->callee = function_names_get(unit->context->names, &call->die);
	call->site = (struct location){
		.file = line_table_path(&unit->lines, die_number(&call->die, DW_AT_call_file),
					unit->context->dict),
		.line = die_number(&call->die, DW_AT_call_line),
		.column = die_number(&call->die, DW_AT_call_column),
		.discriminator = die_number(&call->die, ATTRIBUTE_DISCRIMINATOR),
	};
	call->read = true;
	return call;
}

static struct location line_at(struct unit *unit, uint64_t address)
{
	struct line_row row;
	if (!line_table_find(&unit->lines, address, &row))
		return (struct location){ 0 };
	return (struct location){
		.file = line_table_path(&unit->lines, row.file, unit->context->dict),
		.line = row.line,
		.column = row.column,
		.discriminator = row.discriminator,
	};
}

/* Adds the inlined levels, innermost first, and returns the place reached in the symbol. */
static struct location add_inlined(struct unit *unit, struct function *function, uint64_t address,
				   locations *levels)
{
	struct location place = line_at(unit, address);
	for (uint32_t at = innermost_call(function, address); at;) {
		const struct inlined_call *call = read_call(unit, &function->calls.items[at - 1]);
		place.function = call->callee.shown;
		place.linkage_name = call->callee.linkage;
		place.declaration_line = call->callee.declaration_line;
		vec_push(levels, place);
		/* A chain with a gap in it would claim a call that the source does not make. */
		if (!place.function) {
			levels->count = 0;
			unit->context->damaged = true;
		}
		place = call->site;
		at = call->caller;
	}
	return place;
}

struct range unit_locate(struct unit *unit, uint64_t address, bool named, locations *levels)
{
	levels->count = 0;
	const struct range *range = ranges_first_covering(&unit->outer_ranges, address);
	if (!range && !unit->indexed_thoroughly)
		index_functions(unit, true);
	if (!range)
		range = ranges_first_covering(&unit->all_ranges, address);
	if (!range) {
		vec_push(levels, line_at(unit, address));
		return (struct range){ 0 };
	}
	struct function *function = &unit->functions.items[range->value];
	if (!function->indexed)
		index_calls(unit, function);
	struct location place = add_inlined(unit, function, address, levels);
	place.declaration_line = function->declaration_line;
	if (named) {
		const struct function_name name =
			function_names_get(unit->context->names, &function->die);
		place.function = name.shown;
		place.linkage_name = name.linkage;
	}
	vec_push(levels, place);
	array_reverse(levels->items, levels->count);
	return *range;
}

const uint8_t *unit_checksum(const struct unit *unit, string_id path)
{
	return line_table_checksum(&unit->lines, path);
}
