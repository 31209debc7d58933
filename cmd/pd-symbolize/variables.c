#include "cmd/pd-symbolize/variables.h"

#include "cmd/pd-symbolize/kernel/kernel_variables.h"
#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/binaries/finder.h"

#define LABEL_DATA_SYM "data_sym"
#define CACHE_SLOTS ((size_t)1 << 14)

/* The variables of one ELF file. */
struct file_variables {
	struct symtab table;
	struct image_extent extent;
};

/* What is known of one place. An unused slot is right too: module 0 has no variables. */
struct answer {
	uint64_t offset;
	module_id module;
	string_id name;
	bool is_past_image;
};

struct variables {
	struct resolver *resolver;
	const struct naming *naming;
	VEC(struct file_variables) files;
	struct pairmap file_by_binary; /* -> 1 + an index in files */
	struct lookup_result found;
	struct buffer labels;
	struct answer cache[CACHE_SLOTS];
};

struct variables *variables_new(struct resolver *resolver)
{
	struct variables *variables = xcalloc(1, sizeof(*variables));
	variables->resolver = resolver;
	variables->naming = resolver_naming(resolver);
	return variables;
}

void variables_free(struct variables *variables)
{
	if (!variables)
		return;
	vec_each(&variables->files, file)
		symtab_release(&file->table);
	vec_release(&variables->files);
	pairmap_release(&variables->file_by_binary);
	vec_release(&variables->found.levels);
	buffer_release(&variables->labels);
	free(variables);
}

/* Borrowed until the next call. */
static struct file_variables *variables_of(struct variables *variables, struct binary *binary)
{
	const uint64_t known = pairmap_get(&variables->file_by_binary, (uintptr_t)binary, 0);
	if (known)
		return &variables->files.items[known - 1];
	struct file_variables *file = vec_at(&variables->files, variables->files.count);
	pairmap_put(&variables->file_by_binary, (uintptr_t)binary, 0, variables->files.count);
	elf_variables_read(&file->table, binary_symtab_elf(binary), binary_elf(binary));
	file->extent = binary_image_extent(binary);
	return file;
}

static struct answer look_up(struct variables *variables, module_id module, uint64_t offset)
{
	struct answer answer = { .offset = offset, .module = module };
	const struct data_names names = resolver_data_names(variables->resolver, module);
	if (names.table)
		answer.name = kernel_variable(names.table, variables->naming, offset + names.shift);
	if (!names.binary || !binary_begin_reading(names.binary))
		return answer;
	struct file_variables *file = variables_of(variables, names.binary);
	const uint64_t address = offset + (names.is_kernel ? names.shift : file->extent.start);
	if (symtab_resolve(&file->table, variables->naming, address, &variables->found))
		answer.name = variables->found.levels.items[0].function;
	answer.is_past_image = !names.is_kernel && file->extent.size && offset >= file->extent.size;
	return answer;
}

/* pd-decode cannot always tell where .bss ends and other anonymous memory starts. */
static void call_anonymous(struct variables *variables, struct sample *sample)
{
	const char *file = dictionary_module_name(variables->naming->dict, sample->data_module);
	struct labels rest = sample->labels;
	for (struct label label; labels_next(&rest, &label);) {
		if (!strcmp(label.name, LABEL_DATA_DSO) && !strcmp(label.value, file))
			label = (struct label){ LABEL_DATA_DSO, ANONYMOUS_DATA, false };
		labels_add(&variables->labels, label);
	}
	sample->labels = labels_in(&variables->labels);
	sample->has &= ~SAMPLE_HAS_DATA_PLACE;
}

void variables_name(struct variables *variables, struct sample *sample)
{
	struct label label;
	if (labels_find(sample->labels, LABEL_DATA_SYM, &label))
		return;
	const module_id module = sample->data_module;
	const uint64_t offset = sample->data_offset;
	struct answer *answer = &variables->cache[hash_pair(offset, module) % CACHE_SLOTS];
	if (answer->module != module || answer->offset != offset)
		*answer = look_up(variables, module, offset);
	variables->labels.size = 0;
	if (answer->name) {
		const char *name = dictionary_string(variables->naming->dict, answer->name);
		buffer_add(&variables->labels, sample->labels.bytes, sample->labels.size);
		labels_add(&variables->labels, (struct label){ LABEL_DATA_SYM, name, false });
		sample->labels = labels_in(&variables->labels);
	} else if (answer->is_past_image) {
		call_anonymous(variables, sample);
	}
}
