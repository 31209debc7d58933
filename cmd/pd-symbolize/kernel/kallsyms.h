/* A kernel's list of symbols, in the format of /proc/kallsyms or System.map: one table for the
 * kernel itself, and one for each module. */
#ifndef PD_KALLSYMS_H
#define PD_KALLSYMS_H
#include "cmd/pd-symbolize/kernel/kernel_table.h"
#include "common/base/error.h"
#include "common/binaries/cache.h"

struct kallsyms;

struct kallsyms *kallsyms_new(void);
/* Takes the lines out of `text`, but leaves an unfinished one unless the text `is_last`. Lines in
 * any other format are skipped, and so are those for a table that has been asked for. */
void kallsyms_parse(struct kallsyms *list, struct buffer *text, bool is_last);
/* The file may be compressed with gzip, xz or zstd. Fails unless it gives some addresses. */
struct kallsyms *kallsyms_load(const char *path, struct error *err);
void kallsyms_free(struct kallsyms *list);
DEFINE_AUTO(kallsyms)

/* False if it has no addresses but 0, as an unprivileged reader sees it. */
bool kallsyms_is_usable(const struct kallsyms *list);
bool kallsyms_has_modules(const struct kallsyms *list);
const struct kernel_table *kallsyms_kernel(struct kallsyms *list);
bool kallsyms_address_of(struct kallsyms *list, const char *name, uint64_t *address);
/* NULL if the list has no such module. */
const struct kernel_table *kallsyms_module(struct kallsyms *list, const char *name);

/* Writes the list over zeros in a form that is used in place, and gives the size of that. With
 * `out` NULL, only measures. */
size_t kallsyms_save(struct kallsyms *list, bool with_modules, char *out);
/* Borrows such bytes, which are aligned to 8 and untrusted. NULL if they are malformed. */
struct kallsyms *kallsyms_view(const void *bytes, size_t size);
/* The same two, through the cache. */
void kallsyms_keep(struct kallsyms *list, bool with_modules, const struct cache *cache,
		   const char *key);
struct kallsyms *kallsyms_find(const struct cache *cache, const char *key);

#endif
