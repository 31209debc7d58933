#include "cmd/pd-format/firefox/shared_tables.h"

#include "cmd/pd-format/shared/json.h"
#include "common/sample/keys.h"

#define NONE UINT32_MAX
#define RESOURCE_IS_LIBRARY "1"

/* A row is its members in order, all of one type, so that one function writes every table. */
struct library {
	uint32_t name, path,
		build_id; /* the first is a string of the profile, and the others ours */
};

struct function {
	uint32_t name, resource, source, line;
	uint32_t twin;
};

struct native_symbol {
	uint32_t library, address, name;
};

struct frame_row {
	uint32_t function, line, column, inline_depth, category, symbol;
};

struct stack_row {
	uint32_t frame, prefix;
};

struct shared_tables {
	struct dictionary *dict;
	struct interner strings, libraries, sources, functions, symbols, frames, stack_rows;
	struct stacks stacks; /* of frame rows, root first */
	struct pairmap row_of_stack; /* plus one */
};

static uint32_t add_string(struct shared_tables *tables, string_id text)
{
	return shared_tables_string(tables, dictionary_string(tables->dict, text));
}

#define ADD_ROW(set, ...)                                                                          \
	({                                                                                         \
		const __auto_type row_ = __VA_ARGS__;                                              \
		interner_add(set, &row_, sizeof(row_));                                            \
	})

static enum category category_of(const struct dictionary *dict, const struct frame *frame)
{
	if (frame->flags & FRAME_KERNEL)
		return CATEGORY_KERNEL;
	const bool is_jit = dict->modules.items[frame->module].kind == MODULE_JIT ||
			    !strcmp(module_name_across_runs(dict, frame->module), "[JIT]");
	return is_jit ? CATEGORY_JIT : CATEGORY_USER;
}

static void expand_frame(void *context, frame_id id, item_list *items)
{
	struct shared_tables *tables = context;
	struct dictionary *dict = tables->dict;
	const struct frame *frame = &dict->frames.items[id];
	const struct module *module = &dict->modules.items[frame->module];
	const uint32_t dso =
		shared_tables_string(tables, dictionary_module_name(dict, frame->module));
	const uint32_t library = ADD_ROW(&tables->libraries,
					 (struct library){ dso, module->path, module->build_id });
	/* The viewer tells an inlined frame by its depth within a symbol. */
	const uint32_t outermost = add_string(tables, dictionary_function_name(dict, frame, 0));
	const uint32_t symbol = ADD_ROW(
		&tables->symbols,
		(struct native_symbol){ library, frame->symbol.start & INT32_MAX, outermost });

	for (uint32_t level = frame_name_count(frame); level--;) {
		const struct location place = frame_location(frame, level);
		const struct function function = {
			.name = add_string(tables, dictionary_function_name(dict, frame, level)),
			.resource = library,
			.source = place.file ? ADD_ROW(&tables->sources,
						       add_string(tables, place.file))
					     : NONE,
			.line = place.declaration_line ?: NONE,
			.twin = level ? 0 : frame->symbol.twin,
		};
		const struct frame_row row = { ADD_ROW(&tables->functions, function),
					       place.line ?: NONE,
					       place.column ?: NONE,
					       level,
					       category_of(dict, frame),
					       symbol };
		vec_push(items, ADD_ROW(&tables->frames, row));
	}
}

struct shared_tables *shared_tables_new(struct dictionary *dict)
{
	struct shared_tables *tables = xcalloc(1, sizeof(*tables));
	tables->dict = dict;
	tables->stacks =
		(struct stacks){ .expand = expand_frame, .context = tables, .root_first = true };
	return tables;
}

void shared_tables_free(struct shared_tables *tables)
{
	if (!tables)
		return;
	struct interner *const sets[] = { &tables->strings,   &tables->libraries, &tables->sources,
					  &tables->functions, &tables->symbols,	  &tables->frames,
					  &tables->stack_rows };
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		interner_release(sets[i]);
	stacks_release(&tables->stacks);
	pairmap_release(&tables->row_of_stack);
	free(tables);
}

uint32_t shared_tables_string(struct shared_tables *tables, const char *text)
{
	return interner_add(&tables->strings, text, strlen(text));
}

static uint32_t add_broken_root(struct shared_tables *tables, enum stop_reason stop)
{
	AUTO_FREE char *name = xasprintf("[%s]", stop_reason_name(stop));
	const uint32_t function =
		ADD_ROW(&tables->functions, (struct function){ shared_tables_string(tables, name),
							       NONE, NONE, NONE, 0 });
	const uint32_t frame = ADD_ROW(&tables->frames, (struct frame_row){ function, NONE, NONE, 0,
									    CATEGORY_OTHER, NONE });
	return ADD_ROW(&tables->stack_rows, (struct stack_row){ frame, NONE });
}

static uint32_t as_waiting(struct shared_tables *tables, uint32_t frame)
{
	struct frame_row row = *(const struct frame_row *)tables->frames.keys.items[frame].bytes;
	row.category = CATEGORY_WAITING;
	return ADD_ROW(&tables->frames, row);
}

uint32_t shared_tables_stack(struct shared_tables *tables, const struct sample *sample, bool waits)
{
	const stack_id id = stacks_add(&tables->stacks, &sample->stack);
	const enum stop_reason stop = stop_is_broken(sample->stop) ? sample->stop : STOP_NONE;
	const uint64_t known = pairmap_get(&tables->row_of_stack, id, 2 * stop + waits);
	if (known)
		return known - 1;

	const struct stack_items frames = stacks_get(&tables->stacks, id);
	uint32_t row = stop ? add_broken_root(tables, stop) : NONE;
	for (uint32_t i = 0; i < frames.count; i++) {
		const uint32_t frame = waits && i + 1 == frames.count
					       ? as_waiting(tables, frames.items[i])
					       : frames.items[i];
		row = ADD_ROW(&tables->stack_rows, (struct stack_row){ frame, row });
	}
	pairmap_put(&tables->row_of_stack, id, 2 * stop + waits, (uint64_t)row + 1);
	return row;
}

void add_categories(struct buffer *out)
{
	static const char *const CATEGORIES[CATEGORY_COUNT][2] = {
		[CATEGORY_OTHER] = { "Other", "grey" },
		[CATEGORY_USER] = { "User", "yellow" },
		[CATEGORY_KERNEL] = { "Kernel", "orange" },
		[CATEGORY_JIT] = { "JIT", "green" },
		[CATEGORY_WAITING] = { "Waiting", "lightblue" },
		[CATEGORY_TRACEPOINT] = { "Tracepoint", "purple" },
	};
	buffer_add_text(out, "\"categories\":[");
	for (enum category i = 0; i < CATEGORY_COUNT; i++)
		buffer_printf(out,
			      "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
			      i ? "," : "", CATEGORIES[i][0], CATEGORIES[i][1]);
	buffer_add_char(out, ']');
}

/* A column of the file holds a member of each row, and `otherwise` where that is NONE. */
struct column_source {
	const char *name;
	int member; /* its place in the row, or one of the next two */
	const char *otherwise;
};

enum {
	NO_MEMBER = -1,
	ROW_NUMBER = -2,
};

#define MEMBER(type, name) (int)(offsetof(struct type, name) / sizeof(uint32_t))

static bool write_table(struct output *out, const char *name, const struct interner *rows,
			const struct column_source *columns, struct error *err)
{
	struct buffer *text = output_buffer(out);
	buffer_printf(text, ",\n\"%s\":{\"length\":%zu", name, rows->keys.count);
	for (const struct column_source *column = columns; column->name; column++) {
		buffer_printf(text, ",\"%s\":[", column->name);
		for (uint32_t row = 0; row < rows->keys.count; row++) {
			const uint32_t *members = rows->keys.items[row].bytes;
			const uint32_t value = column->member == ROW_NUMBER ? row
					       : column->member == NO_MEMBER
						       ? NONE
						       : members[column->member];
			if (row)
				buffer_add_char(text, ',');
			if (value == NONE)
				buffer_add_text(text, column->otherwise ?: "null");
			else
				buffer_add_decimal(text, value);
		}
		buffer_add_char(text, ']');
		if (!output_drain(out, err))
			return false;
	}
	buffer_add_char(text, '}');
	return true;
}

static void add_libraries(const struct shared_tables *tables, struct buffer *out)
{
	buffer_add_text(out, "\"libs\":[");
	vec_each(&tables->libraries.keys, key) {
		const struct library *library = key->bytes;
		const char *name = tables->strings.keys.items[library->name].bytes;
		const char *path = dictionary_string(tables->dict, library->path);
		const char *const members[][2] = {
			{ "name", name },
			{ "debugName", name },
			{ "path", path },
			{ "debugPath", path },
			{ "codeId", library->build_id
					    ? dictionary_string(tables->dict, library->build_id)
					    : NULL },
		};
		buffer_printf(out, "%s{\"arch\":\"\",\"breakpadId\":\"\"",
			      key == tables->libraries.keys.items ? "" : ",\n");
		for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
			buffer_printf(out, ",\"%s\":", members[i][0]);
			json_add_string(out, members[i][1]);
		}
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
}

/* clang-format off */
static const struct column_source STACK_COLUMNS[] = {
	{ "frame", MEMBER(stack_row, frame), NULL },
	{ "prefix", MEMBER(stack_row, prefix), NULL },
	{ 0 },
};

static const struct column_source FRAME_COLUMNS[] = {
	{ "func", MEMBER(frame_row, function), NULL },
	{ "line", MEMBER(frame_row, line), NULL },
	{ "column", MEMBER(frame_row, column), NULL },
	{ "inlineDepth", MEMBER(frame_row, inline_depth), NULL },
	{ "category", MEMBER(frame_row, category), NULL },
	{ "nativeSymbol", MEMBER(frame_row, symbol), NULL },
	{ "subcategory", NO_MEMBER, "0" },
	{ "address", NO_MEMBER, "-1" },
	{ "innerWindowID", NO_MEMBER, "0" },
	{ 0 },
};

static const struct column_source FUNCTION_COLUMNS[] = {
	{ "name", MEMBER(function, name), NULL },
	{ "resource", MEMBER(function, resource), "-1" },
	{ "source", MEMBER(function, source), NULL },
	{ "lineNumber", MEMBER(function, line), NULL },
	{ "columnNumber", NO_MEMBER, NULL },
	{ "isJS", NO_MEMBER, "false" },
	{ "relevantForJS", NO_MEMBER, "false" },
	{ 0 },
};

/* Each library is a resource of the same number. */
static const struct column_source RESOURCE_COLUMNS[] = {
	{ "lib", ROW_NUMBER, NULL },
	{ "name", MEMBER(library, name), NULL },
	{ "host", NO_MEMBER, NULL },
	{ "type", NO_MEMBER, RESOURCE_IS_LIBRARY },
	{ 0 },
};

static const struct column_source SYMBOL_COLUMNS[] = {
	{ "libIndex", MEMBER(native_symbol, library), NULL },
	{ "address", MEMBER(native_symbol, address), NULL },
	{ "name", MEMBER(native_symbol, name), NULL },
	{ "functionSize", NO_MEMBER, NULL },
	{ 0 },
};

static const struct column_source SOURCE_COLUMNS[] = {
	{ "filename", 0, NULL },
	{ "uuid", NO_MEMBER, NULL },
	{ 0 },
};
/* clang-format on */

bool shared_tables_write(const struct shared_tables *tables, struct output *out, struct error *err)
{
	struct buffer *text = output_buffer(out);
	add_libraries(tables, text);
	buffer_add_text(text, ",\n\"shared\":{\"stringArray\":[");
	vec_each(&tables->strings.keys, string) {
		buffer_add_text(text, string == tables->strings.keys.items ? "" : ",\n");
		json_add_string(text, string->bytes);
	}
	buffer_add_char(text, ']');
	const bool written =
		write_table(out, "stackTable", &tables->stack_rows, STACK_COLUMNS, err) &&
		write_table(out, "frameTable", &tables->frames, FRAME_COLUMNS, err) &&
		write_table(out, "funcTable", &tables->functions, FUNCTION_COLUMNS, err) &&
		write_table(out, "resourceTable", &tables->libraries, RESOURCE_COLUMNS, err) &&
		write_table(out, "nativeSymbols", &tables->symbols, SYMBOL_COLUMNS, err) &&
		write_table(out, "sources", &tables->sources, SOURCE_COLUMNS, err);
	buffer_add_char(text, '}');
	return written;
}
