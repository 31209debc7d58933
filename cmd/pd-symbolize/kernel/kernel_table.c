#include "cmd/pd-symbolize/kernel/kernel_table.h"

#include "common/base/ranges.h"

/* A symbol reaches to the next one, but no further than this. */
#define LONGEST_FUNCTION ((uint64_t)256 << 10)

/* Followed by the symbols, the buckets, the names and the title, each padded to 8 bytes. */
struct saved_table {
	uint64_t lowest, highest;
	uint32_t count, bucket_count, names_size, title_size;
	uint64_t has_locals;
};

void kernel_table_add(struct kernel_table *table, uint64_t address, const char *name,
		      enum binding binding)
{
	struct buffer *names = &table->owned.names;
	const size_t size = strlen(name) + 1;
	if (table->buckets || names->size + size >= UINT32_MAX)
		return;
	table->has_locals |= binding == BINDING_LOCAL;
	table->is_unsorted |=
		table->count && table->owned.symbols.items[table->count - 1].address > address;
	vec_push(&table->owned.symbols, (struct kernel_symbol){ address, names->size, 0 });
	table->count++;
	buffer_add_char(names, (char)binding);
	buffer_add(names, name, size);
}

struct alias kernel_table_alias(const struct kernel_table *table, size_t index)
{
	const uint64_t offset = table->symbols[index].name;
	if (offset + 1 >= table->names_size)
		return (struct alias){ "", BINDING_BOUNDARY, false };
	return (struct alias){ table->names + offset + 1, (uint8_t)table->names[offset], false };
}

static size_t bucket_of(const struct kernel_table *table, const char *name)
{
	return hash_bytes(name, unversioned_length(name)) & (table->bucket_count - 1);
}

/* Aliases stay in the order in which they were listed. */
static int by_address(const void *a, const void *b, void *context)
{
	(void)context;
	const struct kernel_symbol *x = a, *y = b;
	return x->address != y->address ? COMPARE(x->address, y->address)
					: COMPARE(x->name, y->name);
}

void kernel_table_finish(struct kernel_table *table)
{
	if (table->buckets)
		return;
	if (table->is_unsorted)
		vec_sort(&table->owned.symbols, by_address, NULL);
	for (table->bucket_count = 2; table->bucket_count < table->count / 2;)
		table->bucket_count *= 2;
	table->buckets = table->owned.buckets = xcalloc(table->bucket_count, sizeof(uint32_t));
	table->symbols = table->owned.symbols.items;
	table->names = table->owned.names.bytes;
	table->names_size = table->owned.names.size;
	for (size_t i = 0; i < table->count; i++) {
		uint32_t *bucket =
			&table->owned.buckets[bucket_of(table, kernel_table_alias(table, i).name)];
		table->owned.symbols.items[i].previous = *bucket;
		*bucket = i + 1;
	}
}

void kernel_table_release(struct kernel_table *table)
{
	vec_release(&table->owned.symbols);
	free(table->owned.buckets);
	buffer_release(&table->owned.names);
	*table = (struct kernel_table){ 0 };
}

/* Steps down through the symbols that may have a name, from `at` 0 until the result is 0. Both
 * are 1 + an index. A link that does not lead down ends the walk. */
static size_t next_candidate(const struct kernel_table *table, const char *name, size_t at)
{
	const size_t next =
		at ? table->symbols[at - 1].previous : table->buckets[bucket_of(table, name)];
	return next <= (at ? at - 1 : table->count) ? next : 0;
}

bool kernel_table_address_of(const struct kernel_table *table, const char *name, uint64_t *address)
{
	bool found = false;
	for (size_t at = 0; (at = next_candidate(table, name, at));) {
		if (strcmp(kernel_table_alias(table, at - 1).name, name) == 0) {
			*address = table->symbols[at - 1].address;
			found = true;
		}
	}
	return found;
}

/* Between equal aliases the last listed wins, as perf's users are used to. */
static bool find_function(const struct kernel_table *table, uint64_t address, size_t *best)
{
	const size_t after =
		count_starting_by(table->symbols, table->count, sizeof(*table->symbols), address);
	if (!after)
		return false;
	*best = after - 1;
	const uint64_t start = table->symbols[*best].address;
	for (size_t i = *best; i-- > 0 && table->symbols[i].address == start;) {
		if (alias_compare(kernel_table_alias(table, i), kernel_table_alias(table, *best)) >
		    0)
			*best = i;
	}
	return address < range_end(start, LONGEST_FUNCTION) &&
	       alias_is_function(kernel_table_alias(table, *best));
}

/* Its rank among the functions of that name, if there are others. */
static string_id twin_of(const struct kernel_table *table, const char *name, uint64_t start,
			 struct dictionary *dict)
{
	size_t others = 0, rank = 1;
	for (size_t at = 0; table->has_locals && (at = next_candidate(table, name, at));) {
		const uint64_t address = table->symbols[at - 1].address;
		if (address != start &&
		    alias_has_name(kernel_table_alias(table, at - 1), name, strlen(name))) {
			others++;
			rank += address < start;
		}
	}
	AUTO_FREE char *twin = others ? xasprintf("#%zu", rank) : NULL;
	return twin ? dictionary_add_string(dict, twin) : 0;
}

bool kernel_table_resolve(const struct kernel_table *table, const struct naming *naming,
			  uint64_t address, struct lookup_result *out)
{
	struct location level = { 0 };
	out->symbol = (struct symbol){ 0 };
	size_t index;
	if (find_function(table, address, &index)) {
		const char *listed = kernel_table_alias(table, index).name;
		AUTO_FREE char *name = xstrndup(listed, unversioned_length(listed));
		level.function = naming_show(naming, name);
		const string_id linkage = dictionary_add_string(naming->dict, name);
		level.linkage_name = linkage == level.function ? 0 : linkage;
		out->symbol.start = table->symbols[index].address;
		out->symbol.twin = twin_of(table, name, out->symbol.start, naming->dict);
	}
	out->has_lines = false;
	out->levels.count = 0;
	vec_push(&out->levels, level);
	return level.function;
}

static uint64_t padded(uint64_t size)
{
	return size + -size % 8;
}

size_t kernel_table_save(const struct kernel_table *table, const char *title, char *out)
{
	const struct saved_table header = { table->lowest,     table->highest,
					    table->count,      table->bucket_count,
					    table->names_size, strlen(title) + 1,
					    table->has_locals };
	const struct interned parts[] = {
		{ &header, sizeof(header) },
		{ table->symbols, table->count * sizeof(*table->symbols) },
		{ table->buckets, table->bucket_count * sizeof(*table->buckets) },
		{ table->names, table->names_size },
		{ title, header.title_size },
	};
	size_t size = 0;
	for (size_t i = 0; i < ARRAY_SIZE(parts); size += padded(parts[i++].size)) {
		if (out && parts[i].size)
			memcpy(out + size, parts[i].bytes, parts[i].size);
	}
	return size;
}

static const void *take_padded(struct cursor *in, uint64_t count, size_t item_size)
{
	return cursor_take(in, padded(count * item_size));
}

const char *kernel_table_view(struct kernel_table *table, struct cursor *in)
{
	const struct saved_table *header = take_padded(in, 1, sizeof(*header));
	if (!header)
		return NULL;
	*table = (struct kernel_table){ .lowest = header->lowest,
					.highest = header->highest,
					.count = header->count,
					.has_locals = header->has_locals,
					.bucket_count = header->bucket_count,
					.names_size = header->names_size };
	table->symbols = take_padded(in, header->count, sizeof(*table->symbols));
	table->buckets = take_padded(in, header->bucket_count, sizeof(*table->buckets));
	table->names = take_padded(in, header->names_size, 1);
	const char *title = take_padded(in, header->title_size, 1);
	if (in->overran || !header->bucket_count || !header->title_size ||
	    title[header->title_size - 1] ||
	    (table->names_size && table->names[table->names_size - 1]))
		return NULL;
	return title;
}
