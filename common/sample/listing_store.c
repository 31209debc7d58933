#include "common/sample/listing_store.h"

/* A record of the binary encoding holds 16 MiB. */
#define LONGEST_TEXT ((size_t)15 << 20)

static struct stored_listing function_of(const struct frame *frame)
{
	const struct location symbol = frame_location(frame, 0);
	const bool has_start = frame->symbol.level_count && !(frame->flags & FRAME_NO_OFFSET);
	return (struct stored_listing){ .module = frame->module,
					.name = symbol.linkage_name ?: symbol.function,
					.start = has_start ? frame->symbol.start : NO_ADDRESS };
}

static struct code_key key_of(struct dictionary *dict, struct stored_listing function)
{
	_Static_assert(sizeof(struct code_key) == 24, "a key must have no padding");
	const string_id build = dictionary_build(dict, function.module);
	const struct module *module = &dict->modules.items[function.module];
	/* A function that a script has made up has only its name too. */
	const bool needs_name = module->kind == MODULE_JIT || function.start == NO_ADDRESS;
	return (struct code_key){ .start = function.start,
				  .dso = module->name,
				  .build = build,
				  .module = build ? 0 : function.module,
				  .name = needs_name ? function.name : 0 };
}

struct code_key code_key_of(struct dictionary *dict, const struct frame *frame)
{
	return key_of(dict, function_of(frame));
}

static bool has_insns(const char *text)
{
	return strstr(text, "\tinsns=");
}

static int richness(const char *text)
{
	return has_insns(text) + (strstr(text, "\tplaces=") != NULL);
}

void remarks_add_listing_text(struct remarks *remarks, struct dictionary *dict,
			      struct stored_listing stored)
{
	dictionary_keep_module(dict, stored.module);
	pool_keep(&dict->strings, stored.name);
	const struct code_key key = key_of(dict, stored);
	struct stored_listing *known =
		vec_at(&remarks->listings, interner_add(&remarks->listing_keys, &key, sizeof(key)));
	if (!known->text || richness(stored.text) > richness(known->text))
		SWAP(*known, stored);
	free(stored.text);
}

void remarks_add_listing(struct remarks *remarks, struct dictionary *dict,
			 const struct frame *frame, const struct listing *listing)
{
	AUTO_BUFFER text = { 0 };
	listing_encode(listing, dict, &text);
	if (text.size > LONGEST_TEXT) {
		text.size = 0;
		listing_encode(&(struct listing){ .why_not = TOO_LARGE_TO_LIST }, dict, &text);
	}
	struct stored_listing stored = function_of(frame);
	stored.text = xmemdup(buffer_text(&text), text.size + 1);
	stored.size = text.size;
	remarks_add_listing_text(remarks, dict, stored);
}

static const char *find_text(const struct remarks *remarks, struct dictionary *dict,
			     const struct frame *frame)
{
	const struct code_key key = code_key_of(dict, frame);
	const uint32_t number = interner_find(&remarks->listing_keys, &key, sizeof(key));
	return number == INTERNER_ABSENT ? NULL : remarks->listings.items[number].text;
}

bool remarks_have_listing(const struct remarks *remarks, struct dictionary *dict,
			  const struct frame *frame)
{
	return has_insns(find_text(remarks, dict, frame) ?: "");
}

struct listing *remarks_listing(const struct remarks *remarks, struct dictionary *dict,
				frame_id frame, struct error *err)
{
	AUTO(listing) *listing = listing_new();
	const char *text = find_text(remarks, dict, &dict->frames.items[frame]);
	if (!text)
		listing->why_not = "the stream does not hold it; give pd-symbolize the flag --code";
	if (!text || listing_decode(listing, dict, text))
		return TAKE(listing);
	error_set(
		err,
		"the stream's code for %s in %s is damaged; make the stream again from its recording",
		dictionary_string(dict, dictionary_frame_name(dict, frame, 0)),
		dictionary_module_name(dict, dict->frames.items[frame].module));
	return NULL;
}
