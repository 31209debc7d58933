/* The code in one ELF file, and the names of all that its instructions refer to. */
#ifndef PD_ELF_CODE_H
#define PD_ELF_CODE_H
#include "cmd/pd-symbolize/code/lister.h"
#include "cmd/pd-symbolize/elf_names.h"

struct elf_code;

/* Borrows all three. */
struct elf_code *elf_code_new(struct binary *binary, struct elf_names *names,
			      const struct naming *naming);
void elf_code_free(struct elf_code *code);

/* The function that holds an address. The error is why it cannot be listed. */
bool elf_code_function(struct elf_code *code, uint64_t address, struct function_source *out,
		       struct error *err);

#endif
