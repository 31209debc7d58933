#include "cmd/pd-symbolize/elf_code.h"

#include <sys/param.h>

#include "cmd/pd-symbolize/code/set_marks.h"
#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "cmd/pd-symbolize/symbols/slots.h"
#include "common/binaries/elf_file.h"

struct elf_code {
	struct binary *binary;
	struct elf_names *names;
	const struct naming *naming;
	GElf_Ehdr header;
	set_marks marks;
	struct symtab variables, slots;
	struct lookup_result found;
};

struct elf_code *elf_code_new(struct binary *binary, struct elf_names *names,
			      const struct naming *naming)
{
	struct elf_code *code = xcalloc(1, sizeof(*code));
	*code = (struct elf_code){ .binary = binary, .names = names, .naming = naming };
	Elf *full = binary_symtab_elf(binary), *ran = binary_elf(binary);
	if (!ran || !gelf_getehdr(ran, &code->header))
		return code;
	set_marks_read(&code->marks, code->header.e_machine, full, ran);
	elf_variables_read(&code->variables, full, ran);
	slots_add_names(&code->slots, ran, elf_names_functions(names));
	symtab_finish(&code->slots);
	return code;
}

void elf_code_free(struct elf_code *code)
{
	if (!code)
		return;
	vec_release(&code->marks);
	symtab_release(&code->variables);
	symtab_release(&code->slots);
	vec_release(&code->found.levels);
	free(code);
}

static void locate(void *context, uint64_t address, locations *levels)
{
	const struct elf_code *code = context;
	elf_names_locate(code->names, address, levels);
}

static struct source_witness witness(void *context, uint64_t address, string_id file)
{
	const struct elf_code *code = context;
	return (struct source_witness){ elf_names_checksum(code->names, address, file),
					binary_modified(code->binary) };
}

static struct named_address name_found(const struct elf_code *code, bool is_slot)
{
	return (struct named_address){ code->found.levels.items[0].function,
				       code->found.symbol.start, is_slot };
}

static struct named_address name_code(void *context, uint64_t address)
{
	struct elf_code *code = context;
	elf_names_resolve_symbol(code->names, address, &code->found);
	return name_found(code, false);
}

static struct named_address name_data(void *context, uint64_t address)
{
	struct elf_code *code = context;
	const bool is_slot = symtab_resolve(&code->slots, code->naming, address, &code->found);
	if (!is_slot)
		symtab_resolve(&code->variables, code->naming, address, &code->found);
	return name_found(code, is_slot);
}

/* As many of them as the segment holds. */
static struct cursor bytes_between(Elf *elf, uint64_t start, uint64_t end)
{
	struct cursor bytes = elf_bytes_at(elf, start);
	bytes.left = MIN(bytes.left, end - start);
	return bytes;
}

bool elf_code_function(struct elf_code *code, uint64_t address, struct function_source *out,
		       struct error *err)
{
	const char *path = binary_path(code->binary);
	Elf *ran = binary_elf(code->binary);
	if (!ran)
		return fail(err, "%s is only a debug file; point --search DIR at the file that ran",
			    path);
	if (code->header.e_type == ET_REL)
		return fail(
			err,
			"%s is not linked, so its calls lead nowhere; use objdump -dr, with --sort symoff",
			path);
	if (!elf_names_resolve(code->names, address, &code->found))
		return fail(
			err,
			"%s has no symbol for it; install its debug file, or point --search DIR at an unstripped copy",
			path);
	const uint64_t start = code->found.symbol.start;
	*out = (struct function_source){
		.code = { bytes_between(ran, start, code->found.end), start, code->header.e_machine,
			  &code->marks },
		.local_rank = symtab_local_rank(elf_names_functions(code->names), start),
		.context = code,
		.locate = locate,
		.name_code = name_code,
		.name_data = name_data,
		.witness = witness,
	};
	return out->code.bytes.left ||
	       fail(err,
		    "%s is cut or damaged, and lacks the bytes; point --search DIR at a whole copy",
		    path);
}
