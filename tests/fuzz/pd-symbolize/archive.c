/* A file that may hold an ELF file, its functions' bounds, and its link to a supplement. */
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/process.h"
#include "common/binaries/frame_bounds.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("archive", 0);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	if (!write_all(fd, data, size))
		abort();
	AUTO(elf_file) *file = elf_file_open_mapped(path, size);
	close(fd);
	if (!file)
		return 0;
	if (file->origin >= size || elf_file_bytes(file).left > size)
		abort();
	struct ranges functions = { 0 };
	frame_bounds_read(&functions, file->elf);
	ranges_release(&functions);
	return 0;
}
