/* Only libdw can join a .dwo file to its skeleton. It checks the unit's id, but looks in just two
 * places: beside the binary, and where the unit was compiled. */
#include "cmd/pd-symbolize/dwarf/split_units.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/pd-symbolize/dwarf/package.h"
#include "common/base/process.h"
#include "common/binaries/dwarf_image.h"

struct request {
	const char *name, *compiled_in;
	Dwarf_Die *contents;
};

static char *path_from(const char *folder, const char *path)
{
	return *path == '/' ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

static char *path_as_built(const struct request *request, const char *home)
{
	AUTO_FREE char *folder = path_from(home, request->compiled_in ? request->compiled_in : ".");
	return path_from(folder, request->name);
}

static bool is_special_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* libdw asks a file's descriptor where the file is, once, when it begins. The copy is mapped by
 * then, so its descriptor is pointed at `neighbour` for that moment, and closed. */
static struct skeletons open_beside(struct binary *binary, const char *neighbour)
{
	struct skeletons copy = { 0 };
	AUTO(dwarf_image) *image =
		dwarf_image_new(binary_debug_file(binary), DWARF_FOR_UNITS, NULL);
	if (!image)
		out_of_memory();
	size_t size;
	const char *bytes = elf_rawfile(dwarf_image_elf(image), &size);
	const int fd = memfd_create("skeletons", MFD_CLOEXEC);
	if (fd < 0)
		return copy;
	if (write_all(fd, bytes, size))
		copy.elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const int place = open(neighbour, O_PATH | O_CLOEXEC);
	if (place >= 0 && elf_rawfile(copy.elf, NULL) && dup3(place, fd, O_CLOEXEC) >= 0)
		copy.dwarf = dwarf_open(copy.elf);
	elf_cntl(copy.elf, ELF_C_FDDONE);
	if (place >= 0)
		close(place);
	close(fd);
	return copy;
}

/* Has libdw look from the folder that `neighbour` is in. */
static bool join(struct split_units *units, const struct request *request, Dwarf_Die *skeleton,
		 const char *neighbour)
{
	AUTO_FREE char *home = path_folder(neighbour);
	AUTO_FREE char *beside = path_from(home, request->name);
	AUTO_FREE char *as_built = path_as_built(request, home);
	AUTO_FREE char *package = xasprintf("%s.dwp", neighbour);
	if (is_special_file(beside) || is_special_file(as_built) || is_special_file(package))
		return false;
	struct skeletons *copy =
		vec_at(&units->handles, interner_add(&units->folders, home, strlen(home)));
	if (!copy->elf)
		*copy = open_beside(units->binary, neighbour);
	Dwarf_Die again;
	return dwarf_offdie(copy->dwarf, dwarf_dieoffset(skeleton), &again) &&
	       !dwarf_cu_info(again.cu, NULL, NULL, NULL, request->contents, NULL, NULL, NULL) &&
	       request->contents->addr;
}

/* For a file found as FOLDER/NAME, where NAME may have folders of its own. */
static bool join_elsewhere(struct split_units *units, const struct request *request,
			   Dwarf_Die *skeleton, const char *found)
{
	size_t size = strlen(found), name_size = strlen(request->name);
	if (size <= name_size || found[size - name_size - 1] != '/' ||
	    strcmp(found + size - name_size, request->name) != 0)
		return false;
	AUTO_FREE char *neighbour = xstrndup(found, size - name_size + strcspn(request->name, "/"));
	return join(units, request, skeleton, neighbour);
}

/* Beside the program, wherever that is found or ran, or beside its debug file. */
static struct package *find_package(struct binary *binary)
{
	const struct elf_file *debug = binary_debug_file(binary);
	AUTO_FREE char *as_run = xasprintf("%s.dwp", binary_recorded_path(binary));
	char *const paths[] = { xasprintf("%s.dwp", binary_path(binary)),
				xasprintf("%s.dwp", debug->path), binary_locate(binary, as_run) };
	struct package *package = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		struct elf_file *file = paths[i] && !package ? elf_file_open(paths[i]) : NULL;
		if (file)
			package = package_new(file, debug->elf);
		free(paths[i]);
	}
	return package;
}

bool split_units_open(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *contents,
		      char **missing)
{
	struct dwarf_image *image = binary_debug_image(units->binary);
	struct request request = { die_string(image, skeleton, DW_AT_dwo_name),
				   die_string(image, skeleton, DW_AT_comp_dir), contents };
	if (!request.name)
		request.name = die_string(image, skeleton, DW_AT_GNU_dwo_name);
	if (!request.name)
		return false;
	if (!units->sought_package)
		units->package = find_package(units->binary);
	units->sought_package = true;
	if (units->package && package_open_unit(units->package, skeleton, contents))
		return true;
	const char *path = binary_debug_file(units->binary)->path;
	AUTO_FREE char *real_path = realpath(path, NULL);
	if (real_path)
		path = real_path;
	if (join(units, &request, skeleton, path))
		return true;

	AUTO_FREE char *home = path_folder(path);
	AUTO_FREE char *as_built = path_as_built(&request, home);
	AUTO_FREE char *found = binary_locate(units->binary, as_built);
	if (found && join_elsewhere(units, &request, skeleton, found))
		return true;
	*missing = TAKE(as_built);
	return false;
}

void split_units_release(struct split_units *units)
{
	vec_each(&units->handles, copy) {
		dwarf_end(copy->dwarf);
		elf_end(copy->elf);
	}
	package_free(units->package);
	vec_release(&units->handles);
	interner_release(&units->folders);
}
