/* Finds the files behind a module, and refuses any that is not the build that was recorded.
 * pd-symbolize(1) lists the places searched. */
#ifndef PD_FINDER_H
#define PD_FINDER_H
#include "common/base/error.h"
#include "common/binaries/cache.h"
#include "common/binaries/dwarf_image.h"
#include "common/binaries/search_paths.h"
#include "common/sample/dictionary.h"

struct finder;

/* What was found for one module. The finder owns it, and it never moves. */
struct binary;

/* Searches the given paths, and in the usual places. Borrows both arguments. */
struct finder *finder_new(struct dictionary *dict, const struct search_paths *paths);
void finder_free(struct finder *finder);
DEFINE_AUTO(finder)

/* Searches once for each module, and quickly answers again. Modules that are one file share one
 * binary. NULL if neither the file nor a debug file for it was found. */
struct binary *finder_find(struct finder *finder, module_id module);
/* After finder_find() gave NULL: the cause, the build-id and the cure, as the text of a note. */
const char *finder_why_not(const struct finder *finder, module_id module);
/* Whether the module is a file that is not ELF, as its bytes or else its name shows. */
bool finder_is_other_format(struct finder *finder, module_id module);

/* A guard for the output: fails if a binary has changed in the very moment of being read, since the
 * results in hand may then come from another file. */
struct hook finder_guard(struct finder *finder);
/* After the last sample: tells of whatever kept files from being searched for or read. */
void finder_finish(struct finder *finder);

/* An ELF file that the user named. */
struct binary *finder_open(struct finder *finder, const char *path, struct error *err);
/* Where a file that has no build-id, such as a JIT map, may be under --search and --symfs.
 * The caller frees the result. NULL if it is in none of them. */
char *finder_locate(struct finder *finder, const char *recorded_path);
/* Calls `visit` for each file whose name matches a pattern: all under --search, and those under one
 * folder of each --symfs. */
void finder_list(struct finder *finder, const char *folder, const char *pattern,
		 void (*visit)(void *context, const char *path), void *context);
/* perf's cached copy of a kernel's kallsyms. The caller frees the result. NULL if there is none. */
char *finder_cached_kallsyms(struct finder *finder, const char *build_id);
/* The cache between runs, which the finder owns. NULL if it is off. */
const struct cache *finder_cache(const struct finder *finder);

/* Call each time before reading from a binary; it is cheap. Files are mapped, so one that has been
 * overwritten or cut must not be touched again, and this is then false. */
bool binary_begin_reading(struct binary *binary);
/* If that has happened, the text of a note, which the caller frees. Otherwise NULL. */
char *binary_describe_change(const struct binary *binary);

/* The file that ran, or NULL if there is only its debug file. */
Elf *binary_elf(const struct binary *binary);
/* The bytes that its frames' offsets count in, which may be those of an archive around it. */
struct cursor binary_bytes(const struct binary *binary);
/* The file that holds the DWARF of functions and lines, which may be the one that ran. It is
 * searched for on the first call. NULL if there is none. */
const struct elf_file *binary_debug_file(struct binary *binary);
/* That DWARF, ready for dwarf_open() however it was compressed; the other sections may be absent.
 * Its large parts must be loaded through binary_debug_image() before they are read. */
Elf *binary_debug_elf(struct binary *binary);
struct dwarf_image *binary_debug_image(const struct binary *binary);
/* As binary_debug_elf(), but whole, for .debug_frame alone, which costs far less. NULL if no file
 * has that section. */
Elf *binary_frame_elf(struct binary *binary);
/* The same for the file that dwz moved shared DWARF into. NULL if none is named or found. */
Elf *binary_shared_debug_elf(struct binary *binary);
/* If one of those was not to be had for some other cause than its absence: that cause. */
const char *binary_read_error(const struct binary *binary);
/* As finder_locate(). */
char *binary_locate(const struct binary *binary, const char *recorded_path);
/* The file that has a .symtab, with nothing inflated. NULL if neither has. */
Elf *binary_symtab_elf(struct binary *binary);

const char *binary_recorded_path(const struct binary *binary);
/* Of the file that ran, or else of its debug file. */
const char *binary_path(const struct binary *binary);
const char *binary_build_id(const struct binary *binary); /* "" if it has none */
uint64_t binary_modified(const struct binary *binary); /* as in struct file_stamp */
/* After binary_frame_elf() gave a file: its path. */
const char *binary_debug_path(const struct binary *binary);

/* Converts a frame's offset to the address that the ELF file uses. False if it is in no segment. */
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);
/* The same for all of its code. Returns their count, which is 0 if they are too many. */
size_t binary_code_shifts(const struct binary *binary, struct shift shifts[MOST_SHIFTS]);

/* The addresses of a loaded file, from its first byte to the end of .bss. Zeros if it has none. */
struct image_extent {
	uint64_t start, size;
};

struct image_extent binary_image_extent(const struct binary *binary);

#endif
