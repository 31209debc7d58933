/* The tables that a Firefox profile's threads share: a stack is a frame on top of another stack, a
 * frame is a line of a function, and a function belongs to a library and a source file. */
#ifndef PD_FORMAT_SHARED_TABLES_H
#define PD_FORMAT_SHARED_TABLES_H
#include "common/io/output.h"
#include "common/profile/stacks.h"

enum category {
	CATEGORY_OTHER,
	CATEGORY_USER,
	CATEGORY_KERNEL,
	CATEGORY_JIT,
	CATEGORY_WAITING,
	CATEGORY_TRACEPOINT,
	CATEGORY_COUNT,
};

struct shared_tables;

struct shared_tables *shared_tables_new(struct dictionary *dict);
void shared_tables_free(struct shared_tables *tables);

/* Each adds a row if need be, and gives its number. */
uint32_t shared_tables_string(struct shared_tables *tables, const char *text);
/* The leaf of a wait has CATEGORY_WAITING. A broken stack stands on a frame that says why. */
uint32_t shared_tables_stack(struct shared_tables *tables, const struct sample *sample, bool waits);

/* Appends the member "categories" of "meta". */
void add_categories(struct buffer *out);
/* Writes the members "libs" and "shared". */
bool shared_tables_write(const struct shared_tables *tables, struct output *out, struct error *err);

#endif
