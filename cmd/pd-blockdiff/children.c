#include "cmd/pd-blockdiff/children.h"

#include "common/profile/stacks.h"

/* Of a frame that --dsos or --symbols leaves out. */
#define NO_PLACE UINT32_MAX

/* What tells samples of one stack apart. A script may have given them different addresses. */
struct group {
	context_id context;
	event_id event;
	place_id own;
};

struct children {
	const struct profile *profile;
	struct rows *rows;
	struct stacks stacks; /* of places */
	struct interner groups;
	struct stack_sums sums;
	VEC(struct period_stats) weights; /* of each sum */
	VEC(uint64_t) last_visit; /* by place */
	uint64_t visit; /* counts the stacks that were charged */
};

static place_id place_of(struct children *children, frame_id frame, uint32_t level)
{
	return profile_shows(children->profile, frame) ? rows_place(children->rows, frame, level)
						       : NO_PLACE;
}

static void add_places(void *context, frame_id frame, item_list *places)
{
	struct children *children = context;
	const uint32_t levels = frame_name_count(&children->profile->dict->frames.items[frame]);
	for (uint32_t level = levels; level--;)
		vec_push(places, place_of(children, frame, level));
}

struct children *children_new(const struct profile *profile, struct rows *rows)
{
	struct children *children = xmalloc(sizeof(*children));
	*children = (struct children){ .profile = profile,
				       .rows = rows,
				       .stacks = { .expand = add_places, .context = children } };
	return children;
}

void children_free(struct children *children)
{
	if (!children)
		return;
	stacks_release(&children->stacks);
	interner_release(&children->groups);
	stack_sums_release(&children->sums);
	vec_release(&children->weights);
	vec_release(&children->last_visit);
	free(children);
}

void children_add(struct children *children, const struct sample *sample, context_id context)
{
	const struct group group = { context, sample->event,
				     place_of(children, sample->ip, INNERMOST_LEVEL) };
	const uint32_t sum =
		stack_sums_add(&children->sums, stacks_add(&children->stacks, &sample->stack),
			       interner_add(&children->groups, &group, sizeof(group)), sample);
	period_stats_add(vec_at(&children->weights, sum), sample);
}

static bool is_first_visit(struct children *children, place_id place)
{
	if (place == NO_PLACE || *vec_at(&children->last_visit, place) == children->visit)
		return false;
	children->last_visit.items[place] = children->visit;
	return true;
}

void children_charge(struct children *children, charge_row *charge, void *context)
{
	for (size_t sum = 0; sum < children->sums.all.count; sum++) {
		const struct stack_sum *samples = &children->sums.all.items[sum];
		const struct group *group = children->groups.keys.items[samples->group].bytes;
		const struct stack_items stack = stacks_get(&children->stacks, samples->stack);
		children->visit++;
		for (size_t i = 0; i <= stack.count; i++) {
			const place_id place = i ? stack.items[i - 1] : group->own;
			if (is_first_visit(children, place))
				charge(context, rows_at(children->rows, group->context, place),
				       group->event, &children->weights.items[sum], !i);
		}
	}
	stack_sums_release(&children->sums);
	vec_release(&children->weights);
}
