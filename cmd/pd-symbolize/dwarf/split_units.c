/* Only libdw can join a .dwo file to its skeleton. It checks the unit's id, but looks in just two
 * places: beside the binary, and where the unit was compiled. */
#include "cmd/pd-symbolize/dwarf/split_units.h"

#include "common/binaries/files.h"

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

/* `home` is where libdw takes the binary to be. */
static bool join(const struct request *request, const Dwarf_Die *skeleton, const char *home)
{
	AUTO_FREE char *beside = path_from(home, request->name);
	AUTO_FREE char *as_built = path_as_built(request, home);
	return !is_special_file(beside) && !is_special_file(as_built) &&
	       !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, request->contents, NULL, NULL,
			      NULL) &&
	       request->contents->addr;
}

/* For a file found as FOLDER/NAME: a second handle, which takes the binary to be in FOLDER. */
static bool join_elsewhere(struct split_units *units, const struct request *request,
			   Dwarf_Die *skeleton, const char *found)
{
	size_t size = strlen(found), name_size = strlen(request->name);
	if (size <= name_size || found[size - name_size - 1] != '/' ||
	    strcmp(found + size - name_size, request->name) != 0)
		return false;
	AUTO_FREE char *folder = xstrndup(found, size - name_size);
	Dwarf **handle =
		vec_at(&units->handles, interner_add(&units->folders, folder, strlen(folder)));
	if (!*handle) {
		AUTO_FREE char *neighbour =
			xstrndup(found, size - name_size + strcspn(request->name, "/"));
		Elf *elf = binary_debug_elf_beside(units->binary, neighbour);
		*handle = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	}
	Dwarf_Die again;
	return dwarf_offdie(*handle, dwarf_dieoffset(skeleton), &again) &&
	       join(request, &again, folder);
}

bool split_units_open(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *contents,
		      char **missing)
{
	struct request request = { die_string(skeleton, DW_AT_dwo_name),
				   die_string(skeleton, DW_AT_comp_dir), contents };
	if (!request.name)
		request.name = die_string(skeleton, DW_AT_GNU_dwo_name);
	if (!request.name)
		return false;
	const char *path = binary_debug_path(units->binary);
	AUTO_FREE char *real_path = realpath(path, NULL);
	AUTO_FREE char *home = path_folder(real_path ? real_path : path);
	if (join(&request, skeleton, home))
		return true;

	AUTO_FREE char *as_built = path_as_built(&request, home);
	AUTO_FREE char *found = binary_locate(units->binary, as_built);
	if (found && join_elsewhere(units, &request, skeleton, found))
		return true;
	*missing = TAKE(as_built);
	return false;
}

void split_units_release(struct split_units *units)
{
	vec_each(&units->handles, handle)
		dwarf_end(*handle);
	vec_release(&units->handles);
	interner_release(&units->folders);
}
