#include "cmd/pd-unwind/stitch.h"

/* About 50 MB. Past this, frames not seen before are taken to be in dispute. */
#define MOST_NODES ((size_t)1 << 19)

/* What lies above a node, if it is not another node. */
#define ABOVE_UNSEEN UINT32_MAX
#define ABOVE_DISPUTED (UINT32_MAX - 1)
#define ABOVE_NOTHING (UINT32_MAX - 2)

/* A frame at a stack address. Frame numbers would not last. */
struct node {
	uint64_t sp, offset;
	uint32_t pid, tid;
	module_id module;
	uint32_t flags;
};

struct cut_stack {
	uint64_t number;
	uint32_t outermost;
};

struct stitcher {
	struct dictionary *dict;
	size_t max_stack;
	struct interner nodes;
	VEC(uint32_t) above; /* by node */
	VEC(struct cut_stack) cuts;
	size_t next_cut;
	VEC(frame_id) frames;
};

struct stitcher *stitcher_new(struct dictionary *dict, size_t max_stack)
{
	struct stitcher *stitcher = xcalloc(1, sizeof(*stitcher));
	stitcher->dict = dict;
	stitcher->max_stack = max_stack;
	return stitcher;
}

void stitcher_free(struct stitcher *stitcher)
{
	if (!stitcher)
		return;
	interner_release(&stitcher->nodes);
	vec_release(&stitcher->above);
	vec_release(&stitcher->cuts);
	vec_release(&stitcher->frames);
	free(stitcher);
}

static bool is_node(uint32_t number)
{
	return number < ABOVE_NOTHING;
}

static uint32_t node_for(struct stitcher *stitcher, const struct sample *sample,
			 const struct unwound_frame *unwound)
{
	const struct frame *frame = &stitcher->dict->frames.items[unwound->frame];
	const struct node node = {
		.sp = unwound->sp,
		.offset = frame->offset,
		.pid = sample->pid,
		.tid = sample->tid,
		.module = frame->module,
		.flags = frame->flags & FRAME_RETURN,
	};
	if (stitcher->above.count == MOST_NODES) {
		const uint32_t known = interner_find(&stitcher->nodes, &node, sizeof(node));
		return known == INTERNER_ABSENT ? ABOVE_DISPUTED : known;
	}
	dictionary_keep_module(stitcher->dict, node.module);
	const uint32_t number = interner_add(&stitcher->nodes, &node, sizeof(node));
	if (number == stitcher->above.count)
		vec_push(&stitcher->above, ABOVE_UNSEEN);
	return number;
}

static void link_nodes(struct stitcher *stitcher, uint32_t node, uint32_t above)
{
	if (!is_node(node))
		return;
	uint32_t *known = &stitcher->above.items[node];
	*known = *known == ABOVE_UNSEEN || *known == above ? above : ABOVE_DISPUTED;
}

void stitcher_learn(struct stitcher *stitcher, uint64_t number, const struct sample *sample,
		    const struct walk *walk)
{
	/* A leaf is of use only to a stack that is nothing else, and no other can see past that. */
	uint32_t node = ABOVE_UNSEEN;
	for (size_t i = 1; i < walk->frames.count; i++) {
		const uint32_t above = node_for(stitcher, sample, &walk->frames.items[i]);
		link_nodes(stitcher, node, above);
		node = above;
	}
	if (walk->stop == STOP_COMPLETE)
		link_nodes(stitcher, node, ABOVE_NOTHING);
	else if (walk->stop == STOP_TRUNCATED && walk->stack_needed && is_node(node))
		vec_push(&stitcher->cuts,
			 (struct cut_stack){ .number = number, .outermost = node });
}

static bool reaches_root(const struct stitcher *stitcher, uint32_t node, size_t most_frames)
{
	/* The second bound is for links that form a ring. */
	for (size_t added = 0; added <= most_frames && added <= stitcher->above.count; added++) {
		node = stitcher->above.items[node];
		if (!is_node(node))
			return node == ABOVE_NOTHING;
	}
	return false;
}

bool stitcher_complete(struct stitcher *stitcher, uint64_t number, struct sample *sample)
{
	if (stitcher->next_cut == stitcher->cuts.count ||
	    stitcher->cuts.items[stitcher->next_cut].number != number)
		return false;
	const uint32_t outermost = stitcher->cuts.items[stitcher->next_cut++].outermost;
	if (!reaches_root(stitcher, outermost, stitcher->max_stack - sample->stack.depth))
		return false;

	vec_reserve(&stitcher->frames, sample->stack.depth);
	memcpy(stitcher->frames.items, sample->stack.frames,
	       sample->stack.depth * sizeof(frame_id));
	stitcher->frames.count = sample->stack.depth;
	for (uint32_t at = stitcher->above.items[outermost]; is_node(at);
	     at = stitcher->above.items[at]) {
		const struct node *node = stitcher->nodes.keys.items[at].bytes;
		vec_push(&stitcher->frames, dictionary_add_address(stitcher->dict, node->module,
								   node->offset, node->flags));
	}
	sample->stack = (struct stack){ stitcher->frames.items, stitcher->frames.count, 0 };
	sample->stop = STOP_STITCHED;
	sample->stack_needed = 0;
	sample->has &= ~SAMPLE_HAS_USER_STATE;
	return true;
}
