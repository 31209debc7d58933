/* The engine that leaves the walk to libunwind, with an address space for each process.
 * The library is built for one architecture. On those below, its register numbers are DWARF's. */
#include <dwarf.h>
#include <libunwind.h>

#include "cmd/pd-unwind/remote/remote.h"

#if defined(UNW_TARGET_X86_64)
#define TARGET ARCH_X86_64
#elif defined(UNW_TARGET_AARCH64)
#define TARGET ARCH_AARCH64
#else
#define TARGET ARCH_COUNT
#endif

/* Exported for remote unwinders, but declared in no installed header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
			unw_proc_info_t *info, int need_unwind_info, void *argument);

#define TABLE_ENTRY_SIZE 8

struct libunwind_engine {
	struct remote remote;
	/* The file bytes read last, since libunwind parses its tables a word at a time. */
	uint64_t window_address;
	struct code window;
};

/* Describes the sorted table in .eh_frame_hdr, if it has the one form that linkers write. */
static bool describe_table(const struct placement *placement, unw_dyn_info_t *table)
{
	GElf_Phdr segment;
	if (!image_segment(placement->image, PT_GNU_EH_FRAME, &segment))
		return false;
	const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				  DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct cursor in = elf_bytes_at(placement->image->elf, segment.p_vaddr);
	const size_t size = in.left;
	const uint8_t *encodings = cursor_take(&in, sizeof(usual));
	cursor_u32(&in); /* where .eh_frame is */
	const uint64_t count = cursor_u32(&in);
	if (in.overran || memcmp(encodings, usual, sizeof(usual)) != 0)
		return false;

	const uint64_t header = placement->bias + segment.p_vaddr;
	*table = (unw_dyn_info_t){
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.start_ip = placement->start,
		.end_ip = placement->end,
		.u.rti = { .segbase = header,
			   .table_data = header + (size - in.left),
			   .table_len = count * TABLE_ENTRY_SIZE / sizeof(unw_word_t) },
	};
	return true;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
			  int need_unwind_info, void *argument)
{
	struct remote *remote = argument;
	remote->base.cache_misses++;
	bool is_new;
	const struct placement *placement = remote_place(remote, pc, &is_new);
	unw_dyn_info_t table;
	if (!placement || !describe_table(placement, &table))
		return -UNW_ENOINFO;
	return search_unwind_table(space, pc, &table, info, need_unwind_info, argument);
}

static bool read_file(struct libunwind_engine *engine, uint64_t address, unw_word_t *value)
{
	struct cursor in = code_at(&engine->window, address - engine->window_address);
	if (!in.left) {
		vec_each(&engine->remote.process->placements, placement)
			if (address >= placement->start && address < placement->end)
				in = elf_bytes_at(placement->image->elf, address - placement->bias);
		engine->window = (struct code){ .bytes = in.at, .size = in.left };
		engine->window_address = address;
	}
	*value = 0;
	if (in.left)
		memcpy(value, in.at, in.left < sizeof(*value) ? in.left : sizeof(*value));
	return in.left;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
			 void *argument)
{
	(void)space;
	struct libunwind_engine *engine = argument;
	uint64_t word;
	if (write)
		return -UNW_EINVAL;
	if (!snapshot_read(engine->remote.snapshot, address, &word) &&
	    read_file(engine, address, value))
		return 0;
	if (!remote_read_stack(&engine->remote, address, &word))
		return -UNW_EINVAL;
	*value = word;
	return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
			   int write, void *argument)
{
	(void)space;
	const struct registers *registers = &((struct remote *)argument)->snapshot->registers;
	if (write || !registers_know(registers, number))
		return -UNW_EBADREG;
	*value = registers->values[number];
	return 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *argument)
{
	(void)space, (void)info, (void)argument;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind fixes the type. */
static int find_dynamic_list(unw_addr_space_t space, unw_word_t *address, void *argument)
{
	(void)space, (void)address, (void)argument;
	return -UNW_ENOINFO;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind fixes the type. */
static int access_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
			void *argument)
{
	(void)space, (void)number, (void)value, (void)write, (void)argument;
	return -UNW_EBADREG;
}

static unw_addr_space_t create_space(enum caching caching)
{
	static const unw_caching_policy_t policies[] = {
		[CACHE_NONE] = UNW_CACHE_NONE,
		[CACHE_GLOBAL] = UNW_CACHE_GLOBAL,
		[CACHE_PER_THREAD] = UNW_CACHE_PER_THREAD,
	};
	unw_accessors_t accessors = {
		.find_proc_info = find_procedure,
		.put_unwind_info = release_procedure,
		.get_dyn_info_list_addr = find_dynamic_list,
		.access_mem = access_memory,
		.access_reg = access_register,
		.access_fpreg = access_float,
	};
	unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
	if (space)
		unw_set_caching_policy(space, policies[caching]);
	return space;
}

static void take_frames(struct remote *remote, unw_cursor_t *cursor)
{
	for (;;) {
		unw_word_t pc, sp;
		if (unw_get_reg(cursor, UNW_REG_IP, &pc) < 0 ||
		    unw_get_reg(cursor, UNW_REG_SP, &sp) < 0 || !remote_add_frame(remote, pc, sp))
			return;
		const uint64_t misses = remote->base.cache_misses;
		const int outcome = unw_step(cursor);
		remote->base.cache_hits += misses == remote->base.cache_misses;
		if (outcome <= 0)
			return;
	}
}

static void libunwind_walk(struct engine *base, const struct snapshot *snapshot, size_t depth_limit,
			   struct walk *walk)
{
	struct libunwind_engine *engine = (struct libunwind_engine *)base;
	struct remote *remote = &engine->remote;
	remote_begin(remote, snapshot, depth_limit, walk);
	engine->window.size = 0;
	if (!remote->process->state)
		remote->process->state = create_space(remote->setup.caching);
	unw_cursor_t cursor;
	if (remote->process->state && unw_init_remote(&cursor, remote->process->state, engine) == 0)
		take_frames(remote, &cursor);
	remote_end(remote);
}

static bool libunwind_handles(enum arch arch)
{
	return arch == TARGET;
}

static void release_space(void *space)
{
	unw_destroy_addr_space(space);
}

static struct engine *libunwind_create(const struct engine_setup *setup)
{
	struct libunwind_engine *engine = xcalloc(1, sizeof(*engine));
	remote_init(&engine->remote, &engine_libunwind, setup, release_space);
	return &engine->remote.base;
}

static void libunwind_destroy(struct engine *base)
{
	remote_release((struct remote *)base);
	free(base);
}

const struct engine_type engine_libunwind = {
	.name = "libunwind",
	.handles = libunwind_handles,
	.create = libunwind_create,
	.destroy = libunwind_destroy,
	.walk = libunwind_walk,
};
