/* The ancestors of a JIT module: whatever is read must read back the same. */
#include "common/jit/lineage.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static string_id rewrite(struct dictionary *dict, string_id text)
{
	bool is_sure;
	const struct lineage lineage = lineage_decode(text, &is_sure, dict);
	return lineage_encode(&lineage, is_sure, dict);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	const string_id once = rewrite(dict, dictionary_add_string(dict, text));
	if (rewrite(dict, once) != once)
		abort();
	return 0;
}
