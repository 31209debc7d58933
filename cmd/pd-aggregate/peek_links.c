#include "cmd/pd-aggregate/peek_links.h"

enum verdict {
	UNTRIED,
	MATCHES,
	DIFFERS
};

void peek_links_release(struct peek_links *links)
{
	stacks_release(&links->sets);
	stacks_release(&links->stacks);
	stack_memo_release(&links->set_of_stack);
	interner_release(&links->all);
	vec_release(&links->last_stack);
	vec_release(&links->verdicts);
}

static bool matches(struct peek_links *links, string_id name)
{
	uint8_t *verdict = vec_at(&links->verdicts, name);
	if (*verdict == UNTRIED) {
		const char *text = dictionary_string(links->profile->dict, name);
		*verdict = regexec(links->pattern, text, 0, NULL, 0) ? DIFFERS : MATCHES;
	}
	return *verdict == MATCHES;
}

/* Appends a link for each level, with NO_PLACE for a function that is not asked about. */
static void expand_frame(void *context, frame_id id, item_list *items)
{
	struct peek_links *links = context;
	struct dictionary *dict = links->profile->dict;
	for (uint32_t level = frame_name_count(&dict->frames.items[id]); level--;) {
		const string_id name = dictionary_frame_name(dict, id, level);
		const bool wanted = matches(links, name) && profile_shows(links->profile, id);
		const struct link link = {
			.place = wanted ? rows_place(links->rows, id, level) : NO_PLACE,
			.relation = RELATION_SELF,
			.name = name,
			.twin = level ? 0 : dict->frames.items[id].symbol.twin,
			.is_inlined = level > 0,
		};
		vec_push(items, interner_add(&links->all, &link, sizeof(link)));
	}
}

static void add_link(struct peek_links *links, place_id place, enum relation relation,
		     struct link other)
{
	other.place = place;
	other.relation = relation;
	const uint32_t number = interner_add(&links->all, &other, sizeof(other));
	uint64_t *last = vec_at(&links->last_stack, number);
	if (*last != links->stack_count)
		vec_push(&links->sets.draft, number);
	*last = links->stack_count;
}

/* A function that calls itself is not its own caller or callee. */
static void add_neighbour(struct peek_links *links, place_id place, enum relation relation,
			  uint32_t neighbour)
{
	if (peek_link(links, neighbour)->place != place)
		add_link(links, place, relation, *peek_link(links, neighbour));
}

static void add_frames(struct peek_links *links, const frame_id *frames, size_t depth, bool is_own)
{
	item_list *draft = &links->stacks.draft;
	draft->count = 0;
	stacks_append(&links->stacks, frames, depth);
	for (size_t i = 0; i < draft->count; i++) {
		const struct link *function = peek_link(links, draft->items[i]);
		if (function->place == NO_PLACE)
			continue;
		const struct link itself = { .name = function->name };
		add_link(links, function->place, RELATION_SELF, itself);
		if (i + 1 < draft->count)
			add_neighbour(links, function->place, RELATION_CALLER, draft->items[i + 1]);
		if (i)
			add_neighbour(links, function->place, RELATION_CALLEE, draft->items[i - 1]);
		else if (is_own)
			add_link(links, function->place, RELATION_LEAF, itself);
	}
}

/* A sample's own address may lie apart from its stack, and then nothing says who called it. */
static stack_id reduce(struct peek_links *links, const struct sample *sample, bool is_apart)
{
	links->stacks.expand = expand_frame;
	links->stacks.context = links;
	links->stack_count++;
	if (is_apart)
		add_frames(links, &sample->ip, 1, true);
	add_frames(links, sample->stack.frames, sample->stack.depth, !is_apart);
	return stacks_keep_draft(&links->sets);
}

stack_id peek_links_of(struct peek_links *links, const struct sample *sample)
{
	if (sample->ip != sample->stack.frames[0])
		return reduce(links, sample, true);
	uint32_t *known = stack_memo_at(&links->set_of_stack, &sample->stack);
	if (!*known)
		*known = reduce(links, sample, false) + 1;
	return *known - 1;
}
