/* Runs code from where no loader puts it:
 *
 *	remap		moves a copy of its own code over the original, as for huge pages
 *	ARCHIVE OFFSET	maps the library that lies there, and calls its entry point
 *
 * With -DSPIN=NAME it is that library. */
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL

#ifndef SPIN
#define SPIN spin
#define IS_PROGRAM
#endif

static __attribute__((noinline)) void SPIN(void)
{
	for (long turn = 0; turn < 400000000; turn++)
		__asm__ volatile("");
}

__attribute__((noinline)) void entry(void)
{
	SPIN();
	__asm__ volatile("");
}

#ifdef IS_PROGRAM
extern char init_start[] __asm__("_init"), etext[];

static void *remap(void)
{
	char *text = init_start - (size_t)init_start % PAGE;
	const size_t size = (etext - text + PAGE - 1) / PAGE * PAGE;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (copy == MAP_FAILED)
		return NULL;
	memcpy(copy, text, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) != text)
		return NULL;
	return mprotect(text, size, PROT_READ | PROT_EXEC) ? NULL : entry;
}

/* The library's code must lie in its first page. */
static void *load(const char *archive, off_t offset)
{
	const int fd = open(archive, O_RDONLY);
	char *base = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset);
	return base == MAP_FAILED ? NULL : base + ((const Elf64_Ehdr *)base)->e_entry;
}

int main(int argc, char **argv)
{
	void (*function)(void) = argc == 3 ? load(argv[1], strtol(argv[2], NULL, 0)) : remap();
	if (function)
		function();
	return !function;
}
#endif
