#include "cmd/pd-symbolize/kernel/kernel_variables.h"

#include "common/base/ranges.h"
#include "common/base/text.h"

/* A list without variables lacks one or both ends of each. */
static bool is_among_variables(const struct kernel_table *table, uint64_t address)
{
	static const char *const SECTIONS[][2] = {
		{ "_sdata", "_edata" },
		{ "__bss_start", "__bss_stop" },
		{ "__start_ro_after_init", "__end_ro_after_init" },
	};
	uint64_t start, end;
	for (size_t i = 0; i < ARRAY_SIZE(SECTIONS); i++)
		if (kernel_table_address_of(table, SECTIONS[i][1], &end) && address < end &&
		    kernel_table_address_of(table, SECTIONS[i][0], &start) && address >= start)
			return true;
	return false;
}

/* Linker scripts name the edges of sections and of tables. */
static bool is_marker(const char *name)
{
	static const char *const WORDS[] = { "_start", "_stop", "_begin", "_end" };
	for (size_t i = 0; starts_with(name, "__") && i < ARRAY_SIZE(WORDS); i++)
		if (strstr(name, WORDS[i]))
			return true;
	return !strcmp(name, "_sdata") || !strcmp(name, "_data");
}

string_id kernel_variable(const struct kernel_table *table, const struct naming *naming,
			  uint64_t address)
{
	if (!is_among_variables(table, address))
		return 0;
	const struct kernel_symbol *symbols = table->symbols;
	const size_t after = count_starting_by(symbols, table->count, sizeof(*symbols), address);
	for (size_t i = after; i-- > 0 && symbols[i].address == symbols[after - 1].address;) {
		const struct alias alias = kernel_table_alias(table, i);
		if (!is_marker(alias.name))
			return naming_show(naming, alias.name);
	}
	return 0;
}
