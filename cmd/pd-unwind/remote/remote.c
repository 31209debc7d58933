#include "cmd/pd-unwind/remote/remote.h"

void remote_init(struct remote *remote, const struct engine_type *type,
		 const struct engine_setup *setup, void (*release_state)(void *state))
{
	*remote = (struct remote){ .base.type = type,
				   .setup = *setup,
				   .release_state = release_state };
	struct engine_setup cached = *setup;
	cached.caching = CACHE_GLOBAL;
	sites_init(&remote->sites, &cached);
}

static void flush(struct remote *remote, struct process *process)
{
	if (process->state)
		remote->release_state(TAKE(process->state));
	vec_release(&process->placements);
}

void remote_release(struct remote *remote)
{
	for (size_t i = 0; i < REMOTE_PROCESSES; i++)
		flush(remote, &remote->processes[i]);
	sites_release(&remote->sites);
}

/* The stream does not say when a process exits, so the one idle for longest makes room. */
static struct process *find_process(struct remote *remote, uint32_t pid)
{
	struct process *oldest = remote->processes;
	for (size_t i = 0; i < REMOTE_PROCESSES; i++) {
		struct process *process = &remote->processes[i];
		if (process->version && process->pid == pid)
			return process;
		if (process->last_used < oldest->last_used)
			oldest = process;
	}
	oldest->pid = pid;
	oldest->version = 0;
	return oldest;
}

void remote_begin(struct remote *remote, const struct snapshot *snapshot, size_t depth_limit,
		  struct walk *walk)
{
	struct process *process = find_process(remote, snapshot->pid);
	const uint64_t version = addrspace_version(snapshot->space);
	if (process->version != version)
		flush(remote, process);
	process->version = version;
	process->last_used = ++remote->clock;

	sites_tidy(&remote->sites);
	remote->process = process;
	remote->snapshot = snapshot;
	remote->walk = walk;
	remote->depth_limit = depth_limit;
	remote->next_is_interrupted = true;
}

static bool stop(struct remote *remote, enum stop_reason reason)
{
	remote->walk->stop = reason;
	remote->walk->stack_needed = 0;
	return false;
}

bool remote_add_frame(struct remote *remote, uint64_t pc, uint64_t sp)
{
	const struct snapshot *snapshot = remote->snapshot;
	const struct machine *machine = snapshot->machine;
	const bool interrupted = remote->next_is_interrupted;
	struct walk *walk = remote->walk;

	const struct mapping nothing = { 0 };
	const struct mapping *map = addrspace_find(snapshot->space, pc & snapshot->address_mask);
	if (!interrupted && !(map && map->executable))
		return false;
	if (walk->frames.count == remote->depth_limit)
		return stop(remote, STOP_TRUNCATED);
	if (walk->frames.count == snapshot_most_frames(snapshot))
		return stop(remote, STOP_BAD_FRAME);

	struct code_point point = return_point(snapshot, map ? map : &nothing, pc);
	if (interrupted)
		point.arrival = ARRIVAL_INTERRUPTED;
	const struct image *image = images_find(remote->setup.images, point.module, machine);
	struct rule unused;
	const bool trampoline =
		image && machine->signal_return(&image->code, point.offset, &unused);
	const frame_id frame =
		dictionary_add_address(remote->setup.dict, point.module, point.offset,
				       interrupted || trampoline ? 0 : FRAME_RETURN);
	vec_push(&walk->frames, (struct unwound_frame){ .pc = pc, .sp = sp, .frame = frame });
	if (walk->frames.count == 1)
		remote->first_point = point;
	remote->last_point = point;
	remote->next_is_interrupted = trampoline;
	walk->stack_needed = 0;

	/* Both libraries would follow any frame pointer from here, and skip callers unawares. */
	if (images_stop_reason(remote->setup.images, point.module, machine) == STOP_NO_BINARY)
		return stop(remote, STOP_NO_BINARY);
	return true;
}

/* A table still points at the slots that an epilogue has popped. They lie just below the stack
 * copy, but what they held is in the registers. */
static bool read_popped_slot(struct remote *remote, uint64_t address, uint64_t *value)
{
	const struct snapshot *snapshot = remote->snapshot;
	const struct registers *registers = &snapshot->registers;
	if (snapshot->stack_address - address > REGISTER_COUNT * sizeof(uint64_t) ||
	    !remote->walk->frames.count)
		return false;
	const struct site *site = sites_find(&remote->sites, &remote->first_point);
	const struct rule *rule = sites_strategy(&remote->sites, site->strategy)->certain;
	if (!rule || rule->cfa.kind != RECIPE_REGISTER ||
	    !registers_know(registers, rule->cfa.base))
		return false;
	const uint64_t cfa = registers->values[rule->cfa.base] + rule->cfa.offset;
	for (size_t i = 0; i < rule->count; i++) {
		const struct recipe *recipe = &rule->recipes[i];
		if (recipe->kind == RECIPE_SAVED && cfa + recipe->offset == address &&
		    registers_know(registers, recipe->target)) {
			*value = registers->values[recipe->target];
			return true;
		}
	}
	return false;
}

bool remote_read_stack(struct remote *remote, uint64_t address, uint64_t *value)
{
	if (snapshot_read(remote->snapshot, address, value) ||
	    read_popped_slot(remote, address, value))
		return true;
	const uint32_t needed = snapshot_size_to_hold(remote->snapshot, address);
	if (needed > remote->walk->stack_needed)
		remote->walk->stack_needed = needed;
	return false;
}

/* Neither library tells the outermost frame from one that it cannot unwind. */
void remote_end(struct remote *remote)
{
	const struct snapshot *snapshot = remote->snapshot;
	struct walk *walk = remote->walk;
	if (!walk->frames.count)
		remote_add_frame(remote, snapshot->registers.values[snapshot->machine->pc],
				 snapshot->stack_address);
	if (walk->stop != STOP_NONE)
		return;
	const struct site *site = sites_find(&remote->sites, &remote->last_point);
	const struct strategy *strategy = sites_strategy(&remote->sites, site->strategy);
	if (site->shortcut == SHORTCUT_OUTERMOST ||
	    (strategy->may_be_outermost && !strategy->likely))
		stop(remote, STOP_COMPLETE);
	else if (strategy->certain && walk->stack_needed)
		walk->stop = STOP_TRUNCATED;
	else
		stop(remote, strategy->fallback_stop);
}

static void measure(struct placement *placement)
{
	bool first = true;
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(placement->image->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		if (first) /* libdwfl derives the bias from just this value */
			placement->start = placement->bias + (header.p_vaddr & -header.p_align);
		placement->end = placement->bias + header.p_vaddr + header.p_memsz;
		first = false;
	}
}

const struct placement *remote_place(struct remote *remote, uint64_t pc, bool *is_new)
{
	struct process *process = remote->process;
	*is_new = false;
	vec_each(&process->placements, known)
		if (pc >= known->start && pc < known->end)
			return known;

	const struct mapping *map = addrspace_find(remote->snapshot->space, pc);
	struct image *image =
		map ? images_find(remote->setup.images, map->module, remote->snapshot->machine)
		    : NULL;
	uint64_t address;
	if (!image || !image->elf ||
	    !binary_address(image->binary, pc - map->start + map->offset, &address))
		return NULL;
	struct placement placement = { .image = image, .bias = pc - address };
	measure(&placement);
	if (pc < placement.start || pc >= placement.end)
		return NULL;
	vec_push(&process->placements, placement);
	*is_new = true;
	return &process->placements.items[process->placements.count - 1];
}
