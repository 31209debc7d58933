/* The engine that leaves the walk to elfutils' libdwfl, with a Dwfl for each process. */
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include "cmd/pd-unwind/remote/remote.h"

/* Every snapshot is shown to libdwfl as this one thread. */
#define THREAD 1

static int find_elf(Dwfl_Module *module, void **image, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	(void)module, (void)name, (void)base, (void)path;
	size_t size = 0;
	char *bytes = elf_rawfile(((const struct image *)*image)->elf, &size);
	*elf = elf_memory(bytes, size);
	return -1;
}

static int find_debug_file(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum,
			   char **debug_path)
{
	(void)module, (void)name, (void)base, (void)path, (void)link, (void)checksum;
	const struct image *image = *userdata;
	if (image->has_own_debug_frame || !binary_frame_elf(image->binary))
		return -1;
	*debug_path = xstrdup(binary_debug_path(image->binary));
	return open(*debug_path, O_RDONLY | O_CLOEXEC);
}

static pid_t list_threads(Dwfl *dwfl, void *remote, void **thread)
{
	(void)dwfl;
	const bool first = !*thread;
	*thread = remote;
	return first ? THREAD : 0;
}

/* libdwfl knows nothing of signed return addresses. */
static uint64_t without_signature(const struct snapshot *snapshot, uint64_t word)
{
	const uint64_t address = word & snapshot->address_mask;
	const struct mapping *map =
		address == word ? NULL : addrspace_find(snapshot->space, address);
	return map && map->executable ? address : word;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *remote)
{
	(void)dwfl;
	if (!remote_read_stack(remote, address, value))
		return false;
	*value = without_signature(((const struct remote *)remote)->snapshot, *value);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *argument)
{
	const struct snapshot *snapshot = ((const struct remote *)argument)->snapshot;
	const struct machine *machine = snapshot->machine;
	const struct registers *registers = &snapshot->registers;
	for (int number = 0; number < machine->register_count; number++) {
		if (!registers_know(registers, number))
			continue;
		const Dwarf_Word value = without_signature(snapshot, registers->values[number]);
		dwfl_thread_state_registers(thread, number, 1, &value);
	}
	dwfl_thread_state_register_pc(thread, registers->values[machine->pc]);
	return true;
}

static void report_file_at(struct remote *remote, uint64_t pc)
{
	Dwfl *dwfl = remote->process->state;
	bool is_new;
	const struct placement *placement = remote_place(remote, pc, &is_new);
	if (!is_new)
		return;
	dwfl_report_begin_add(dwfl);
	Dwfl_Module *module = dwfl_report_module(dwfl, binary_path(placement->image->binary),
						 placement->start, placement->end);
	void **userdata;
	if (module && dwfl_module_info(module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL))
		*userdata = placement->image;
	dwfl_report_end(dwfl, NULL, NULL);
}

static int take_frame(Dwfl_Frame *frame, void *argument)
{
	struct remote *remote = argument;
	Dwarf_Addr pc;
	Dwarf_Word sp = 0;
	dwfl_frame_reg(frame, remote->snapshot->machine->sp, &sp);
	if (!dwfl_frame_pc(frame, &pc, NULL) || !remote_add_frame(remote, pc, sp))
		return DWARF_CB_ABORT;
	report_file_at(remote, pc);
	return DWARF_CB_OK;
}

/* libdwfl learns the architecture from an ELF header. */
static Dwfl *attach(struct remote *remote)
{
	static const Dwfl_Callbacks file_callbacks = {
		.find_elf = find_elf,
		.find_debuginfo = find_debug_file,
	};
	static const Dwfl_Thread_Callbacks thread_callbacks = {
		.next_thread = list_threads,
		.memory_read = read_memory,
		.set_initial_registers = set_registers,
	};
	const struct snapshot *snapshot = remote->snapshot;
	const struct image *image = NULL;
	for (const struct mapping *map = addrspace_next(snapshot->space, 0);
	     map && !(image && image->elf); map = addrspace_next(snapshot->space, map->end))
		image = map->executable
				? images_find(remote->setup.images, map->module, snapshot->machine)
				: NULL;

	Dwfl *dwfl = image && image->elf ? dwfl_begin(&file_callbacks) : NULL;
	if (dwfl && dwfl_attach_state(dwfl, image->elf, THREAD, &thread_callbacks, remote))
		return dwfl;
	dwfl_end(dwfl);
	return NULL;
}

static void libdw_walk(struct engine *base, const struct snapshot *snapshot, size_t depth_limit,
		       struct walk *walk)
{
	struct remote *remote = (struct remote *)base;
	remote_begin(remote, snapshot, depth_limit, walk);
	if (!remote->process->state)
		remote->process->state = attach(remote);
	if (remote->process->state)
		dwfl_getthread_frames(remote->process->state, THREAD, take_frame, remote);
	remote_end(remote);
}

/* libdwfl does not read the exception index, which is all that most 32-bit ARM code has. */
static bool libdw_handles(enum arch arch)
{
	return arch == ARCH_X86_64 || arch == ARCH_I386 || arch == ARCH_AARCH64;
}

static void release_dwfl(void *dwfl)
{
	dwfl_end(dwfl);
}

static struct engine *libdw_create(const struct engine_setup *setup)
{
	struct remote *remote = xmalloc(sizeof(*remote));
	remote_init(remote, &engine_libdw, setup, release_dwfl);
	return &remote->base;
}

static void libdw_destroy(struct engine *base)
{
	remote_release((struct remote *)base);
	free(base);
}

const struct engine_type engine_libdw = {
	.name = "libdw",
	.handles = libdw_handles,
	.create = libdw_create,
	.destroy = libdw_destroy,
	.walk = libdw_walk,
};
