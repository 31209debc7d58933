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

#define SEVERAL_PLACES UINT32_MAX

/* What the folding needs to know of a jump. */
struct edge {
	uint64_t from, to;
	module_id from_module, to_module;
	uint32_t from_place, to_place; /* equal for equal modules and offsets */
	bool may_call, may_return, enters_kernel, in_kernel;
	struct traced_branch traced; /* as it starts out, but for its cycles */
};

/* The code from a loop's header to the last of its back edges. */
struct loop {
	module_id module;
	uint32_t header_place;
	uint64_t header, end;
};

/* Branches are numbered as in the sample: 0 is the newest. */
struct history {
	const struct dictionary *dict;
	VEC(struct edge) edges; /* by jump */
	struct pairmap places;
	VEC(uint32_t) back_edge_source; /* by the place of a header: a place, or SEVERAL_PLACES */
	VEC(struct traced_branch) branches;
	VEC(uint32_t) back_edges;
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
	vec_release(&history->edges);
	pairmap_release(&history->places);
	vec_release(&history->back_edge_source);
	vec_release(&history->branches);
	vec_release(&history->back_edges);
	free(history);
}

static bool may_be_call(const struct frame *from, const struct frame *to, uint8_t type)
{
	if (type != PERF_BR_UNKNOWN && type != PERF_BR_CALL && type != PERF_BR_IND_CALL &&
	    type != PERF_BR_COND_CALL)
		return false;
	/* A short jump just before a call stays inside the function. */
	bool inside = to->symbol.level_count && from->symbol.level_count &&
		      to->module == from->module && to->symbol.start == from->symbol.start &&
		      to->offset != to->symbol.start;
	return !inside;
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

static uint32_t place_of(struct history *history, const struct frame *frame)
{
	uint32_t place = pairmap_get(&history->places, frame->offset, frame->module);
	if (!place) {
		place = history->places.count + 1;
		pairmap_put(&history->places, frame->offset, frame->module, place);
	}
	return place;
}

static void describe_new_jumps(struct history *history)
{
	const struct dictionary *dict = history->dict;
	while (history->edges.count < dict->jumps.count) {
		const struct jump *jump = &dict->jumps.items[history->edges.count];
		const struct frame *from = &dict->frames.items[jump->from];
		const struct frame *to = &dict->frames.items[jump->to];
		struct edge edge = {
			.from = from->offset,
			.to = to->offset,
			.from_module = from->module,
			.to_module = to->module,
			.may_call = may_be_call(from, to, jump->type),
			.may_return = jump->type == PERF_BR_UNKNOWN || jump->type == PERF_BR_RET,
			.enters_kernel = to->flags & ~from->flags & FRAME_KERNEL,
			.in_kernel = to->flags & FRAME_KERNEL,
			.traced = { .packed = packed_stats_of(0, jump->flags),
				    .jump = history->edges.count,
				    .is_back_edge = is_back_edge(from, to, jump->type) },
		};
		edge.from_place = place_of(history, from);
		edge.to_place = place_of(history, to);
		vec_push(&history->edges, edge);
		if (edge.traced.is_back_edge) {
			uint32_t *source = vec_at(&history->back_edge_source, edge.to_place);
			*source = !*source || *source == edge.from_place ? edge.from_place
									 : SEVERAL_PLACES;
		}
	}
}

static const struct edge *edge_at(const struct history *history, size_t branch)
{
	return &history->edges.items[history->branches.items[branch].jump];
}

static void list_branches(struct history *history, const struct sample *sample)
{
	const size_t count = history->branches.count = sample->branch_count;
	vec_reserve(&history->branches, count);
	/* Local copies stay in registers. */
	const struct edge *edges = history->edges.items;
	const struct branch *branches = sample->branches;
	struct traced_branch *traced = history->branches.items;
	for (size_t i = 0; i < count; i++) {
		/* In place: copying a new one would wait for its narrow stores. */
		const struct branch branch = branches[i];
		traced[i] = edges[branch.jump].traced;
		traced[i].packed.cycles = branch.cycles;
		traced[i].packed.timed = branch.cycles != 0;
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
	if (edge_at(history, 0)->in_kernel)
		return 1;
	uint32_t user = skip_kernel(history, &sample->stack, 0);
	return user < sample->stack.depth ? user + 1 : user;
}

/* Whether the jump is the call instruction that ends at the caller's return address. */
static bool is_call_before(const struct edge *edge, const struct frame *caller)
{
	return caller->offset - edge->from - 1 < LONGEST_CALL &&
	       edge->from_module == caller->module && edge->may_call;
}

/* Marks the calls that made the stack's inner frames, and returns the first frame that is older
 * than all the branches. */
static uint32_t match_open_calls(struct history *history, const struct stack *stack,
				 uint32_t caller_at)
{
	const struct frame *frames = history->dict->frames.items;
	size_t returns = 0; /* to the current caller's address, whose calls are yet to be met */
	for (size_t i = 0; i < history->branches.count && caller_at < stack->depth; i++) {
		const struct edge *edge = edge_at(history, i);
		const struct frame *caller = &frames[stack->frames[caller_at]];
		uint32_t user = caller_at;
		if (edge->enters_kernel &&
		    (user = skip_kernel(history, stack, caller_at)) < stack->depth &&
		    !(frames[stack->frames[user]].flags & FRAME_RETURN)) {
			caller_at = user + 1;
		} else if (edge->to == caller->offset && edge->to_module == caller->module &&
			   edge->may_return) {
			returns++;
			continue;
		} else if (!is_call_before(edge, caller)) {
			continue;
		} else if (returns) {
			returns--;
			continue;
		} else {
			caller_at++;
		}
		history->branches.items[i].is_open_call = true;
		history->branches.items[i].is_back_edge = false;
	}
	return caller_at;
}

/* Whether the loop was left or entered anew by branch `older`, or in the straight run after it.
 * The tests are joined with & and |, since their outcomes are as good as random. */
static bool crosses_edge(const struct traced_branch *branch, const struct edge *older,
			 const struct edge *newer, const struct loop *loop)
{
	bool in_module = (older->to_module == loop->module) & (newer->from_module == loop->module);
	bool enters = (older->to < loop->header) & (newer->from >= loop->header);
	bool leaves = (older->to <= loop->end) & (newer->from > loop->end);
	bool jumps_in = (older->to == loop->header) & !branch->is_back_edge;
	return in_module & (enters | leaves | jumps_in | branch->is_open_call);
}

static bool same_ends(const struct edge *a, const struct edge *b)
{
	return a->from_place == b->from_place && a->to_place == b->to_place;
}

/* How many branches next to `a`, going in `direction`, repeat those next to `b`. */
static size_t count_repeats(const struct history *history, size_t a, size_t b, int direction,
			    size_t most)
{
	size_t count = 0;
	while (count < most && same_ends(edge_at(history, a + direction * (ptrdiff_t)(count + 1)),
					 edge_at(history, b + direction * (ptrdiff_t)(count + 1))))
		count++;
	return count;
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static struct loop loop_closed_by(const struct history *history, const struct edge *back_edge)
{
	struct loop loop = { back_edge->to_module, back_edge->to_place, back_edge->to,
			     back_edge->from };
	if (history->back_edge_source.items[loop.header_place] != SEVERAL_PLACES)
		return loop;
	vec_each(&history->back_edges, branch) {
		const struct edge *other = edge_at(history, *branch);
		const uint64_t from = other->from * (other->to_place == loop.header_place);
		loop.end = from > loop.end ? from : loop.end;
	}
	return loop;
}

/* Collapses the run of a loop whose latest back edge is `newest`. */
static void collapse_run(struct history *history, size_t count, size_t newest)
{
	struct traced_branch *branches = history->branches.items;
	const struct edge *edges = history->edges.items, *newer = edge_at(history, newest);
	const struct loop loop = loop_closed_by(history, newer);
	union packed_stats packed = branches[newest].packed;
	size_t second = 0, oldest = newest, next_oldest = newest, turns = 1;
	for (size_t i = newest + 1; i < count; i++) {
		const struct edge *edge = &edges[branches[i].jump];
		if (crosses_edge(&branches[i], edge, newer, &loop))
			break;
		newer = edge;
		if (!(branches[i].is_back_edge & (edge->to_place == loop.header_place)))
			continue;
		branches[i].settled = true;
		packed_stats_add(&packed, branches[i].packed);
		turns++;
		second = second ? second : i;
		next_oldest = oldest;
		oldest = i;
	}
	branches[newest].packed = packed;
	branches[newest].packed.turns = turns;
	branches[newest].packed.loops = 1;
	if (!second)
		return;

	/* The unfinished last turn stays, and the turn before supplies what that has not reached.
	 * The first turn came before any back edge; it goes as far as it repeats the second. */
	size_t begun =
		count_repeats(history, newest, second, -1, least(newest, second - newest - 1));
	size_t first_turn = count_repeats(history, oldest, next_oldest, 1,
					  least(count - oldest - 1, oldest - next_oldest - 1));
	for (size_t i = second - begun; i <= oldest + first_turn; i++)
		branches[i].removed = true;
}

static void collapse_loops(struct history *history)
{
	const struct traced_branch *branches = history->branches.items;
	size_t count = least(history->branches.count, MOST_BRANCHES_SEARCHED), edge_count = 0;
	vec_reserve(&history->back_edges, count);
	uint32_t *back_edges = history->back_edges.items;
	for (size_t i = 0; i < count; i++) {
		back_edges[edge_count] = i;
		edge_count += branches[i].is_back_edge;
	}
	history->back_edges.count = edge_count;
	for (size_t i = 0; i < edge_count; i++)
		if (!(branches[back_edges[i]].settled | branches[back_edges[i]].removed))
			collapse_run(history, count, back_edges[i]);
}

struct trace history_fold(struct history *history, const struct sample *sample)
{
	describe_new_jumps(history);
	list_branches(history, sample);
	uint32_t later = count_later_frames(history, sample);
	uint32_t older = match_open_calls(history, &sample->stack, later);
	collapse_loops(history);

	struct traced_branch *branches = history->branches.items, *kept = branches;
	for (size_t i = 0, count = history->branches.count; i < count; i++) {
		bool stays = !branches[i].removed | branches[i].is_open_call;
		*kept = branches[i];
		kept += stays;
	}
	return (struct trace){ later, older, branches, kept - branches };
}
