/* A list of kernel symbols, as text and in the form that the cache keeps. The same bytes are
 * shortened as if they were a name. */
#include "cmd/pd-symbolize/kernel/kallsyms.h"
#include "cmd/pd-symbolize/kernel/kernel_variables.h"

#define DAMAGE_COUNT 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void describe_some(const struct kernel_table *table, const struct naming *naming, bool sound)
{
	struct lookup_result result = { 0 };
	for (size_t i = 0; table && i < table->count && i < 64; i++) {
		uint64_t address = table->symbols[i].address;
		if (kernel_table_resolve(table, naming, address, &result) && sound &&
		    result.symbol.start != address)
			abort();
		kernel_variable(table, naming, address);
	}
	vec_release(&result.levels);
}

static void use(struct kallsyms *list, const struct naming *naming, bool sound)
{
	uint64_t address;
	kallsyms_address_of(list, "_text", &address);
	describe_some(kallsyms_kernel(list), naming, sound);
	describe_some(kallsyms_module(list, "m"), naming, sound);
}

static void use_saved(const void *bytes, size_t size, const struct naming *naming, bool sound)
{
	AUTO(kallsyms) *list = kallsyms_view(bytes, size);
	if (list)
		use(list, naming, sound);
	else if (sound)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct naming naming = { dict, NAMES_MANGLED };
	AUTO_BUFFER text = { 0 };
	buffer_add(&text, data, size);
	naming_show_demangled(&(struct naming){ dict, NAMES_SHORT }, buffer_text(&text));
	use_saved(text.bytes, size, &naming, false);

	AUTO(kallsyms) *list = kallsyms_new();
	kallsyms_parse(list, &text, true);
	use(list, &naming, true);

	const size_t saved_size = kallsyms_save(list, true, NULL);
	AUTO_FREE char *saved = xcalloc(saved_size, 1);
	kallsyms_save(list, true, saved);
	use_saved(saved, saved_size, &naming, true);
	/* The first bytes also say where to damage that, and with what. */
	struct cursor damage = cursor_over(data, size);
	for (size_t i = 0; i < DAMAGE_COUNT; i++) {
		const size_t at = cursor_u16(&damage) % saved_size;
		saved[at] = (char)cursor_u8(&damage);
		use_saved(saved, saved_size, &naming, false);
	}
	return 0;
}
