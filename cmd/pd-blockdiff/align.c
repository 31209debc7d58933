/* Possible pairs are chained in order, for the best score. An edit shifts the lines and offsets of
 * all that follows it, so it is a change of shift that costs, not the shift. Compilers also move
 * code about, so what is left over is aligned again. */
#include "cmd/pd-blockdiff/align.h"

#include "common/base/hash.h"

/* A pair is worth one change of shift but not both. That keeps a row of look-alike branches in
 * step when one at its end was not sampled. A pair without look-alikes is worth any detour. */
#define PAIR_SCORE 10
#define UNIQUE_PAIR_SCORE 26
#define DISCRIMINATOR_SCORE 1
#define SHIFT_COST 6

/* These keep the time linear in huge functions. */
#define RANK_REACH 16 /* how far a site looks among its look-alikes */
#define CHAIN_REACH 512 /* how many candidates back a chain may jump */
#define MOST_ROUNDS 4

#define NO_CANDIDATE SIZE_MAX

struct candidate {
	struct branch_site *old, *new;
	uint64_t line_shift;
	uint32_t offset_shift;
	bool familiar; /* an earlier round has established this line shift */
	int64_t worth;
	int64_t score; /* of the best chain that ends here */
	size_t previous;
	unsigned votes;
};

struct aligner {
	struct site_list old, new;
	bool first, loose; /* of the round in hand */
	struct pairmap familiar_shifts; /* (line shift, 0) to 1 */
	VEC(struct candidate) candidates; /* in the order of their old sites */
};

uint64_t line_shift(const uint32_t old[ALIGN_LEVELS], const uint32_t new[ALIGN_LEVELS])
{
	uint64_t shift = 0;
	for (size_t level = 0; level < ALIGN_LEVELS; level++)
		if (old[level] != new[level])
			shift += hash_pair(new[level] - old[level], level + 1);
	return shift;
}

static uint64_t signature_of(const struct aligner *aligner, const struct branch_site *site)
{
	return aligner->loose ? site->loose_signature : site->signature;
}

/* Keys of a pairmap of the unpaired sites, after their signature: COUNT, or a rank from 0. */
#define COUNT UINT64_MAX

static void rank_sites(const struct aligner *aligner, struct site_list list, struct pairmap *ranks)
{
	for (size_t i = 0; i < list.count; i++) {
		if (list.sites[i].partner)
			continue;
		const uint64_t signature = signature_of(aligner, &list.sites[i]);
		const uint64_t rank = pairmap_get(ranks, signature, COUNT);
		pairmap_put(ranks, signature, rank, i + 1);
		pairmap_put(ranks, signature, COUNT, rank + 1);
	}
}

static void add_candidate(struct aligner *aligner, struct branch_site *old, struct branch_site *new,
			  bool unique)
{
	const uint64_t shift = line_shift(old->lines, new->lines);
	const bool familiar = pairmap_get(&aligner->familiar_shifts, shift, 0);
	/* To be the only one left over is no evidence by itself. */
	const int worth = unique && (aligner->first || familiar) ? UNIQUE_PAIR_SCORE : PAIR_SCORE;
	const int bonus = old->discriminator == new->discriminator ? DISCRIMINATOR_SCORE : 0;
	vec_push(&aligner->candidates,
		 (struct candidate){ .old = old,
				     .new = new,
				     .line_shift = shift,
				     .offset_shift = new->offset - old->offset,
				     .familiar = familiar,
				     .worth = worth + bonus });
}

static void find_candidates(struct aligner *aligner)
{
	struct pairmap olds = { 0 }, news = { 0 }, seen = { 0 };
	rank_sites(aligner, aligner->old, &olds);
	rank_sites(aligner, aligner->new, &news);
	aligner->candidates.count = 0;
	for (size_t i = 0; i < aligner->old.count; i++) {
		struct branch_site *old = &aligner->old.sites[i];
		if (old->partner)
			continue;
		const uint64_t signature = signature_of(aligner, old);
		const uint64_t old_count = pairmap_get(&olds, signature, COUNT);
		const uint64_t new_count = pairmap_get(&news, signature, COUNT);
		const uint64_t old_rank = pairmap_get(&seen, signature, 0);
		pairmap_put(&seen, signature, 0, old_rank + 1);

		const uint64_t middle =
			old_count > 1 ? old_rank * new_count / old_count : new_count / 2;
		for (uint64_t rank = middle > RANK_REACH ? middle - RANK_REACH : 0;
		     rank < new_count && rank <= middle + RANK_REACH; rank++)
			add_candidate(aligner, old,
				      &aligner->new.sites[pairmap_get(&news, signature, rank) - 1],
				      old_count == 1 && new_count == 1);
	}
	pairmap_release(&olds);
	pairmap_release(&news);
	pairmap_release(&seen);
}

static int64_t cost_between(const struct candidate *before, const struct candidate *after)
{
	const bool lines_jump = before->line_shift != after->line_shift && !after->familiar;
	return SHIFT_COST * (lines_jump + (before->offset_shift != after->offset_shift));
}

static bool beats(int64_t score, int64_t best, bool later_wins_ties)
{
	return score > best || (later_wins_ties && score == best);
}

static void extend_best_chain(struct aligner *aligner, size_t at, bool later_wins_ties)
{
	struct candidate *all = aligner->candidates.items, *candidate = &all[at];
	const struct candidate unshifted = { 0 };
	int64_t best = -cost_between(&unshifted, candidate);
	candidate->previous = NO_CANDIDATE;
	for (size_t i = at > CHAIN_REACH ? at - CHAIN_REACH : 0; all[i].old != candidate->old;
	     i++) {
		const int64_t score = all[i].score - cost_between(&all[i], candidate);
		if (all[i].new < candidate->new &&beats(score, best, later_wins_ties)) {
			best = score;
			candidate->previous = i;
		}
	}
	candidate->score = best + candidate->worth;
}

/* Gives `vote` to each pair of the best chain. */
static void vote_for_best_chain(struct aligner *aligner, bool later_wins_ties, unsigned vote)
{
	struct candidate *all = aligner->candidates.items;
	size_t last = NO_CANDIDATE;
	int64_t best = 0;
	for (size_t at = 0; at < aligner->candidates.count; at++) {
		extend_best_chain(aligner, at, later_wins_ties);
		if (all[at].score > 0 && beats(all[at].score, best, later_wins_ties)) {
			best = all[at].score;
			last = at;
		}
	}
	for (size_t at = last; at != NO_CANDIDATE; at = all[at].previous)
		all[at].votes |= vote;
}

/* A pair is in doubt if it hangs on how ties are broken, or if it is a leftover whose lines moved
 * as no others did. Returns whether anything was paired. */
static bool run_round(struct aligner *aligner)
{
	enum {
		EARLY = 1,
		LATE = 2
	};
	find_candidates(aligner);
	vote_for_best_chain(aligner, false, EARLY);
	vote_for_best_chain(aligner, true, LATE);

	bool paired = false;
	vec_each(&aligner->candidates, pair) {
		if (!(pair->votes & EARLY))
			continue;
		paired = true;
		pair->old->partner = pair->new;
		pair->new->partner = pair->old;
		pair->old->doubtful = pair->new->doubtful =
			!(pair->votes & LATE) || !(aligner->first || pair->familiar);
		if (!pair->old->doubtful)
			pairmap_put(&aligner->familiar_shifts, pair->line_shift, 0, 1);
	}
	return paired;
}

void align_sites(struct site_list old, struct site_list new)
{
	struct aligner aligner = { .old = old, .new = new, .first = true };
	run_round(&aligner);
	aligner.first = false;
	pairmap_put(&aligner.familiar_shifts, 0, 0, 1);
	for (int round = 1; round < MOST_ROUNDS && run_round(&aligner);)
		round++;
	aligner.loose = true;
	run_round(&aligner);
	pairmap_release(&aligner.familiar_shifts);
	vec_release(&aligner.candidates);
}
