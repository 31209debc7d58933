#include "cmd/pd-blockdiff/partners.h"

#include <ctype.h>

/* Each round pairs the functions that are alone with their identity on both sides. */
enum round {
	SAME_BUILD,
	SAME_LINKAGE_NAME,
	/* Rust's hashes, the numbers of clones and the need for a twin's mark change with a build.
	 */
	SAME_STEM,
	ROUND_COUNT,
};

#define SEVERAL UINT64_MAX

struct pairing {
	struct block_profile *old, *new;
	struct dictionary *dict;
	struct partners *partners;
	struct pairmap renamed; /* (OLD's dso, 0) to NEW's */
};

/* Adds `value`, which is not 0, so that a lookup gives SEVERAL if the key has different ones. */
static void put_unless_rival(struct pairmap *map, uint64_t a, uint64_t b, uint64_t value)
{
	const uint64_t known = pairmap_get(map, a, b);
	pairmap_put(map, a, b, known && known != value ? SEVERAL : value);
}

static bool is_named(const struct function *function)
{
	return function->block_count && function->named;
}

/* Counts, by (OLD's dso, NEW's), the functions shared by binaries that only one side has. */
static void count_shared(const struct pairing *pairing, const struct pairmap *sizes,
			 struct pairmap *shared)
{
	struct pairmap homes = { 0 };
	vec_each(&pairing->new->functions, function)
		if (is_named(function) && !pairmap_get(sizes, function->key.dso, 0))
			put_unless_rival(&homes, function->name, 0, function->key.dso);
	vec_each(&pairing->old->functions, function) {
		const uint64_t home = pairmap_get(&homes, function->name, 0);
		if (is_named(function) && !pairmap_get(sizes, function->key.dso, 1) && home &&
		    home != SEVERAL)
			pairmap_add(shared, function->key.dso, home, 1);
	}
	pairmap_release(&homes);
}

/* People compare prog.old with prog.new, and libx.so.1.2 with libx.so.1.3. */
static void find_renamed(struct pairing *pairing)
{
	struct pairmap sizes = { 0 },
		       shared = { 0 }; /* sizes: (dso, 0 for OLD or 1) to functions */
	vec_each(&pairing->old->functions, function)
		if (is_named(function))
			pairmap_add(&sizes, function->key.dso, 0, 1);
	vec_each(&pairing->new->functions, function)
		if (is_named(function))
			pairmap_add(&sizes, function->key.dso, 1, 1);
	count_shared(pairing, &sizes, &shared);

	for (size_t i = 0; i < shared.capacity; i++) {
		const struct pairmap_slot *slot = &shared.slots[i];
		if (slot->value && (2 * slot->value > pairmap_get(&sizes, slot->a, 0) ||
				    2 * slot->value > pairmap_get(&sizes, slot->b, 1)))
			put_unless_rival(&pairing->renamed, slot->a, 0, slot->b);
	}
	pairmap_release(&sizes);
	pairmap_release(&shared);
}

/* The name without the numbers in f.constprop.0 or f.llvm.1234. */
static string_id stem_of(struct dictionary *dict, string_id name)
{
	AUTO_BUFFER stem = { 0 };
	for (const char *at = dictionary_string(dict, name); *at; at++) {
		buffer_add_char(&stem, *at);
		if (*at == '.')
			while (isdigit((unsigned char)at[1]))
				at++;
	}
	return dictionary_add_string(dict, buffer_text(&stem));
}

struct identity {
	uint64_t home, name; /* home is 0 if the function takes no part in the round */
};

static struct identity identity_of(const struct pairing *pairing, const struct function *function,
				   enum round round)
{
	const struct function_key *key = &function->key;
	const uint64_t full_name = (uint64_t)key->twin << 32 | key->linkage_name;
	if (partner_of(pairing->partners, function) || !function->block_count)
		return (struct identity){ 0 };
	if (round == SAME_BUILD && (key->build || function->named))
		return (struct identity){ key->build, full_name };
	/* A bare offset means nothing in another build. */
	if (!function->named && (key->build || round != SAME_BUILD))
		return (struct identity){ 0 };

	const uint64_t renamed = pairmap_get(&pairing->renamed, key->dso, 0);
	return (struct identity){
		renamed && renamed != SEVERAL ? renamed : key->dso,
		round == SAME_STEM ? stem_of(pairing->dict, function->name) : full_name,
	};
}

static void index_functions(const struct pairing *pairing, const struct block_profile *profile,
			    enum round round, struct pairmap *index)
{
	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct identity id =
			identity_of(pairing, &profile->functions.items[i], round);
		if (id.home)
			put_unless_rival(index, id.home, id.name, i + 1);
	}
}

static void run_round(const struct pairing *pairing, enum round round)
{
	struct pairmap olds = { 0 }, news = { 0 };
	index_functions(pairing, pairing->old, round, &olds);
	index_functions(pairing, pairing->new, round, &news);
	for (size_t i = 0; i < olds.capacity; i++) {
		const struct pairmap_slot *slot = &olds.slots[i];
		const uint64_t rival = slot->value ? pairmap_get(&news, slot->a, slot->b) : 0;
		if (!rival || rival == SEVERAL || slot->value == SEVERAL)
			continue;
		struct function *old = &pairing->old->functions.items[slot->value - 1];
		struct function *new = &pairing->new->functions.items[rival - 1];
		/* Two marks that differ are two functions, of which each side sampled one. */
		if (old->key.twin && new->key.twin && old->key.twin != new->key.twin)
			continue;
		partners_link(pairing->partners, old, new, MATCH_NONE);
		partners_link(pairing->partners, new, old, MATCH_NONE);
	}
	pairmap_release(&olds);
	pairmap_release(&news);
}

void pair_functions(struct partners *partners, struct block_profile *old, struct block_profile *new,
		    struct dictionary *dict)
{
	struct pairing pairing = { .old = old, .new = new, .dict = dict, .partners = partners };
	find_renamed(&pairing);
	for (enum round round = SAME_BUILD; round < ROUND_COUNT; round++)
		run_round(&pairing, round);
	pairmap_release(&pairing.renamed);
}
