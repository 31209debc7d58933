#include "cmd/pd-unwind/fast/sites.h"

#define FIRST_SLOTS ((size_t)1 << 12)
/* With the table under half full, this keeps it to 16 MB. */
#define SITES_ENOUGH ((size_t)240 * 1000)
#define RULE_BYTES_ENOUGH ((size_t)8 << 20)

void sites_init(struct sites *sites, const struct engine_setup *setup)
{
	*sites = (struct sites){
		.slots = xcalloc(FIRST_SLOTS, sizeof(struct site)),
		.mask = FIRST_SLOTS - 1,
		.setup = *setup,
		.frame_epoch = setup->dict->frame_epoch,
	};
}

void sites_release(struct sites *sites)
{
	free(sites->slots);
	interner_release(&sites->store.rules);
	far_scans_release(&sites->store.far_scans);
	interner_release(&sites->strategies);
}

void sites_tidy(struct sites *sites)
{
	if (likely(sites->frame_epoch == sites->setup.dict->frame_epoch &&
		   sites->count < SITES_ENOUGH &&
		   sites->store.rules.total_size < RULE_BYTES_ENOUGH))
		return;
	const struct engine_setup setup = sites->setup;
	const uint64_t misses = sites->misses;
	sites_release(sites);
	sites_init(sites, &setup);
	sites->misses = misses;
}

static struct site *insert(struct sites *sites, const struct site *site)
{
	size_t at = site_hash(site->offset, site->tag);
	while (sites->slots[at & sites->mask].tag)
		at++;
	sites->slots[at & sites->mask] = *site;
	return &sites->slots[at & sites->mask];
}

static void grow(struct sites *sites)
{
	AUTO_FREE struct site *old = sites->slots;
	const size_t old_count = sites->mask + 1;
	sites->slots = xcalloc(2 * old_count, sizeof(struct site));
	sites->mask = 2 * old_count - 1;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].tag)
			insert(sites, &old[i]);
}

/* Whether the rule only finds the CFA from sp or fp, and loads registers from just below it. */
static bool is_ordinary(const struct rule *rule, const struct machine *machine)
{
	if (rule->signal || rule->cfa.kind != RECIPE_REGISTER ||
	    (rule->cfa.base != machine->sp && rule->cfa.base != machine->fp))
		return false;
	for (size_t i = 0; i < rule->count; i++) {
		const struct recipe *recipe = &rule->recipes[i];
		if (recipe->kind != RECIPE_SAVED || recipe->target == machine->sp ||
		    recipe->offset < INT16_MIN || recipe->offset > -machine->word_size)
			return false;
	}
	return rule_recipe(rule, rule->return_register);
}

static void choose_shortcut(struct site *site, const struct strategy *strategy,
			    const struct machine *machine)
{
	const struct rule *rule = strategy->likely ? NULL : strategy->certain;
	site->shortcut = rule && rule->outermost ? SHORTCUT_OUTERMOST : SHORTCUT_NONE;
	if (!rule || rule->outermost || !is_ordinary(rule, machine))
		return;
	const struct recipe *fp = rule_recipe(rule, machine->fp);
	site->shortcut = rule->cfa.base == machine->sp ? SHORTCUT_FROM_SP : SHORTCUT_FROM_FP;
	site->cfa_offset = rule->cfa.offset;
	site->return_offset = (int16_t)rule_recipe(rule, rule->return_register)->offset;
	site->fp_offset = (int16_t)(fp ? fp->offset : 0);
}

const struct site *sites_add(struct sites *sites, const struct code_point *point)
{
	struct dictionary *dict = sites->setup.dict;
	const struct strategy strategy =
		strategy_choose(sites->setup.images, &sites->store, point, NO_TIME);
	/* A signal handler returns to the first byte of a trampoline, not to the end of a call. */
	const bool after_call = point->arrival != ARRIVAL_INTERRUPTED &&
				!(strategy.certain && strategy.certain->signal);

	sites->misses++;
	sites->uncached = (struct site){
		.offset = point->offset,
		.tag = site_tag(point),
		.frame = dictionary_add_address(dict, point->module, point->offset,
						after_call ? FRAME_RETURN : 0),
		.strategy = interner_add(&sites->strategies, &strategy, sizeof(strategy)),
	};
	choose_shortcut(&sites->uncached, &strategy, point->machine);
	if (sites->setup.caching == CACHE_NONE)
		return &sites->uncached;
	if (++sites->count > sites->mask / 2)
		grow(sites);
	return insert(sites, &sites->uncached);
}
