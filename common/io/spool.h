/* A copy of a pipe in an unnamed temporary file, for a reader that must go through it twice. */
#ifndef PD_SPOOL_H
#define PD_SPOOL_H
#include "common/base/error.h"

struct spool {
	int fd; /* the caller's to close, whatever happens after it is open */
	uint64_t size;
	/* Private. */
	const char *name;
	uint64_t room;
};

/* Borrows the name, which is that of the pipe in messages. */
bool spool_open(struct spool *spool, const char *name, struct error *err);
/* Fails before the temporary folder is full. */
bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err);

#endif
