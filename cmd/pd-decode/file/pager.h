/* A thread that maps the pages of a file just before its reader needs them, and unmaps those that
 * it is done with. With stack copies in the samples, that is half the work of decoding them. It
 * changes nothing that can be read, so what it has no time for is simply left to page faults. */
#ifndef PD_DECODE_PAGER_H
#define PD_DECODE_PAGER_H
#include "common/base/alloc.h"

/* Offsets in the mapping, of whole pages. Empty unless start < end. */
struct page_range {
	uint64_t start, end;
};

/* Borrows the mapping. NULL if no thread can be started. */
struct pager *pager_new(const uint8_t *map);
void pager_free(struct pager *pager);

/* Does not wait. Returns the unwanted range of the last call if the thread has not begun on it,
 * which is then for the caller to unmap. */
struct page_range pager_move(struct pager *pager, struct page_range wanted,
			     struct page_range unwanted);

void pages_unmap(const uint8_t *map, struct page_range range);

#endif
