#include "cmd/pd-symbolize/listings.h"

#include "common/sample/listing_store.h"

/* A copy of a frame that outlasts the dictionary's. */
struct seen_function {
	struct frame frame; /* without its pointer to `symbol` */
	struct location symbol;
	uint64_t turn;
};

struct listings {
	struct resolver *resolver;
	struct dictionary *dict;
	uint32_t frame_epoch;
	size_t jumps_seen;
	VEC(bool) frame_is_seen;
	VEC(frame_id) new_frames;
	struct interner keys;
	VEC(struct seen_function) functions;
};

struct listings *listings_new(struct resolver *resolver)
{
	struct listings *listings = xcalloc(1, sizeof(*listings));
	listings->resolver = resolver;
	listings->dict = resolver_naming(resolver)->dict;
	listings->jumps_seen = 1;
	return listings;
}

void listings_free(struct listings *listings)
{
	if (!listings)
		return;
	vec_release(&listings->frame_is_seen);
	vec_release(&listings->new_frames);
	interner_release(&listings->keys);
	vec_release(&listings->functions);
	free(listings);
}

static void see_frame(struct listings *listings, frame_id frame)
{
	bool *is_seen = vec_at(&listings->frame_is_seen, frame);
	if (!*is_seen)
		vec_push(&listings->new_frames, frame);
	*is_seen = true;
}

void listings_see(struct listings *listings, const struct sample *sample)
{
	const struct dictionary *dict = listings->dict;
	if (listings->frame_epoch != dict->frame_epoch) {
		listings->frame_epoch = dict->frame_epoch;
		listings->frame_is_seen.count = 0;
		listings->jumps_seen = 1;
	}
	see_frame(listings, sample->ip);
	for (; listings->jumps_seen < dict->jumps.count; listings->jumps_seen++) {
		see_frame(listings, dict->jumps.items[listings->jumps_seen].from);
		see_frame(listings, dict->jumps.items[listings->jumps_seen].to);
	}
}

static void keep_function(struct listings *listings, const struct frame *frame)
{
	struct dictionary *dict = listings->dict;
	const struct code_key key = code_key_of(dict, frame);
	if (interner_add(&listings->keys, &key, sizeof(key)) < listings->functions.count)
		return;
	const struct location symbol = frame_location(frame, 0);
	dictionary_keep_module(dict, frame->module);
	pool_keep(&dict->strings, symbol.function);
	pool_keep(&dict->strings, symbol.linkage_name);
	struct seen_function function = { .frame = *frame, .symbol = symbol };
	function.frame.symbol.levels = NULL;
	function.frame.symbol.level_count = frame->symbol.level_count > 0;
	vec_push(&listings->functions, function);
}

void listings_catch_up(struct listings *listings)
{
	vec_each(&listings->new_frames, frame)
		keep_function(listings, &listings->dict->frames.items[*frame]);
	listings->new_frames.count = 0;
}

static int by_turn(const void *left, const void *right, void *unused)
{
	const struct seen_function *a = left, *b = right;
	(void)unused;
	return COMPARE(a->frame.module, b->frame.module) ?: COMPARE(a->turn, b->turn) ?: COMPARE(a->frame.symbol.start, b->frame.symbol.start) ?: COMPARE(a->symbol.function, b->symbol.function);
}

static void list_function(struct listings *listings, struct lister *lister,
			  const struct seen_function *function)
{
	struct frame frame = function->frame;
	frame.symbol.levels = &function->symbol;
	AUTO(listing) *listing = listing_new();
	struct function_source source;
	struct error why_not = { 0 };
	if (!resolver_function_source(listings->resolver, &frame, &source, &why_not) ||
	    !lister_list(lister, &source, listing, &why_not))
		listing->why_not = why_not.message;
	remarks_add_listing(&listings->dict->remarks, listings->dict, &frame, listing);
}

void listings_finish(struct listings *listings, const source_maps *maps)
{
	/* Each unit of DWARF is then inflated once. */
	vec_each(&listings->functions, function) {
		const struct frame *frame = &function->frame;
		const struct frame bare = { .module = frame->module,
					    .flags = frame->flags,
					    .offset = frame->offset };
		function->turn = resolver_turn(listings->resolver, &bare);
	}
	vec_sort(&listings->functions, by_turn, NULL);
	AUTO(lister) *lister = lister_new(listings->dict, maps);
	vec_each(&listings->functions, function)
		list_function(listings, lister, function);
}
