#include "cmd/pd-unwind/verify.h"

#include <inttypes.h>

#define MOST_KINDS 1000
#define EXAMPLES 5
#define FRAMES_SHOWN 3

/* Stacks that part at the same frame. */
struct difference {
	uint64_t count;
	char *where, *first, *second; /* of the first such stack */
};

struct verifier {
	struct dictionary *dict;
	struct engine *engine;
	char *first_name, *second_name;
	struct walk walk;
	uint64_t compared, differing, skipped;
	enum arch skipped_arch;
	VEC(struct difference) kinds;
	struct pairmap kind_by_place; /* to 1 + the index */
};

struct verifier *verifier_new(const struct engine_type *first, const struct engine_type *second,
			      const struct engine_setup *setup)
{
	struct verifier *verifier = xcalloc(1, sizeof(*verifier));
	struct engine_setup second_setup = *setup;
	const char *remark = "";
	if (first == second) {
		const bool cached = setup->caching != CACHE_NONE;
		second_setup.caching = cached ? CACHE_NONE : CACHE_GLOBAL;
		remark = cached ? " without its cache" : " with its cache";
	}
	verifier->dict = setup->dict;
	verifier->engine = second->create(&second_setup);
	verifier->first_name = xstrdup(first->name);
	verifier->second_name = xasprintf("%s%s", second->name, remark);
	return verifier;
}

void verifier_free(struct verifier *verifier)
{
	if (!verifier)
		return;
	verifier->engine->type->destroy(verifier->engine);
	vec_each(&verifier->kinds, kind) {
		free(kind->where);
		free(kind->first);
		free(kind->second);
	}
	vec_release(&verifier->kinds);
	vec_release(&verifier->walk.frames);
	pairmap_release(&verifier->kind_by_place);
	free(verifier->first_name);
	free(verifier->second_name);
	free(verifier);
}

static const char *frame_text(struct dictionary *dict, frame_id frame)
{
	return dictionary_string(dict, dictionary_frame_name(dict, frame, 0));
}

static char *describe_rest(struct dictionary *dict, const struct walk *walk, size_t from)
{
	AUTO_BUFFER text = { 0 };
	for (size_t i = from; i < walk->frames.count && i < from + FRAMES_SHOWN; i++)
		buffer_printf(&text, "%s, ", frame_text(dict, walk->frames.items[i].frame));
	if (walk->frames.count > from + FRAMES_SHOWN)
		buffer_printf(&text, "%zu more, ", walk->frames.count - from - FRAMES_SHOWN);
	buffer_printf(&text, "stop %s", stop_reason_name(walk->stop));
	return xstrdup(buffer_text(&text));
}

static void remember(struct verifier *verifier, const struct sample *sample,
		     const struct walk *first, size_t agreed)
{
	struct dictionary *dict = verifier->dict;
	const frame_id last_agreed = first->frames.items[agreed ? agreed - 1 : 0].frame;
	const struct frame place = dict->frames.items[last_agreed];
	const uint64_t number = pairmap_get(&verifier->kind_by_place, place.module, place.offset);
	if (number)
		verifier->kinds.items[number - 1].count++;
	if (number || verifier->kinds.count == MOST_KINDS)
		return;

	AUTO_BUFFER where = { 0 };
	buffer_printf(&where, "above %s, first in thread %" PRId32, frame_text(dict, last_agreed),
		      (int32_t)sample->tid);
	if (sample->time != NO_TIME) {
		buffer_add_text(&where, " at ");
		buffer_add_time(&where, sample->time);
	}
	const struct difference kind = {
		.count = 1,
		.where = xstrdup(buffer_text(&where)),
		.first = describe_rest(dict, first, agreed),
		.second = describe_rest(dict, &verifier->walk, agreed),
	};
	vec_push(&verifier->kinds, kind);
	pairmap_put(&verifier->kind_by_place, place.module, place.offset, verifier->kinds.count);
}

void verifier_check(struct verifier *verifier, const struct sample *sample,
		    const struct snapshot *snapshot, size_t depth_limit, const struct walk *walk)
{
	if (!verifier->engine->type->handles(snapshot->machine->arch)) {
		verifier->skipped++;
		verifier->skipped_arch = snapshot->machine->arch;
		return;
	}
	struct walk *second = &verifier->walk;
	engine_walk(verifier->engine, snapshot, depth_limit, second);

	size_t agreed = 0;
	while (agreed < walk->frames.count && agreed < second->frames.count &&
	       walk->frames.items[agreed].frame == second->frames.items[agreed].frame)
		agreed++;
	verifier->compared++;
	if (agreed == walk->frames.count && agreed == second->frames.count &&
	    walk->stop == second->stop)
		return;
	verifier->differing++;
	remember(verifier, sample, walk, agreed);
}

static int commonest_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct difference *a = left, *b = right;
	return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->where, b->where);
}

void verifier_report(struct verifier *verifier)
{
	tell("%" PRIu64 " of %" PRIu64 " stacks (%.2f%%) differ between %s and %s",
	     verifier->differing, verifier->compared,
	     verifier->compared ? 100.0 * verifier->differing / verifier->compared : 0.0,
	     verifier->first_name, verifier->second_name);
	if (verifier->skipped)
		tell("%" PRIu64 " more were not compared, since the %s engine cannot unwind %s",
		     verifier->skipped, verifier->engine->type->name,
		     arch_name(verifier->skipped_arch));
	vec_sort(&verifier->kinds, commonest_first, NULL);
	for (size_t i = 0; i < verifier->kinds.count && i < EXAMPLES; i++) {
		const struct difference *kind = &verifier->kinds.items[i];
		tell("%" PRIu64 " %s:", kind->count, kind->where);
		tell("    %s: %s", verifier->first_name, kind->first);
		tell("    %s: %s", verifier->second_name, kind->second);
	}
}
