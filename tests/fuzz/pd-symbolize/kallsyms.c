/* A list of kernel symbols. The same text is shortened as if it were a name. */
#include "cmd/pd-symbolize/kernel/kallsyms.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void describe_some(struct symtab *table, const struct naming *naming)
{
	struct lookup_result result = { 0 };
	for (size_t i = 0; table && i < table->ranges.all.count && i < 64; i++) {
		uint64_t address = table->ranges.all.items[i].start;
		if (symtab_resolve(table, naming, address, &result) &&
		    result.symbol.start != address)
			abort();
	}
	vec_release(&result.levels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct naming naming = { dict, NAMES_MANGLED };
	struct buffer text = { 0 };
	buffer_add(&text, data, size);
	naming_show_demangled(&(struct naming){ dict, NAMES_SHORT }, buffer_text(&text));

	struct kallsyms *list = kallsyms_parse(&text);
	uint64_t address;
	kallsyms_address_of(list, "_text", &address);
	describe_some(kallsyms_kernel(list), &naming);
	struct module_symbols *module = kallsyms_module(list, "m");
	describe_some(module ? &module->table : NULL, &naming);
	kallsyms_free(list);
	return 0;
}
