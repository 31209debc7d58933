#include "cmd/pd-unwind/chain/functions.h"

#include "cmd/pd-unwind/machines/cfi.h"
#include "common/binaries/frame_bounds.h"

/* libdw reads a function's entry from its start for every row. */
#define MOST_ROWS 256
#define FUNCTIONS_POLLED 200

#define EXAMINED 0x80

struct functions {
	struct image *image;
	const struct machine *machine;
	struct ranges all, starters;
	VEC(uint8_t) traits; /* by the value of a range in `all`; with EXAMINED */
	bool listed, listed_starters, polled, mostly_omit;
};

struct functions *functions_new(struct image *image, const struct machine *machine)
{
	struct functions *functions = xcalloc(1, sizeof(*functions));
	functions->image = image;
	functions->machine = machine;
	return functions;
}

void functions_free(struct functions *functions)
{
	if (!functions)
		return;
	ranges_release(&functions->all);
	ranges_release(&functions->starters);
	vec_release(&functions->traits);
	free(functions);
}

static const struct ranges *all_of(struct functions *functions)
{
	if (!functions->listed)
		frame_bounds_read(&functions->all, functions->image->elf);
	functions->listed = true;
	return &functions->all;
}

bool rule_has_frame_record(const struct machine *machine, const struct rule *rule)
{
	const struct recipe *fp = rule_recipe(rule, machine->fp);
	const struct recipe *link = rule_recipe(rule, rule->return_register);
	if (!fp || !link || fp->kind != RECIPE_SAVED || link->kind != RECIPE_SAVED ||
	    link->offset != (int64_t)fp->offset + machine->word_size)
		return false;
	/* Where records float, tables go on counting from the stack pointer. */
	return machine->records_float ||
	       (rule->cfa.kind == RECIPE_REGISTER && rule->cfa.base == machine->fp &&
		rule->cfa.offset == -(int64_t)fp->offset);
}

/* Assembler and some compilers set a frame pointer without the table's saying so. */
static bool starts_with_prologue(const struct functions *functions, uint64_t address)
{
	static const uint8_t wide[] = { 0x55, 0x48, 0x89, 0xe5 }, narrow[] = { 0x55, 0x89, 0xe5 };
	static const uint8_t end_branch[] = { 0xf3, 0x0f, 0x1e };
	const struct cursor bytes = elf_bytes_at(functions->image->elf, address);
	const struct code code = { bytes.at, bytes.left };
	const uint64_t at = code_matches(&code, 0, end_branch, sizeof(end_branch)) ? 4 : 0;
	switch (functions->machine->arch) {
	case ARCH_X86_64:
		return code_matches(&code, at, wide, sizeof(wide));
	case ARCH_I386:
		return code_matches(&code, at, narrow, sizeof(narrow));
	default:
		return false;
	}
}

static unsigned examine(const struct functions *functions, const struct range *function)
{
	const struct machine *machine = functions->machine;
	const int32_t on_entry = machine->has_link_register ? 0 : machine->word_size;
	Dwarf_CFI *table = image_eh_frame(functions->image);
	unsigned traits = 0, rows = 0;
	for (uint64_t at = function->start, start, end; at < function->end; at = end) {
		struct rule rule;
		if (++rows > MOST_ROWS)
			return traits | FUNCTION_RETURNS;
		if (!cfi_row_range(table, at, &start, &end) || end <= at ||
		    (rows == 1 && start != at) ||
		    cfi_rule(table, machine, at, &rule) != ROW_FOUND || rule.outermost ||
		    rule.signal || rule.cfa.kind != RECIPE_REGISTER)
			return FUNCTION_UNUSUAL;
		if (rule_has_frame_record(machine, &rule))
			traits |= FUNCTION_SETS_FRAME_POINTER;
		if (rule.cfa.base != machine->sp || rule.cfa.offset > on_entry)
			traits |= FUNCTION_USES_STACK;
		else if (traits & FUNCTION_USES_STACK)
			traits |= FUNCTION_RETURNS;
	}
	if (!(traits & FUNCTION_SETS_FRAME_POINTER) &&
	    starts_with_prologue(functions, function->start))
		return FUNCTION_UNUSUAL;
	return traits & FUNCTION_USES_STACK ? traits : FUNCTION_RETURNS;
}

static unsigned traits_of(struct functions *functions, const struct range *function)
{
	uint8_t *traits = vec_at(&functions->traits, function->value);
	*traits = *traits ?: examine(functions, function) | EXAMINED;
	return *traits & ~EXAMINED;
}

const struct range *functions_bounds(struct functions *functions, uint64_t address)
{
	return ranges_covering(all_of(functions), address, NULL);
}

unsigned functions_traits(struct functions *functions, uint64_t address)
{
	const struct range *function = functions_bounds(functions, address);
	return function ? traits_of(functions, function) : FUNCTION_UNUSUAL;
}

bool functions_mostly_omit_frame_pointers(struct functions *functions)
{
	if (functions->polled)
		return functions->mostly_omit;
	int majority = 0;
	const size_t count = all_of(functions)->all.count;
	for (size_t i = 0; i < count; i += count / FUNCTIONS_POLLED + 1) {
		const unsigned traits = traits_of(functions, &functions->all.all.items[i]);
		if (traits & FUNCTION_USES_STACK)
			majority += traits & FUNCTION_SETS_FRAME_POINTER ? -1 : 1;
	}
	functions->polled = true;
	return functions->mostly_omit = majority > 0;
}

static bool names_a_starter(const char *name)
{
	static const char *const parts[] = {
		"__libc_start",
		"start_thread",
		"execute_native_thread_routine", /* C and C++ */
		"lang_start_internal",
		"thread_start", /* Rust */
	};
	for (size_t i = 0; name && i < ARRAY_SIZE(parts); i++)
		if (strstr(name, parts[i]))
			return true;
	return false;
}

static void list_starters(struct functions *functions)
{
	functions->listed_starters = true;
	Elf *elf = functions->image->elf;
	GElf_Shdr header;
	Elf_Scn *section = elf_find_section(elf, ".symtab", &header);
	Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;
	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    names_a_starter(elf_strptr(elf, header.sh_link, symbol.st_name)))
			ranges_add(&functions->starters, symbol.st_value,
				   range_end(symbol.st_value, symbol.st_size), 0);
	ranges_sort(&functions->starters);
}

bool functions_is_starter(struct functions *functions, uint64_t address)
{
	if (!functions->listed_starters)
		list_starters(functions);
	return ranges_covering(&functions->starters, address, NULL);
}
