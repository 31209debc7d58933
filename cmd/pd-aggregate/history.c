/* Most hardware does not say what kind a branch was, and most recordings come without the code, so
 * calls and loops are recognised from addresses. Types and symbols, where known, only rule out. */
#include "cmd/pd-aggregate/history.h"

#include <linux/perf_event.h>

/* The longest call instruction of any architecture, with its prefixes. */
#define LONGEST_CALL 9
/* Without a type or a symbol, a longer jump backwards is taken for a call or a return. */
#define LONGEST_BLIND_LOOP 4096
/* Hardware keeps at most 64 branches. Loops beyond this many are left as they are. */
#define MOST_BRANCHES_SEARCHED 1024

/* Branches are numbered as in the sample: 0 is the newest. */
struct entry {
	module_id from_module, to_module;
	uint64_t from, to;
	bool is_back_edge, is_open_call, removed, settled;
	struct branch_stats stats;
};

/* The code from a loop's header to the last of its back edges. */
struct loop {
	module_id module;
	uint64_t header, end;
};

struct history {
	const struct dictionary *dict;
	VEC(struct entry) entries;
	VEC(struct history_step) steps;
};

struct history *history_new(const struct dictionary *dict)
{
	struct history *history = xcalloc(1, sizeof(*history));
	history->dict = dict;
	return history;
}

void history_free(struct history *history)
{
	if (!history)
		return;
	vec_release(&history->entries);
	vec_release(&history->steps);
	free(history);
}

static bool may_be_call(uint8_t type)
{
	return type == PERF_BR_UNKNOWN || type == PERF_BR_CALL || type == PERF_BR_IND_CALL ||
	       type == PERF_BR_COND_CALL;
}

static bool is_back_edge(const struct frame *from, const struct frame *to, uint8_t type)
{
	if (from->module != to->module || to->offset > from->offset ||
	    (from->flags | to->flags) & FRAME_NO_OFFSET || type > PERF_BR_IND)
		return false;
	if (from->symbol.level_count && to->symbol.level_count)
		return from->symbol.start == to->symbol.start;
	return from->offset - to->offset <= LONGEST_BLIND_LOOP || type == PERF_BR_COND;
}

static void list_entries(struct history *history, const struct sample *sample)
{
	const struct frame *frames = history->dict->frames.items;
	vec_reserve(&history->entries, sample->branch_count);
	history->entries.count = sample->branch_count;
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct frame *from = &frames[branch->from], *to = &frames[branch->to];
		history->entries.items[i] = (struct entry){
			.from_module = from->module,
			.to_module = to->module,
			.from = from->offset,
			.to = to->offset,
			.is_back_edge = is_back_edge(from, to, branch->type),
			.stats = branch_stats_of(branch),
		};
	}
}

static bool is_kernel(const struct history *history, frame_id frame)
{
	return history->dict->frames.items[frame].flags & FRAME_KERNEL;
}

/* The first user frame at or above `at`, or the stack's depth. */
static uint32_t skip_kernel(const struct history *history, const struct stack *stack, uint32_t at)
{
	while (at < stack->depth && is_kernel(history, stack->frames[at]))
		at++;
	return at;
}

/* How many frames of the stack are later than every branch: the sample's address, or, if only user
 * branches were recorded, all from there to where the kernel was entered. */
static uint32_t count_later_frames(const struct history *history, const struct sample *sample)
{
	if (!sample->branch_count)
		return sample->stack.depth;
	if (is_kernel(history, sample->branches[0].to))
		return 1;
	uint32_t user = skip_kernel(history, &sample->stack, 0);
	return user < sample->stack.depth ? user + 1 : user;
}

/* Whether the branch is the call instruction that ends at the caller's return address. */
static bool is_call_before(const struct history *history, const struct branch *branch,
			   const struct frame *caller)
{
	const struct frame *from = &history->dict->frames.items[branch->from];
	const struct frame *to = &history->dict->frames.items[branch->to];
	if (from->module != caller->module || from->offset >= caller->offset ||
	    caller->offset - from->offset > LONGEST_CALL || !may_be_call(branch->type))
		return false;
	/* A short jump just before the call stays inside the function. */
	bool inside = to->symbol.level_count && from->symbol.level_count &&
		      to->module == from->module && to->symbol.start == from->symbol.start &&
		      to->offset != to->symbol.start;
	return !inside;
}

/* Marks the calls that made the stack's inner frames, and returns the first frame that is older
 * than all the branches. */
static uint32_t match_open_calls(struct history *history, const struct sample *sample,
				 uint32_t caller_at)
{
	const struct stack *stack = &sample->stack;
	size_t returns = 0; /* to the current caller's address, whose calls are yet to be met */
	for (uint32_t i = 0; i < sample->branch_count && caller_at < stack->depth; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct frame *caller = &history->dict->frames.items[stack->frames[caller_at]];
		struct entry *entry = &history->entries.items[i];
		uint32_t user = skip_kernel(history, stack, caller_at);
		bool at_entry =
			user < stack->depth &&
			!(history->dict->frames.items[stack->frames[user]].flags & FRAME_RETURN);
		if (at_entry && is_kernel(history, branch->to) &&
		    !is_kernel(history, branch->from)) {
			caller_at = user + 1;
			entry->is_open_call = true;
		} else if (entry->to_module == caller->module && entry->to == caller->offset &&
			   (branch->type == PERF_BR_UNKNOWN || branch->type == PERF_BR_RET)) {
			returns++;
		} else if (is_call_before(history, branch, caller)) {
			entry->is_open_call = !returns;
			caller_at += !returns;
			returns -= returns > 0;
		}
		entry->is_back_edge &= !entry->is_open_call;
	}
	return caller_at;
}

static bool closes(const struct entry *entry, const struct loop *loop)
{
	return entry->is_back_edge && entry->to == loop->header && entry->to_module == loop->module;
}

/* Whether the loop was left or entered anew by entry `older`, or in the straight run after it. */
static bool crosses_edge(const struct entry *older, const struct entry *newer,
			 const struct loop *loop)
{
	if (older->to_module != loop->module || newer->from_module != loop->module)
		return false;
	bool enters = older->to < loop->header && newer->from >= loop->header;
	bool leaves = older->to <= loop->end && newer->from > loop->end;
	/* A call in the loop's last instruction never returns to the header, so this is an entry.
	 */
	bool jumps_in = older->to == loop->header && !older->is_back_edge;
	return enters || leaves || jumps_in || older->is_open_call;
}

static bool same_branch(const struct entry *a, const struct entry *b)
{
	return a->from == b->from && a->to == b->to && a->from_module == b->from_module &&
	       a->to_module == b->to_module;
}

/* How many branches next to `a`, going in `direction`, repeat those next to `b`. */
static size_t count_repeats(const struct entry *entries, size_t a, size_t b, int direction,
			    size_t most)
{
	size_t count = 0;
	while (count < most && same_branch(&entries[a + direction * (ptrdiff_t)(count + 1)],
					   &entries[b + direction * (ptrdiff_t)(count + 1)]))
		count++;
	return count;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Collapses the run of a loop whose latest back edge is `newest`. */
static void collapse_run(struct entry *entries, size_t count, size_t newest,
			 const struct loop *loop)
{
	struct branch_stats *stats = &entries[newest].stats;
	stats->turns = stats->loops = 1;
	size_t second = 0, oldest = newest, next_oldest = newest;
	for (size_t i = newest + 1; i < count && !crosses_edge(&entries[i], &entries[i - 1], loop);
	     i++) {
		if (!closes(&entries[i], loop))
			continue;
		entries[i].settled = true;
		branch_stats_add(stats, &entries[i].stats, 1);
		stats->turns++;
		second = second ? second : i;
		next_oldest = oldest;
		oldest = i;
	}
	if (!second)
		return;

	/* The unfinished last turn stays, and the turn before supplies what that has not reached.
	 * The first turn came before any back edge; it goes as far as it repeats the second. */
	size_t begun =
		count_repeats(entries, newest, second, -1, least(newest, second - newest - 1));
	size_t first_turn = count_repeats(entries, oldest, next_oldest, 1,
					  least(count - oldest - 1, oldest - next_oldest - 1));
	for (size_t i = second - begun; i <= oldest + first_turn; i++)
		entries[i].removed = true;
}

static void collapse_loops(struct history *history)
{
	struct entry *entries = history->entries.items;
	size_t count = least(history->entries.count, MOST_BRANCHES_SEARCHED);
	for (size_t i = 0; i < count; i++) {
		if (!entries[i].is_back_edge || entries[i].settled || entries[i].removed)
			continue;
		struct loop loop = { entries[i].to_module, entries[i].to, entries[i].from };
		for (size_t other = 0; other < count; other++)
			if (closes(&entries[other], &loop) && entries[other].from > loop.end)
				loop.end = entries[other].from;
		collapse_run(entries, count, i, &loop);
	}
}

struct trace history_fold(struct history *history, const struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	list_entries(history, sample);
	uint32_t later = count_later_frames(history, sample);
	uint32_t older = match_open_calls(history, sample, later);
	collapse_loops(history);

	vec_reserve(&history->steps, stack->depth + 2 * (size_t)sample->branch_count);
	struct history_step *step = history->steps.items;
	for (uint32_t i = 0; i < later; i++)
		*step++ = (struct history_step){ stack->frames[i], ROLE_STACK, NULL };
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct entry *entry = &history->entries.items[i];
		if (entry->removed && !entry->is_open_call)
			continue;
		enum history_role role = entry->is_open_call ? ROLE_OPEN_CALL : ROLE_SOURCE;
		*step++ = (struct history_step){ sample->branches[i].to, ROLE_TARGET, NULL };
		*step++ = (struct history_step){ sample->branches[i].from, role, &entry->stats };
	}
	for (uint32_t i = older; i < stack->depth; i++)
		*step++ = (struct history_step){ stack->frames[i], ROLE_STACK, NULL };
	return (struct trace){ history->steps.items, step - history->steps.items };
}
