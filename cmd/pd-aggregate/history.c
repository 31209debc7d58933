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
	struct branch_tally tally;
};

/* The code from a loop's header to the last of its back edges. */
struct loop {
	module_id module;
	uint64_t header, end;
};

struct history {
	const struct dictionary *dict;
	VEC(struct entry) entries;
	VEC(uint32_t) back_edges;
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
	vec_release(&history->back_edges);
	vec_release(&history->steps);
	free(history);
}

static bool may_be_call(uint8_t type)
{
	return type == PERF_BR_UNKNOWN || type == PERF_BR_CALL || type == PERF_BR_IND_CALL ||
	       type == PERF_BR_COND_CALL;
}

/* The tests in this file are joined with & and |, since their outcomes are as good as random. */
static bool is_back_edge(const struct frame *from, const struct frame *to, uint8_t type)
{
	bool backwards = (from->module == to->module) & (to->offset <= from->offset) &
			 !((from->flags | to->flags) & FRAME_NO_OFFSET) & (type <= PERF_BR_IND);
	if (from->symbol.level_count && to->symbol.level_count)
		return backwards & (from->symbol.start == to->symbol.start);
	return backwards &
	       (from->offset - to->offset <= LONGEST_BLIND_LOOP || type == PERF_BR_COND);
}

static void list_entries(struct history *history, const struct sample *sample)
{
	const struct frame *frames = history->dict->frames.items;
	vec_reserve(&history->entries, sample->branch_count);
	history->entries.count = sample->branch_count;
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct branch *branch = &sample->branches[i];
		const struct frame *from = &frames[branch->from], *to = &frames[branch->to];
		/* In place: copying a whole entry would wait for its narrow stores. */
		struct entry *entry = &history->entries.items[i];
		entry->from_module = from->module;
		entry->to_module = to->module;
		entry->from = from->offset;
		entry->to = to->offset;
		entry->is_back_edge = is_back_edge(from, to, branch->type);
		entry->is_open_call = entry->removed = entry->settled = false;
		entry->tally = (struct branch_tally){ 0 };
		branch_tally_add(&entry->tally, branch);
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
	if (caller->offset - from->offset - 1 >= LONGEST_CALL || from->module != caller->module ||
	    !may_be_call(branch->type))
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
		uint32_t user = caller_at;
		bool enters_kernel =
			is_kernel(history, branch->to) && !is_kernel(history, branch->from);
		if (enters_kernel &&
		    (user = skip_kernel(history, stack, caller_at)) < stack->depth &&
		    !(history->dict->frames.items[stack->frames[user]].flags & FRAME_RETURN)) {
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
	return entry->is_back_edge & (entry->to == loop->header) &
	       (entry->to_module == loop->module);
}

/* Whether the loop was left or entered anew by entry `older`, or in the straight run after it. */
static bool crosses_edge(const struct entry *older, const struct entry *newer,
			 const struct loop *loop)
{
	bool in_module = (older->to_module == loop->module) & (newer->from_module == loop->module);
	bool enters = (older->to < loop->header) & (newer->from >= loop->header);
	bool leaves = (older->to <= loop->end) & (newer->from > loop->end);
	bool jumps_in = (older->to == loop->header) & !older->is_back_edge;
	return in_module & (enters | leaves | jumps_in | older->is_open_call);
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
static void collapse_run(struct entry *entries, const struct branch *branches, size_t count,
			 size_t newest, const struct loop *loop)
{
	struct branch_tally *tally = &entries[newest].tally;
	tally->turns = 1;
	size_t second = 0, oldest = newest, next_oldest = newest;
	for (size_t i = newest + 1; i < count && !crosses_edge(&entries[i], &entries[i - 1], loop);
	     i++) {
		if (!closes(&entries[i], loop))
			continue;
		entries[i].settled = true;
		branch_tally_add(tally, &branches[i]);
		tally->turns++;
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

static void collapse_loops(struct history *history, const struct branch *branches)
{
	struct entry *entries = history->entries.items;
	size_t count = least(history->entries.count, MOST_BRANCHES_SEARCHED), edge_count = 0;
	vec_reserve(&history->back_edges, count);
	uint32_t *edges = history->back_edges.items;
	for (size_t i = 0; i < count; i++) {
		edges[edge_count] = i;
		edge_count += entries[i].is_back_edge;
	}

	for (size_t i = 0; i < edge_count; i++) {
		const struct entry *edge = &entries[edges[i]];
		if (edge->settled | edge->removed)
			continue;
		struct loop loop = { edge->to_module, edge->to, edge->from };
		for (size_t j = 0; j < edge_count; j++) {
			uint64_t from = entries[edges[j]].from * closes(&entries[edges[j]], &loop);
			loop.end = from > loop.end ? from : loop.end;
		}
		collapse_run(entries, branches, count, edges[i], &loop);
	}
}

struct trace history_fold(struct history *history, const struct sample *sample)
{
	const struct stack *stack = &sample->stack;
	list_entries(history, sample);
	uint32_t later = count_later_frames(history, sample);
	uint32_t older = match_open_calls(history, sample, later);
	collapse_loops(history, sample->branches);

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
		*step++ = (struct history_step){ sample->branches[i].from, role, &entry->tally };
	}
	for (uint32_t i = older; i < stack->depth; i++)
		*step++ = (struct history_step){ stack->frames[i], ROLE_STACK, NULL };
	return (struct trace){ history->steps.items, step - history->steps.items };
}
