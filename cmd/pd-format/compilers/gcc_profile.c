/* --gcc-profile: version 2 of GCC's AutoFDO file. It is made of 32-bit words in the byte order of
 * the machine that compiles, which is taken to be this one. */
#include "cmd/pd-format/compilers/source_tree.h"

#define MAGIC 0x67636461
#define VERSION 2
#define SECTION_NAMES 0xaa000000
#define SECTION_FUNCTIONS 0xac000000
#define SECTION_MODULES 0xae000000
#define KIND_INDIRECT_CALL 7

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

static bool write_samples(struct export *export, struct error *err)
{
	/* GCC takes any callee on a line for a target of that line's indirect call. */
	static const struct tree_dialect DIALECT = { spell, discriminator, false, "-g" };
	AUTO(source_tree) *tree = source_tree_read(export, &DIALECT, err);
	if (!tree)
		return false;
	struct buffer *out = output_buffer(export->out);
	add_word(out, MAGIC);
	add_word(out, VERSION);
	add_word(out, 0);

	add_section(out, SECTION_NAMES, tree->names.keys.count);
	vec_each(&tree->names.keys, name) {
		add_word(out, name->size + 1);
		buffer_add(out, name->bytes, name->size + 1);
	}
	add_section(out, SECTION_FUNCTIONS, tree->top.inlined.count);
	vec_each(&tree->top.inlined, function) {
		/* No record may hold the one call of a function like main. GCC would scale all its
		 * counts to 0, however hot its loops are. */
		add_count(out, (*function)->entries ?: 1);
		add_body(out, *function);
		if (!output_drain(export->out, err))
			return false;
	}
	add_section(out, SECTION_MODULES, 0);
	return true;
}

const struct format format_gcc_profile = { "gcc-profile", "the same, for gcc -fauto-profile",
					   .write_samples = write_samples, .ignores_callers = true,
					   .binary_file = "profile.afdo" };
