/* Keeps what is costly to derive from one run to the next, in the folder that PD_CACHE_DIR names.
 * An entry is there whole or not at all, and is checked against its key and its checksum before it
 * is believed. Whatever goes wrong, the caller is only told to derive the thing itself. */
#ifndef PD_CACHE_H
#define PD_CACHE_H
#include "common/base/cursor.h"

struct cache;
struct cache_entry;

/* NULL if the cache is off or its folder cannot be trusted. Every function takes that for a cache
 * which holds and keeps nothing. Threads may share a cache, but not an entry. */
struct cache *cache_open(void);
void cache_free(struct cache *cache);
DEFINE_AUTO(cache)

/* `kind` is a word that names the layout and its version. `key` is all that the contents depend on.
 */
struct cache_entry *cache_find(const struct cache *cache, const char *kind, const char *key);
/* An entry of zeros to fill in, which no other run sees yet. NULL if there is no room for it. */
struct cache_entry *cache_draft(const struct cache *cache, const char *kind, const char *key,
				size_t size);
/* Offers a draft to other runs. It stays mapped, and must not change any more. */
void cache_publish(const struct cache *cache, struct cache_entry *draft);

/* Aligned to a page. Writing to an entry that was found changes only this process's view of it. */
void *cache_entry_bytes(const struct cache_entry *entry);
size_t cache_entry_size(const struct cache_entry *entry);
/* An entry may outlive its cache. */
void cache_entry_free(struct cache_entry *entry);
DEFINE_AUTO(cache_entry)

#endif
