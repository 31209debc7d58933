/* The filter. Frames are named in the dictionary as they arrive, which does every stack and branch
 * that holds them at once. Only JIT code that shares an address needs work for each sample. */
#ifndef PD_SYMBOLIZER_H
#define PD_SYMBOLIZER_H
#include "cmd/pd-symbolize/resolver.h"
#include "common/stream/filter.h"

/* `sources` is NULL unless the functions are to be listed. */
bool symbolize(struct resolver *resolver, const source_maps *sources,
	       const struct filter_files *files, struct dictionary *dict, struct error *err);

#endif
