#include "common/runtimes/go_table.h"

#include <sys/param.h>

#include "common/runtimes/go_module.h"

/* Places among the words of the module's description. The second has moved with most versions. */
#define MODULE_TEXT 22
#define MODULE_TREES_FIRST 38
#define TREES_CHECKED 8

/* Which of a function's further tables give the row of its tree at each address, and the tree. */
#define TABLE_OF_CALLS 2
#define DATA_OF_TREE 3
#define NO_TREE UINT64_MAX

struct go_table {
	Elf *elf;
	enum go_layout layout;
	uint8_t quantum; /* the unit of distances in the code */
	bool wide, has_inlining, has_module;
	uint64_t count;
	uint64_t text, trees; /* what the offsets of functions and of their trees count from */
	struct cursor names, units, files, values, index, records;
};

static struct cursor skipping(struct cursor bytes, uint64_t count, size_t size)
{
	cursor_take_array(&bytes, count, size);
	return bytes;
}

static const char *text_at(struct cursor strings, uint64_t offset)
{
	strings = skipping(strings, offset, 1);
	const char *text = cursor_text(&strings);
	return text && *text ? text : NULL;
}

static bool has_wide_index(const struct go_table *table)
{
	return table->wide && table->layout < GO_1_18;
}

/* The index is pairs of a function's start and its record, and one more start to end the last. */
static uint64_t index_word(const struct go_table *table, uint64_t number)
{
	struct cursor in = skipping(table->index, number, has_wide_index(table) ? 8 : 4);
	return cursor_word(&in, has_wide_index(table));
}

static uint64_t start_of(const struct go_table *table, uint64_t function)
{
	return table->text + index_word(table, 2 * function);
}

/* A record ends with the offsets of its tables by address, and then those of its other data. */
static void read_inlining(const struct go_table *table, struct cursor in, uint32_t table_count,
			  uint8_t data_count, struct go_function *out)
{
	struct cursor calls = skipping(in, TABLE_OF_CALLS, sizeof(uint32_t));
	out->calls = table_count > TABLE_OF_CALLS ? cursor_u32(&calls) : 0;
	in = skipping(in, table_count, sizeof(uint32_t));
	if (has_wide_index(table))
		cursor_take(&in, (table->records.left - in.left) % sizeof(uint64_t));
	in = skipping(in, DATA_OF_TREE, has_wide_index(table) ? 8 : 4);
	const uint64_t tree = cursor_word(&in, has_wide_index(table));
	const uint64_t none = table->layout < GO_1_18 ? 0 : UINT32_MAX;
	out->tree = data_count > DATA_OF_TREE && tree != none && out->calls ? tree : NO_TREE;
}

static bool read_function(const struct go_table *table, uint64_t number, struct go_function *out)
{
	*out = (struct go_function){ .start = start_of(table, number),
				     .end = start_of(table, number + 1),
				     .tree = NO_TREE };
	struct cursor in = skipping(table->records, index_word(table, 2 * number + 1), 1);
	cursor_word(&in, has_wide_index(table)); /* its start again */
	out->name = text_at(table->names, cursor_u32(&in));
	cursor_take(&in, 8); /* the size of its arguments, and where deferred calls return */
	out->sizes = cursor_u32(&in);
	out->files = cursor_u32(&in);
	out->lines = cursor_u32(&in);
	if (table->layout >= GO_1_16) {
		const uint32_t table_count = cursor_u32(&in);
		out->unit = cursor_u32(&in);
		out->declaration_line = table->layout >= GO_1_20 ? cursor_u32(&in) : 0;
		cursor_u8(&in); /* a number for the runtime's special functions, which changes */
		out->flags = cursor_u8(&in);
		cursor_u8(&in);
		const uint8_t data_count = cursor_u8(&in);
		read_inlining(table, in, table_count, data_count, out);
	}
	/* C functions that Go's linker took in are listed too, without tables. */
	return !in.overran && out->name && out->sizes;
}

bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *out)
{
	uint64_t low = 0, high = table->count;
	while (high - low > 1) {
		const uint64_t middle = low + (high - low) / 2;
		if (start_of(table, middle) <= address)
			low = middle;
		else
			high = middle;
	}
	return read_function(table, low, out) && out->start <= address && address < out->end;
}

/* A stretch of code over which a value holds. */
struct stretch {
	int32_t value; /* -1 beyond the last */
	uint64_t end;
};

/* A table is pairs of a change to the value and a distance, up to a change of 0. */
static struct stretch stretch_at(const struct go_table *table, const struct go_function *function,
				 uint32_t offset, uint64_t address)
{
	struct cursor in = skipping(table->values, offset, 1);
	uint32_t value = UINT32_MAX;
	uint64_t end = function->start;
	while (offset && end < function->end) {
		const uint32_t change = cursor_uleb(&in);
		if (!change && end != function->start)
			break;
		const uint32_t distance = cursor_uleb(&in);
		if (!distance && (!change || in.overran))
			break;
		value += change >> 1 ^ -(change & 1);
		end += (uint64_t)distance * table->quantum;
		if (address < end)
			return (struct stretch){ (int32_t)value, end };
	}
	return (struct stretch){ -1, end };
}

uint64_t go_code_end(const struct go_table *table, const struct go_function *function)
{
	return MIN(stretch_at(table, function, function->sizes, UINT64_MAX).end, function->end);
}

int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
		      uint64_t address)
{
	return stretch_at(table, function, function->sizes, address).value;
}

struct inlined_call {
	uint32_t name, declaration_line;
	uint32_t site; /* an offset in the function */
};

static struct inlined_call read_call(const struct go_table *table,
				     const struct go_function *function, uint32_t row)
{
	const bool is_short = table->layout >= GO_1_20;
	struct cursor in = skipping(elf_bytes_at(table->elf, table->trees + function->tree), row,
				    is_short ? 16 : 20);
	cursor_take(&in, is_short ? 4 : 12);
	struct inlined_call call = { 0 };
	call.name = cursor_u32(&in);
	call.site = cursor_u32(&in);
	call.declaration_line = is_short ? cursor_u32(&in) : 0;
	if (in.overran || call.site >= function->end - function->start)
		call.name = UINT32_MAX;
	return call;
}

static const char *file_at(const struct go_table *table, const struct go_function *function,
			   uint64_t address)
{
	const int32_t number = stretch_at(table, function, function->files, address).value;
	struct cursor in = skipping(table->units, (uint64_t)function->unit + (uint32_t)number,
				    sizeof(uint32_t));
	const uint32_t offset = cursor_u32(&in);
	return number < 0 || in.overran ? NULL : text_at(table->files, offset);
}

struct go_place go_place_at(const struct go_table *table, const struct go_function *function,
			    uint64_t address)
{
	const int32_t line = stretch_at(table, function, function->lines, address).value;
	struct go_place place = { function->name, file_at(table, function, address),
				  MAX(line, 0),	  function->declaration_line,
				  false,	  0 };
	const int32_t row = table->has_inlining && function->tree != NO_TREE
				    ? stretch_at(table, function, function->calls, address).value
				    : -1;
	if (row < 0)
		return place;
	const struct inlined_call call = read_call(table, function, row);
	place.function = text_at(table->names, call.name);
	place.declaration_line = call.declaration_line;
	place.is_inlined = true;
	place.call = function->start + call.site;
	return place;
}

/* Whether the first few trees, if `trees` is right, each start with the whole of a name. */
static bool trees_fit(const struct go_table *table)
{
	unsigned checked = 0;
	bool all_zeros = true;
	for (uint64_t number = 0; number < table->count && checked < TREES_CHECKED; number++) {
		struct go_function function;
		if (!read_function(table, number, &function) || function.tree == NO_TREE)
			continue;
		const uint32_t name = read_call(table, &function, 0).name;
		if (!text_at(table->names, name) || (name && table->names.at[name - 1]))
			return false;
		all_zeros &= !name;
		checked++;
	}
	return !checked || !all_zeros;
}

static void read_module(struct go_table *table, uint64_t address, uint64_t names_offset)
{
	uint64_t words[GO_MODULE_WORDS];
	if (!go_find_module(table->elf, (const uint64_t[]){ address, address + names_offset },
			    words))
		return;
	table->has_module = true;
	if (table->layout < GO_1_18)
		return;
	table->text = words[MODULE_TEXT];
	for (size_t i = MODULE_TREES_FIRST; i < GO_MODULE_WORDS && !table->has_inlining; i++) {
		table->trees = words[i];
		table->has_inlining = trees_fit(table);
	}
}

/* In the first layout, all offsets count from the table's start. */
static void read_old_header(struct go_table *table, struct cursor whole, struct cursor in)
{
	table->index = in;
	table->names = table->files = table->values = table->records = whole;
	in = skipping(in, 2 * table->count + 1, table->wide ? 8 : 4);
	table->units = skipping(whole, cursor_u32(&in), 1);
}

static void read_header(struct go_table *table, uint64_t address, struct cursor whole,
			struct cursor in)
{
	cursor_word(&in, table->wide); /* how many files there are */
	table->text = table->layout >= GO_1_18 ? cursor_word(&in, table->wide) : 0;
	struct cursor *const parts[] = { &table->names, &table->units, &table->files,
					 &table->values, &table->records };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = skipping(whole, cursor_word(&in, table->wide), 1);
	table->index = table->records;
	if (table->count >= table->index.left / 8)
		table->count = 0;
	read_module(table, address, whole.left - table->names.left);
	if (table->layout < GO_1_18)
		table->has_inlining = trees_fit(table);
}

static bool try_table(void *context, uint64_t address, bool is_sure)
{
	struct go_table *table = context;
	const struct cursor whole = elf_bytes_at(table->elf, address);
	*table = (struct go_table){ .elf = table->elf, .layout = go_layout_of(whole) };
	struct cursor in = skipping(whole, 6, 1);
	table->quantum = cursor_u8(&in);
	table->wide = cursor_u8(&in) == sizeof(uint64_t);
	table->count = cursor_word(&in, table->wide);
	if (table->layout == GO_1_2)
		read_old_header(table, whole, in);
	else if (table->layout)
		read_header(table, address, whole, in);
	return (is_sure || table->has_module) && table->count &&
	       table->count < table->index.left / 8 && (table->text || table->layout < GO_1_18) &&
	       start_of(table, 0) < start_of(table, table->count) &&
	       elf_bytes_at(table->elf, start_of(table, 0)).left;
}

struct go_table *go_table_open(Elf *elf)
{
	struct go_table table = { .elf = elf };
	return elf && go_find_table(elf, try_table, &table) ? xmemdup(&table, sizeof(table)) : NULL;
}

void go_table_free(struct go_table *table)
{
	free(table);
}

bool go_table_has_inlining(const struct go_table *table)
{
	return table->has_inlining;
}
