/* Across a rebuild, ends are paired first. An end is a branch, which keeps its place in the source,
 * while a start is whatever instruction the compiler happened to put first. */
#include "cmd/pd-blockdiff/partners.h"

#include "cmd/pd-blockdiff/align.h"

#define LONGEST_CALL 8 /* bytes from a call to where it returns */
#define MOST_RIVALS 64 /* blocks with one end that are weighed against each other */

/* The evidence that two blocks with paired ends have the same start. */
#define ARRIVAL_SCORE 4
#define SOURCE_SCORE 3
#define LENGTH_SCORE 2

enum heading {
	HEADING_ELSEWHERE,
	HEADING_BACK,
	HEADING_FORWARD
};

/* The blocks that share one branch_site. */
struct ending {
	struct block *blocks;
	size_t count;
	enum heading heading;
	uint32_t target; /* an offset in the function, unless the heading is elsewhere */
};

/* `endings` and `sites` run in parallel. */
struct outline {
	VEC(struct ending) endings;
	VEC(struct branch_site) sites;
	struct pairmap arrivals; /* (start offset, 0) to that in the other build + 1 */
};

struct pairing {
	const struct dictionary *dict;
	struct partners *partners;
	struct outline old, new;
	struct pairmap line_shifts; /* (shift, 0) to 1, for those that paired ends have */
	bool has_lines;
};

static void join(struct partners *partners, const struct block *old, const struct block *new,
		 enum match match)
{
	partners_link(partners, old, new, match);
	partners_link(partners, new, old, match);
}

static uint64_t order_of(const struct block *block)
{
	return (uint64_t)block->end_offset << 32 | block->start_offset;
}

static void pair_by_offset(struct partners *partners, const struct function *old,
			   const struct function *new)
{
	for (size_t i = 0, j = 0; i < old->block_count && j < new->block_count;) {
		const int order = COMPARE(order_of(&old->blocks[i]), order_of(&new->blocks[j]));
		if (order == 0)
			join(partners, &old->blocks[i], &new->blocks[j], MATCH_ADDRESS);
		i += order <= 0;
		j += order >= 0;
	}
}

static bool mostly_paired(struct partners *partners, const struct function *function)
{
	double all = 0, paired = 0;
	for (size_t i = 0; i < function->block_count; i++) {
		const uint64_t passes = function->blocks[i].stats.total.passes;
		all += passes;
		paired += partner_of(partners, &function->blocks[i]) ? passes : 0;
	}
	return paired >= 0.9 * all;
}

static void unpair(struct partners *partners, const struct function *function)
{
	for (size_t i = 0; i < function->block_count; i++)
		partners_link(partners, &function->blocks[i], NULL, MATCH_NONE);
}

static bool has_lines(const struct function *function, const struct dictionary *dict)
{
	for (size_t i = 0; i < function->block_count; i++) {
		const struct symbol *symbol = &dict->frames.items[function->blocks[i].end].symbol;
		if (symbol->level_count && symbol->levels[0].line)
			return true;
	}
	return false;
}

/* The loose signature is the inline chain, and the other adds the columns. */
static struct branch_site source_of(const struct pairing *pairing, frame_id frame)
{
	const struct symbol *symbol = &pairing->dict->frames.items[frame].symbol;
	struct branch_site site = { 0 };
	for (uint32_t level = 0; pairing->has_lines && level < symbol->level_count; level++) {
		const struct location *location = &symbol->levels[level];
		const string_id inlined = level ? location->function : 0;
		site.loose_signature = hash_pair(site.loose_signature, inlined);
		site.signature =
			hash_pair(site.signature, (uint64_t)inlined << 32 | location->column);
		site.discriminator = location->discriminator;
		if (level < ALIGN_LEVELS && location->line)
			site.lines[level] = location->line - location->declaration_line;
	}
	return site;
}

/* The one place that all these blocks went to next, or NULL. */
static const struct frame *target_of(const struct ending *ending, const struct dictionary *dict)
{
	const struct frame *target = &dict->frames.items[ending->blocks[0].target];
	for (size_t i = 0; i < ending->count; i++)
		if (!ending->blocks[i].target ||
		    dict->frames.items[ending->blocks[i].target].offset != target->offset)
			return NULL;
	return target;
}

static void add_ending(const struct pairing *pairing, struct outline *outline, struct ending ending)
{
	const struct frame *end = &pairing->dict->frames.items[ending.blocks->end];
	const struct frame *target = target_of(&ending, pairing->dict);
	string_id callee = 0;
	if (target && frames_share_function(end, target)) {
		ending.heading = target->offset <= end->offset ? HEADING_BACK : HEADING_FORWARD;
		ending.target =
			target->offset - (target->symbol.level_count ? target->symbol.start : 0);
	} else if (target && target->symbol.level_count && target->offset == target->symbol.start) {
		callee = target->symbol.levels[0].function;
	}
	struct branch_site site = source_of(pairing, ending.blocks->end);
	site.offset = ending.blocks->end_offset;
	site.signature = hash_pair(site.signature, (uint64_t)callee << 32 | ending.heading);
	site.loose_signature = hash_pair(site.loose_signature, ending.heading == HEADING_ELSEWHERE);
	vec_push(&outline->endings, ending);
	vec_push(&outline->sites, site);
}

static struct site_list draw_outline(const struct pairing *pairing, struct outline *outline,
				     const struct function *function)
{
	for (size_t first = 0, next = 0; first < function->block_count; first = next) {
		struct block *blocks = &function->blocks[first];
		while (next < function->block_count &&
		       function->blocks[next].end_offset == blocks->end_offset)
			next++;
		add_ending(pairing, outline,
			   (struct ending){ .blocks = blocks, .count = next - first });
	}
	return (struct site_list){ outline->sites.items, outline->sites.count };
}

static void outline_release(struct outline *outline)
{
	vec_release(&outline->endings);
	vec_release(&outline->sites);
	pairmap_release(&outline->arrivals);
}

static const struct ending *ending_of(const struct outline *outline, const struct branch_site *site)
{
	return &outline->endings.items[site - outline->sites.items];
}

static void add_arrival(struct pairing *pairing, uint32_t old, uint32_t new)
{
	pairmap_put(&pairing->old.arrivals, old, 0, new + 1ULL);
	pairmap_put(&pairing->new.arrivals, new, 0, old + 1ULL);
}

/* Paired branches lead to paired starts. */
static void learn_from_ends(struct pairing *pairing)
{
	vec_each(&pairing->old.sites, site) {
		if (!site->partner || site->doubtful)
			continue;
		pairmap_put(&pairing->line_shifts, line_shift(site->lines, site->partner->lines), 0,
			    1);
		const struct ending *old = ending_of(&pairing->old, site);
		const struct ending *new = ending_of(&pairing->new, site->partner);
		if (old->heading != HEADING_ELSEWHERE && old->heading == new->heading)
			add_arrival(pairing, old->target, new->target);
	}
	add_arrival(pairing, 0, 0);
	pairmap_put(&pairing->line_shifts, 0, 0, 1);
}

/* The call that returns to this block's start, or NULL. */
static const struct branch_site *call_before(const struct outline *outline,
					     const struct block *block)
{
	size_t low = 0, high = outline->sites.count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (outline->sites.items[middle].offset < block->start_offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || outline->endings.items[low - 1].heading != HEADING_ELSEWHERE)
		return NULL;
	const struct branch_site *site = &outline->sites.items[low - 1];
	return block->start_offset - site->offset <= LONGEST_CALL ? site : NULL;
}

/* Positive if control comes to both by paired branches, negative if those lead elsewhere. */
static int arrival_evidence(const struct pairing *pairing, const struct block *old,
			    const struct block *new)
{
	const uint64_t forward = pairmap_get(&pairing->old.arrivals, old->start_offset, 0);
	const uint64_t backward = pairmap_get(&pairing->new.arrivals, new->start_offset, 0);
	if (forward == new->start_offset + 1ULL || backward == old->start_offset + 1ULL)
		return ARRIVAL_SCORE;
	const struct branch_site *call = call_before(&pairing->old, old);
	if (call && call->partner && call->partner == call_before(&pairing->new, new))
		return ARRIVAL_SCORE;
	return forward || backward ? -ARRIVAL_SCORE : 0;
}

static int start_evidence(const struct pairing *pairing, const struct block *old,
			  const struct block *new)
{
	const struct branch_site a = source_of(pairing, old->start),
				 b = source_of(pairing, new->start);
	const bool same_source =
		pairing->has_lines && a.signature == b.signature &&
		pairmap_get(&pairing->line_shifts, line_shift(a.lines, b.lines), 0);
	const bool same_length =
		old->end_offset - old->start_offset == new->end_offset - new->start_offset;
	return arrival_evidence(pairing, old, new) + (same_source ? SOURCE_SCORE : 0) +
	       (same_length ? LENGTH_SCORE : 0);
}

struct choice {
	struct block *block; /* NULL if there was none to choose */
	int evidence;
	bool tied;
};

/* The unpaired block among `rivals` that fits `block` best. */
static struct choice choose(const struct pairing *pairing, const struct block *block, bool is_old,
			    const struct ending *rivals)
{
	struct choice best = { 0 };
	for (size_t i = 0; i < rivals->count && i < MOST_RIVALS; i++) {
		struct block *rival = &rivals->blocks[i];
		if (partner_of(pairing->partners, rival))
			continue;
		const int evidence = is_old ? start_evidence(pairing, block, rival)
					    : start_evidence(pairing, rival, block);
		if (!best.block || evidence > best.evidence)
			best = (struct choice){ rival, evidence, false };
		else if (evidence == best.evidence)
			best.tied = true;
	}
	return best;
}

/* Pairs blocks that choose each other. Returns whether any did. */
static bool pair_starts(const struct pairing *pairing, const struct branch_site *site)
{
	const struct ending *olds = ending_of(&pairing->old, site);
	const struct ending *news = ending_of(&pairing->new, site->partner);
	bool paired = false;
	for (size_t i = 0; i < olds->count && i < MOST_RIVALS; i++) {
		struct block *old = &olds->blocks[i];
		const struct choice mine = partner_of(pairing->partners, old)
						   ? (struct choice){ 0 }
						   : choose(pairing, old, true, news);
		if (!mine.block || mine.evidence < 0)
			continue;
		const struct choice theirs = choose(pairing, mine.block, false, olds);
		const bool doubtful = site->doubtful || mine.tied || theirs.tied;
		if (theirs.block != old || (doubtful && !mine.evidence))
			continue;
		const bool sure = !doubtful && mine.evidence && pairing->has_lines;
		join(pairing->partners, old, mine.block, sure ? MATCH_SOURCE : MATCH_AMBIGUOUS);
		paired = true;
	}
	return paired;
}

static void pair_by_source(struct pairing *pairing, const struct function *old,
			   const struct function *new)
{
	align_sites(draw_outline(pairing, &pairing->old, old),
		    draw_outline(pairing, &pairing->new, new));
	learn_from_ends(pairing);
	vec_each(&pairing->old.sites, site)
		for (bool more = site->partner; more;)
			more = pair_starts(pairing, site);
	outline_release(&pairing->old);
	outline_release(&pairing->new);
	pairmap_release(&pairing->line_shifts);
}

void pair_blocks(struct partners *partners, const struct function *old, const struct function *new,
		 const struct dictionary *dict)
{
	struct pairing pairing = { .partners = partners,
				   .dict = dict,
				   .has_lines = has_lines(old, dict) && has_lines(new, dict) };
	const bool same_build = old->key.build && old->key.build == new->key.build;
	if (same_build || !pairing.has_lines) {
		pair_by_offset(partners, old, new);
		if (same_build || !old->named ||
		    (mostly_paired(partners, old) && mostly_paired(partners, new)))
			return;
		unpair(partners, old);
		unpair(partners, new);
	}
	pair_by_source(&pairing, old, new);
}
