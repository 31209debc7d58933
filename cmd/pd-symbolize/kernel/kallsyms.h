/* A kernel's list of symbols, in the format of /proc/kallsyms or System.map. */
#ifndef PD_KALLSYMS_H
#define PD_KALLSYMS_H
#include "cmd/pd-symbolize/symbols/symtab.h"
#include "common/base/error.h"

struct kallsyms;

/* Takes the buffer's bytes. Lines in any other format are skipped. */
struct kallsyms *kallsyms_parse(struct buffer *text);
/* The file may be compressed with gzip, xz or zstd. Fails unless it gives some addresses. */
struct kallsyms *kallsyms_load(const char *path, struct error *err);
void kallsyms_free(struct kallsyms *list);

/* False if it has no addresses but 0, as an unprivileged reader sees it. */
bool kallsyms_is_usable(const struct kallsyms *list);
struct symtab *kallsyms_kernel(struct kallsyms *list);
bool kallsyms_address_of(const struct kallsyms *list, const char *name, uint64_t *address);

struct module_symbols {
	struct symtab table;
	uint64_t lowest, highest; /* where its first and last function start */
	bool finished; /* private */
};

/* NULL if the list has no such module. */
struct module_symbols *kallsyms_module(struct kallsyms *list, const char *name);

#endif
