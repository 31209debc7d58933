/* Names addresses in one binary, from its symbols, its PLT, Go's table and its DWARF. Each is read
 * when it is first needed. */
#ifndef PD_ELF_NAMES_H
#define PD_ELF_NAMES_H
#include "cmd/pd-symbolize/dwarf/debug_info.h"
#include "cmd/pd-symbolize/symbols/symtab.h"

struct elf_names;

/* Borrows both. */
struct elf_names *elf_names_new(struct binary *binary, const struct naming *naming,
				bool want_lines);
void elf_names_free(struct elf_names *names);

/* Takes an address as the ELF file has it. False if it has no name. */
bool elf_names_resolve(struct elf_names *names, uint64_t address, struct lookup_result *out);
/* The same without DWARF. */
bool elf_names_resolve_symbol(struct elf_names *names, uint64_t address, struct lookup_result *out);
/* Only the levels, with every function named as the compiler knows it; none without lines. */
void elf_names_locate(struct elf_names *names, uint64_t address, locations *levels);
/* See debug_info_checksum(). */
const uint8_t *elf_names_checksum(struct elf_names *names, uint64_t address, string_id path);
/* For an address without a name: where its function starts, if the unwind tables tell. */
bool elf_names_unnamed_start(struct elf_names *names, uint64_t address, uint64_t *start);
bool elf_names_is_go(const struct elf_names *names);
/* See debug_info_turn() and debug_info_would_wait(). */
uint64_t elf_names_turn(const struct elf_names *names, uint64_t address);
bool elf_names_would_wait(const struct elf_names *names, uint64_t address);
/* Whether bit 0 of a return address marks Thumb code. */
bool elf_names_has_thumb(const struct elf_names *names);
const struct symtab *elf_names_functions(const struct elf_names *names);
/* NULL if there is none, or it was not wanted. */
struct debug_info *elf_names_debug_info(const struct elf_names *names);
/* See debug_info_problem(). */
const char *elf_names_problem(const struct elf_names *names);

#endif
