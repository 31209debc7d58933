#include "common/base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEAP_STEP (32 << 20)
#define HUGE_PAGE ((uintptr_t)2 << 20)
/* A small run never gets as far as clearing a huge page. */
#define SMALL_RUN ((uintptr_t)512 << 10)

/* Page faults and TLB misses cost a stage up to a fifth of its time, most of all in a virtual
 * machine. So the heap grows in large steps, keeps what is freed, and asks for huge pages. */
void heap_prepare(void)
{
#ifdef __GLIBC__
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	char *start = sbrk(0);
	void *volatile first = malloc(64);
	free(first);
	char *end = sbrk(0);
	if (end - start < HEAP_STEP) /* another allocator, or the heap was there already */
		return;
	char *from = start + SMALL_RUN;
	from += -(uintptr_t)from % HUGE_PAGE;
	madvise(from, end - from, MADV_HUGEPAGE);
#endif
}

void heap_trim(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
