/* The places where files are kept by build-id, and the search through them for one file. */
#ifndef PD_PLACES_H
#define PD_PLACES_H
#include "common/binaries/cache.h"
#include "common/binaries/catalog.h"
#include "common/binaries/debuginfod.h"
#include "common/binaries/elf_file.h"
#include "common/binaries/search_paths.h"

struct places {
	VEC(const char *) roots; /* each --symfs, then "" for the real one */
	struct catalog *catalog;
	char *perf_cache; /* NULL without a home */
	struct debuginfod debuginfod;
	struct cache *cache; /* our own; NULL if it is off */
};

void places_init(struct places *places, const struct search_paths *paths);
void places_release(struct places *places);
/* The path of a file in perf's cache, which the caller frees; NULL if it is not there. */
char *places_cached(const struct places *places, const char *build_id, const char *name);

/* See finder_locate(). */
char *places_locate(const struct places *places, const char *recorded_path);

enum search_goal {
	SEARCH_CODE, /* the file that ran */
	SEARCH_DEBUG, /* one with DWARF; failing that, with a symbol table */
	SEARCH_SHARED_DEBUG, /* what dwz made, which may hold nothing but strings */
};

/* Candidates are offered to a search in order of preference, and it keeps the first good one. */
struct search {
	enum search_goal goal;
	const char *build_id; /* if this is not known, any file will do */
	Elf *like; /* if it is set, a file's code must be laid out as this one's is */
	uint64_t mapped_end; /* see elf_file_open_mapped() */
	bool is_kernel_module;
	struct elf_file *found; /* the caller's */
	char *read_error; /* about the first candidate that could not be read; the caller's */
};

bool search_is_over(const struct search *search);
/* elf_file_open(), which remembers why a file could not be read. */
struct elf_file *search_open(struct search *search, const char *path);
/* Takes the file, which may be NULL. */
void search_offer(struct search *search, struct elf_file *file);
void search_try(struct search *search, const char *path_format, ...) PRINTF_LIKE(2, 3);
/* Tries ROOT/usr/lib/debug/.build-id. */
void search_debug_folder(struct search *search, const char *root);
/* Tries the copy in perf's cache that was made from that path. */
void search_cached_copy(struct search *search, const struct places *places, const char *path);
/* Tries --search, perf's cache and the debug folder of each root. */
void search_by_id(struct search *search, struct places *places);
void search_servers(struct search *search, struct places *places);

#endif
