#include "cmd/pd-symbolize/symbols/symtab.h"

static uint32_t hash_of(const char *name)
{
	return hash_bytes(name, unversioned_length(name));
}

void symtab_expect(struct symtab *table, size_t count)
{
	vec_reserve(&table->entries, table->entries.count + count);
	vec_reserve(&table->ranges.all, table->ranges.all.count + count);
}

void symtab_add(struct symtab *table, uint64_t start, uint64_t end, struct symtab_entry entry)
{
	table->has_sizes |= entry.sized;
	table->has_sizeless |= !entry.sized;
	table->has_locals |= entry.binding == BINDING_LOCAL;
	/* Only locals can be twins, and they come first. The name is in the CPU's cache just now.
	 */
	if (table->has_locals)
		entry.name_hash = hash_of(entry.name);
	ranges_add(&table->ranges, start, end, table->entries.count);
	vec_push(&table->entries, entry);
}

static const struct symtab_entry *entry_of(const struct symtab *table, const struct range *range)
{
	return &table->entries.items[range->value];
}

static void end_sizeless_symbols(struct symtab *table)
{
	struct range *ranges = table->ranges.all.items;
	uint64_t next_start = UINT64_MAX;
	for (size_t i = table->ranges.all.count; i-- > 0;) {
		if (!entry_of(table, &ranges[i])->sized && ranges[i].end > next_start)
			ranges[i].end = next_start;
		if (i && ranges[i - 1].start != ranges[i].start)
			next_start = ranges[i].start;
	}
}

/* A sizeless symbol in a function says nothing about what follows that function. */
static void confine_inner_symbols(struct symtab *table)
{
	struct range *ranges = table->ranges.all.items;
	size_t count = table->ranges.all.count, seen = 0;
	uint64_t sized_end = 0;
	for (size_t i = 0; i < count; i++) {
		for (; seen < count && ranges[seen].start <= ranges[i].start; seen++) {
			if (entry_of(table, &ranges[seen])->sized && ranges[seen].end > sized_end)
				sized_end = ranges[seen].end;
		}
		if (!entry_of(table, &ranges[i])->sized && ranges[i].start < sized_end &&
		    ranges[i].end > sized_end)
			ranges[i].end = sized_end;
	}
}

static uint32_t *bucket_of(const struct symtab *table, const struct symtab_entry *entry)
{
	return &table->buckets[entry->name_hash & (table->bucket_count - 1)];
}

static void index_names(struct symtab *table)
{
	for (table->bucket_count = 16; table->bucket_count < table->ranges.all.count / 2;)
		table->bucket_count *= 2;
	table->buckets = xcalloc(table->bucket_count, sizeof(*table->buckets));
	table->next_in_bucket = xcalloc(table->ranges.all.count + 1, sizeof(uint32_t));
	for (size_t i = table->ranges.all.count; i-- > 0;) {
		struct symtab_entry *entry =
			&table->entries.items[table->ranges.all.items[i].value];
		if (!entry->name_hash)
			entry->name_hash = hash_of(entry->name);
		uint32_t *bucket = bucket_of(table, entry);
		table->next_in_bucket[i] = *bucket;
		*bucket = i + 1;
	}
}

void symtab_finish(struct symtab *table)
{
	ranges_order(&table->ranges);
	if (table->has_sizeless)
		end_sizeless_symbols(table);
	if (table->has_sizeless && table->has_sizes)
		confine_inner_symbols(table);
	ranges_link(&table->ranges);
	if (table->has_locals)
		index_names(table);
}

void symtab_release(struct symtab *table)
{
	vec_release(&table->entries);
	vec_release(&table->names);
	ranges_release(&table->ranges);
	pairmap_release(&table->named);
	free(table->buckets);
	free(table->next_in_bucket);
	*table = (struct symtab){ 0 };
}

static struct alias alias_of(const struct symtab_entry *entry)
{
	return (struct alias){ entry->name, entry->binding, entry->sized };
}

/* Above 0 if `a` is the better name for an address that both cover. Between aliases, the order is
 * the one that perf's users know, which ends with the last listed of those without a size. */
static int compare_candidates(const struct symtab *table, const struct range *a,
			      const struct range *b)
{
	const struct symtab_entry *x = entry_of(table, a), *y = entry_of(table, b);
	if (x->sized != y->sized)
		return COMPARE(x->sized, y->sized);
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	int order = alias_compare(alias_of(x), alias_of(y));
	if (!order && !x->sized)
		order = COMPARE(a->value, b->value);
	if (!order)
		order = COMPARE(unversioned_length(x->name), unversioned_length(y->name));
	return order ? order : strcmp(y->name, x->name);
}

static const struct range *best_range(const struct symtab *table, uint64_t address)
{
	const struct range *best = NULL;
	for (const struct range *range = NULL;
	     (range = ranges_covering(&table->ranges, address, range));) {
		if (!best || compare_candidates(table, range, best) > 0)
			best = range;
	}
	return best && alias_is_function(alias_of(entry_of(table, best))) ? best : NULL;
}

bool symtab_is_certain(const struct symtab *table, uint64_t address)
{
	const struct range *range = best_range(table, address);
	return range && entry_of(table, range)->sized;
}

const char *symtab_ifunc_name(const struct symtab *table, uint64_t address)
{
	const struct range *best = NULL;
	for (const struct range *range = NULL;
	     (range = ranges_covering(&table->ranges, address, range));) {
		if (range->start == address && entry_of(table, range)->ifunc &&
		    (!best || compare_candidates(table, range, best) > 0))
			best = range;
	}
	return best ? entry_of(table, best)->name : NULL;
}

const char *symtab_name_starting_at(const struct symtab *table, uint64_t address)
{
	const struct range *range = best_range(table, address);
	return range && range->start == address ? entry_of(table, range)->name : NULL;
}

uint32_t symtab_local_rank(const struct symtab *table, uint64_t address)
{
	const struct range *own = best_range(table, address);
	const struct symtab_entry *entry = own ? entry_of(table, own) : NULL;
	if (!entry || entry->binding != BINDING_LOCAL)
		return 0;
	uint32_t rank = 1;
	for (uint32_t at = *bucket_of(table, entry); at; at = table->next_in_bucket[at - 1]) {
		const struct range *range = &table->ranges.all.items[at - 1];
		const struct symtab_entry *other = entry_of(table, range);
		rank += range->start < own->start && other->binding == BINDING_LOCAL &&
			!strcmp(other->name, entry->name);
	}
	return rank;
}

static bool same_file(const struct symtab_entry *a, const struct symtab_entry *b)
{
	return strcmp(a->source_file ? a->source_file : "", b->source_file ? b->source_file : "") ==
	       0;
}

/* The source file, followed by a rank if that is not enough. */
static string_id twin_of(const struct symtab *table, const struct range *own,
			 struct dictionary *dict)
{
	const struct symtab_entry *entry = entry_of(table, own);
	size_t length = unversioned_length(entry->name);
	size_t others = 0, others_in_file = 0, rank = 1;
	for (uint32_t at = table->buckets ? *bucket_of(table, entry) : 0; at;) {
		const struct range *range = &table->ranges.all.items[at - 1];
		const struct symtab_entry *other = entry_of(table, range);
		at = table->next_in_bucket[at - 1];
		if (range->start == own->start || other->name_hash != entry->name_hash ||
		    !alias_has_name(alias_of(other), entry->name, length))
			continue;
		others++;
		others_in_file += same_file(entry, other);
		rank += same_file(entry, other) && range->start < own->start;
	}
	if (!others)
		return 0;
	if (entry->source_file && !others_in_file)
		return dictionary_add_string(dict, entry->source_file);
	AUTO_FREE char *twin =
		xasprintf("%s#%zu", entry->source_file ? entry->source_file : "", rank);
	return dictionary_add_string(dict, twin);
}

static string_id with_plt_suffix(struct dictionary *dict, const char *name)
{
	AUTO_FREE char *text = xasprintf("%s@plt", name);
	return dictionary_add_string(dict, text);
}

static struct symtab_names make_names(const struct symtab *table, const struct range *range,
				      const struct naming *naming)
{
	struct dictionary *dict = naming->dict;
	const struct symtab_entry *entry = entry_of(table, range);
	AUTO_FREE char *name = xstrndup(entry->name, unversioned_length(entry->name));
	struct symtab_names names = { .shown = naming_show(naming, name) };
	if (entry->plt_stub) {
		names.shown = with_plt_suffix(dict, dictionary_string(dict, names.shown));
		names.linkage = with_plt_suffix(dict, name);
	} else {
		names.linkage = dictionary_add_string(dict, name);
		names.twin = twin_of(table, range, dict);
	}
	if (names.linkage == names.shown)
		names.linkage = 0;
	return names;
}

static struct location describe(struct symtab *table, const struct naming *naming, uint64_t address,
				struct lookup_result *out)
{
	const struct range *range = best_range(table, address);
	if (!range)
		return (struct location){ 0 };
	uint64_t known = pairmap_get(&table->named, range->value, 0);
	if (!known) {
		vec_push(&table->names, make_names(table, range, naming));
		known = table->names.count;
		pairmap_put(&table->named, range->value, 0, known);
	}
	const struct symtab_names *names = &table->names.items[known - 1];
	out->symbol.twin = names->twin;
	out->symbol.start = range->start;
	out->end = range->end;
	return (struct location){ .function = names->shown, .linkage_name = names->linkage };
}

bool symtab_resolve(struct symtab *table, const struct naming *naming, uint64_t address,
		    struct lookup_result *out)
{
	out->symbol = (struct symbol){ 0 };
	out->has_lines = false;
	out->levels.count = 0;
	vec_push(&out->levels, describe(table, naming, address, out));
	return out->levels.items[0].function;
}
