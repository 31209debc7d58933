/* What follows the prefix of an OCaml name. Demangling never makes it longer. */
#include "cmd/pd-symbolize/symbols/ocaml_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *rest = xstrndup((const char *)data, size);
	AUTO_FREE char *name = xasprintf("caml%s", rest);
	AUTO_BUFFER shown = { 0 };
	ocaml_demangle(name, size % 2, &shown);
	if (shown.size > strlen(rest))
		abort();
	return 0;
}
