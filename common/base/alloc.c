#include "common/base/alloc.h"

#include <stdio.h>
#include <string.h>

#include "common/base/process.h"
#include "common/base/vec.h"

void out_of_memory(void)
{
	process_die("out of memory");
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xmemdup(const void *bytes, size_t size)
{
	void *copy = xmalloc(size);
	return size ? memcpy(copy, bytes, size) : copy;
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t most)
{
	return checked(strndup(text, most));
}

char *xvasprintf(const char *format, va_list args)
{
	char *text;
	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	return text;
}

void *vec_regrow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t doubled = *capacity ? *capacity * 2 : 8;
	*capacity = wanted > doubled ? wanted : doubled;
	return xreallocarray(items, *capacity, item_size);
}
