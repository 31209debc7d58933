/* Touches variables of every kind, and prints each address with the labels that it should get. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE (1 << 20)
#define HEAP_SIZE 100000

static char filled[SIZE] = { 1 };
static const char constant[SIZE] = { 1 };
static const char *const relocated[SIZE / sizeof(char *)] = { constant };
static char zeros[SIZE];

/* Drops the page first, so that there is a fault whatever was mapped ahead of need. */
static void touch(const void *start, size_t distance, const char *labels)
{
	const char *address = (const char *)start + distance;
	const size_t page = getpagesize();
	madvise((void *)(address - (uintptr_t)address % page), page, MADV_DONTNEED);
	(void)*(const volatile char *)address;
	printf("%p %s\n", (const void *)address, labels);
}

int main(void)
{
	const char *heap = malloc(HEAP_SIZE);
	const char *mapped = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (!heap || mapped == MAP_FAILED)
		abort();
	touch(filled, SIZE / 2, "prog filled");
	touch(constant, SIZE / 2, "prog constant");
	touch(relocated, SIZE / 2, "prog relocated");
	touch(zeros, SIZE / 2, "prog zeros");
	touch(heap, HEAP_SIZE / 2, "[heap] -");
	touch(mapped, SIZE / 2, "[anon] -");
	char local[SIZE];
	local[0] = 0;
	touch(local, SIZE / 2, "[stack] -");
	free((void *)heap);
	return 0;
}
