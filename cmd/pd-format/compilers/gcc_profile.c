/* --gcc-profile: GCC's AutoFDO file. It is made of 32-bit words in the byte order of the machine
 * that compiles, which is taken to be this one. Each GCC reads just one version of it. */
#include "cmd/pd-format/compilers/source_tree.h"

#define MAGIC 0x67636461
#define FIRST_GCC_OF_VERSION_3 16
#define SECTION_SUMMARY 0xa8000000
#define SECTION_NAMES 0xaa000000
#define SECTION_FUNCTIONS 0xac000000
#define SECTION_MODULES 0xae000000
#define KIND_INDIRECT_CALL 7
#define NO_FILE UINT32_MAX
#define MILLION 1000000

/* GCC cuts a name at its first dot, and would keep only the last function that is then the same. */
static void spell(struct buffer *out, const char *name)
{
	const size_t size = strcspn(name, ".");
	buffer_add(out, size ? name : "?", size ?: 1);
}

static uint16_t discriminator(uint32_t dwarf, uint32_t *turns)
{
	*turns = 1;
	return dwarf;
}

static void add_word(struct buffer *out, uint32_t word)
{
	buffer_add(out, &word, sizeof(word));
}

static void add_count(struct buffer *out, uint64_t count)
{
	add_word(out, count);
	add_word(out, count >> 32);
}

static void add_section(struct buffer *out, uint32_t tag, uint32_t items)
{
	add_word(out, tag);
	add_word(out, 0); /* its length, which GCC skips */
	add_word(out, items);
}

static void add_position(struct buffer *out, struct tree_position position)
{
	add_word(out, (uint32_t)position.line << 16 | position.discriminator);
}

/* GCC 12 drops discriminators and keeps a line's last count, which must be its greatest. */
static int greatest_last(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct tree_line *a = left, *b = right;
	return COMPARE(a->position.line, b->position.line) ?: COMPARE(a->count, b->count) ?:
		       COMPARE(a->position.discriminator, b->position.discriminator);
}

static void add_body(struct buffer *out, struct tree_body *body)
{
	add_word(out, body->name);
	add_word(out, body->lines.count);
	add_word(out, body->inlined.count);
	vec_sort(&body->lines, greatest_last, NULL);
	vec_each(&body->lines, line) {
		add_position(out, line->position);
		add_word(out, line->calls.count);
		add_count(out, line->count);
		vec_each(&line->calls, call) {
			add_word(out, KIND_INDIRECT_CALL);
			add_count(out, call->callee);
			add_count(out, call->count);
		}
	}
	vec_each(&body->inlined, inlined) {
		add_position(out, (*inlined)->position);
		add_body(out, *inlined);
	}
}

typedef VEC(uint64_t) count_list;

static void gather_counts(count_list *counts, const struct tree_body *body)
{
	vec_each(&body->lines, line)
		vec_push(counts, line->count);
	vec_each(&body->inlined, inlined)
		gather_counts(counts, *inlined);
}

static int greatest_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* No record may hold the one call of a function like main. GCC would scale all its counts to 0,
 * however hot its loops are. */
static uint64_t entries_of(const struct tree_body *function)
{
	return function->entries ?: 1;
}

/* For some shares of the total: how many of the greatest counts make it up, and the least of those.
 */
static void add_quantiles(struct buffer *out, const count_list *counts, uint64_t total)
{
	static const uint32_t MILLIONTHS[] = { 10000,  100000, 200000, 300000, 400000, 500000,
					       600000, 700000, 800000, 900000, 950000, 990000,
					       999000, 999900, 999990, 999999 };
	add_count(out, ARRAY_SIZE(MILLIONTHS));
	size_t taken = 0;
	uint64_t sum = 0;
	for (size_t i = 0; i < ARRAY_SIZE(MILLIONTHS); i++) {
		while (taken < counts->count &&
		       (double)sum * MILLION < (double)total * MILLIONTHS[i])
			sum = capped_sum(sum, counts->items[taken++]);
		add_word(out, MILLIONTHS[i]);
		add_count(out, taken ? counts->items[taken - 1] : 0);
		add_count(out, taken);
	}
}

/* GCC scales the counts, and judges what is hot, by this. */
static void add_summary(struct buffer *out, const struct source_tree *tree)
{
	count_list counts = { 0 };
	gather_counts(&counts, &tree->top);
	vec_sort(&counts, greatest_first, NULL);
	uint64_t total = 0, most_entries = 0;
	vec_each(&counts, count)
		total = capped_sum(total, *count);
	vec_each(&tree->top.inlined, function)
		if (entries_of(*function) > most_entries)
			most_entries = entries_of(*function);

	add_word(out, SECTION_SUMMARY);
	add_count(out, total);
	add_count(out, counts.count ? counts.items[0] : 0);
	add_count(out, most_entries);
	add_count(out, counts.count);
	add_count(out, tree->top.inlined.count);
	add_quantiles(out, &counts, total);
	vec_release(&counts);
}

/* Version 3 may give each name a source file. Without one, it matches in every file. */
static void add_names(struct buffer *out, const struct source_tree *tree, uint32_t version)
{
	add_section(out, SECTION_NAMES, version < 3 ? tree->names.keys.count : 0);
	if (version >= 3)
		add_word(out, tree->names.keys.count);
	vec_each(&tree->names.keys, name) {
		add_word(out, name->size + 1);
		buffer_add(out, name->bytes, name->size + 1);
		if (version >= 3)
			add_word(out, NO_FILE);
	}
}

static bool write_samples(struct export *export, struct error *err)
{
	/* GCC takes any callee on a line for a target of that line's indirect call. */
	static const struct tree_dialect DIALECT = { spell, discriminator, false, "-g" };
	AUTO(source_tree) *tree = source_tree_read(export, &DIALECT, err);
	if (!tree)
		return false;
	struct buffer *out = output_buffer(export->out);
	const uint32_t version = export->plan->gcc_version < FIRST_GCC_OF_VERSION_3 ? 2 : 3;
	add_word(out, MAGIC);
	add_word(out, version);
	add_word(out, 0);

	if (version >= 3)
		add_summary(out, tree);
	add_names(out, tree, version);
	add_section(out, SECTION_FUNCTIONS, tree->top.inlined.count);
	vec_each(&tree->top.inlined, function) {
		add_count(out, entries_of(*function));
		if (version >= 3)
			add_count(out, 0); /* when it first ran */
		add_body(out, *function);
		if (!output_drain(export->out, err))
			return false;
	}
	add_section(out, SECTION_MODULES, 0);
	return true;
}

const struct format format_gcc_profile = { "gcc-profile",
					   "the same, for gcc -fauto-profile",
					   SETTING_GCC_VERSION,
					   .write_samples = write_samples,
					   .needs = NEEDS_LINES | NEEDS_CODE,
					   .binary_file = "profile.afdo" };
