#include "common/binaries/host.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "common/binaries/build_id.h"
#include "common/io/files.h"

bool host_has_release(const char *release)
{
	struct utsname host;
	return uname(&host) == 0 && strcmp(host.release, release) == 0;
}

static char *build_id_in(const char *notes_path)
{
	AUTO_BUFFER notes = { 0 };
	if (!read_regular_file(notes_path, &notes))
		return xstrdup("");
	return build_id_from_notes(notes.bytes, notes.size, 4,
				   __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

char *host_kernel_build_id(void)
{
	return build_id_in("/sys/kernel/notes");
}

char *host_kernel_module_build_id(const char *module_name)
{
	AUTO_FREE char *path =
		xasprintf("/sys/module/%s/notes/.note.gnu.build-id", path_base_name(module_name));
	return build_id_in(path);
}

struct elf_file *host_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return NULL;
	/* The section headers come last. */
	struct buffer image = { 0 };
	buffer_add(&image, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
	return elf_file_from_memory(&image, "[vdso]");
}
