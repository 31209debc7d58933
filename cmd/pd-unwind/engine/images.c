#include "cmd/pd-unwind/engine/images.h"

#include "common/binaries/dwarf_image.h"

struct module_state {
	struct image *image;
	bool searched, missed;
};

struct images {
	struct dictionary *dict;
	struct finder *finder;
	struct jit_files *jit_files;
	VEC(struct module_state) modules;
	VEC(struct image *) all;
	struct pairmap by_binary; /* to 1 + the index in `all` */
};

struct images *images_new(struct dictionary *dict, struct finder *finder)
{
	struct images *images = xcalloc(1, sizeof(*images));
	images->dict = dict;
	images->finder = finder;
	images->jit_files = jit_files_new(dict, finder, true);
	return images;
}

void images_free(struct images *images)
{
	if (!images)
		return;
	vec_each(&images->all, image) {
		if ((*image)->eh_frame)
			dwarf_cfi_end((*image)->eh_frame);
		dwarf_end((*image)->debug_info);
		go_table_free((*image)->go);
		free(*image);
	}
	jit_files_free(images->jit_files);
	vec_release(&images->all);
	vec_release(&images->modules);
	pairmap_release(&images->by_binary);
	free(images);
}

bool image_segment(const struct image *image, uint32_t type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(image->elf, i, header); i++)
		if (header->p_type == type)
			return true;
	return false;
}

static struct image *image_open(struct binary *binary)
{
	struct image *image = xcalloc(1, sizeof(*image));
	image->binary = binary;
	image->elf = binary_elf(binary);

	GElf_Ehdr header;
	if (!gelf_getehdr(image->elf ? image->elf : binary_frame_elf(binary), &header) ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return image;
	image->machine = machine_of_elf(header.e_machine);
	if (!image->elf)
		return image;
	image->go = go_table_open(image->elf);

	const struct cursor bytes = binary_bytes(binary);
	image->code = (struct code){ bytes.at, bytes.left };
	GElf_Shdr section;
	image->has_own_debug_frame = elf_find_section(image->elf, ".debug_frame", &section) ||
				     elf_find_section(image->elf, ".zdebug_frame", &section);
	const struct cursor entry = elf_bytes_at(image->elf, header.e_entry);
	if (header.e_entry && entry.left)
		image->entry = entry.at - image->code.bytes;
	return image;
}

static bool has_file(const struct images *images, module_id module)
{
	const uint32_t kind = images->dict->modules.items[module].kind;
	return kind == MODULE_FILE || kind == MODULE_VDSO;
}

static struct image *search(struct images *images, module_id module)
{
	struct binary *binary =
		has_file(images, module) ? finder_find(images->finder, module) : NULL;
	if (!binary || !binary_begin_reading(binary))
		return NULL;
	const uint64_t number = pairmap_get(&images->by_binary, (uintptr_t)binary, 0);
	if (number)
		return images->all.items[number - 1];
	struct image *image = image_open(binary);
	vec_push(&images->all, image);
	pairmap_put(&images->by_binary, (uintptr_t)binary, 0, images->all.count);
	return image;
}

struct image *images_find_any(struct images *images, module_id module)
{
	struct module_state *state = vec_at(&images->modules, module);
	if (!state->searched) {
		state->searched = true;
		state->image = search(images, module);
	}
	struct image *image = state->image;
	return image && image->machine && binary_begin_reading(image->binary) ? image : NULL;
}

struct image *images_find(struct images *images, module_id module, const struct machine *machine)
{
	struct image *image = images_find_any(images, module);
	return image && image->machine == machine ? image : NULL;
}

const struct jit_process *images_jit(struct images *images, module_id id)
{
	return jit_files_process(images->jit_files, id);
}

uint64_t images_jit_address(const struct images *images, module_id module, uint64_t offset)
{
	return images->dict->modules.items[module].base + offset;
}

struct jit_files *images_jit_files(const struct images *images)
{
	return images->jit_files;
}

enum stop_reason images_stop_reason(struct images *images, module_id module,
				    const struct machine *machine)
{
	if (images_jit(images, module))
		return STOP_NO_UNWIND_INFO;
	const struct image *image = images_find(images, module, machine);
	return image && image->elf ? STOP_NO_UNWIND_INFO : STOP_NO_BINARY;
}

void images_miss(struct images *images, module_id module)
{
	vec_at(&images->modules, module)->missed = true;
}

/* The caller frees the result. */
static char *why_missed(const struct images *images, module_id module)
{
	const struct binary *binary = finder_find(images->finder, module);
	if (!binary)
		return xstrdup(finder_why_not(images->finder, module));
	char *change = binary_describe_change(binary);
	if (change)
		return change;
	return xstrdup(
		binary_elf(binary)
			? "the file that was found is for another architecture; give the right one with --symfs or --search"
			: "only its debug file was found, and unwinding needs the file that ran; give its folder with --search");
}

static bool was_missed(const struct images *images, module_id module)
{
	const struct module_state *state = &images->modules.items[module];
	return state->missed && state->searched && has_file(images, module);
}

static bool knows_better(const void *context, module_id module)
{
	const struct images *images = context;
	if (module >= images->modules.count)
		return false;
	const struct image *image = images->modules.items[module].image;
	return was_missed(images, module) || (image && image->elf);
}

void images_update_notes(struct images *images)
{
	dictionary_drop_notes(images->dict, NOTE_NO_BINARY, knows_better, images);
	for (module_id module = 0; module < images->modules.count; module++) {
		if (!was_missed(images, module))
			continue;
		AUTO_FREE char *cause = why_missed(images, module);
		dictionary_add_note(images->dict, NOTE_NO_BINARY, module, 0, "%s", cause);
	}
}

Dwarf_CFI *image_eh_frame(struct image *image)
{
	if (!image->opened_eh_frame && image->elf)
		image->eh_frame = dwarf_getcfi_elf(image->elf);
	image->opened_eh_frame = true;
	return image->eh_frame;
}

Dwarf_CFI *image_debug_frame(struct image *image)
{
	if (!image->opened_debug_info) {
		image->opened_debug_info = true;
		image->debug_info = dwarf_open(binary_frame_elf(image->binary));
	}
	return image->debug_info ? dwarf_getcfi(image->debug_info) : NULL;
}
