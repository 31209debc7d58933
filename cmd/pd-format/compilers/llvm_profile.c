/* --llvm-profile: LLVM's sample profile, as text.
 *
 *	FUNCTION:BYTES_RUN:ENTRIES
 *	 LINE[.DISCRIMINATOR]: COUNT [CALLEE:COUNT]...
 *	 LINE[.DISCRIMINATOR]: INLINED_FUNCTION:BYTES_RUN
 *	  ...
 */
#include "cmd/pd-format/compilers/source_tree.h"
#include "common/base/text.h"

static bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

/* LLVM looks a function up without the number that link-time optimization or splitting gave it. */
static char *without_numbering(const char *name)
{
	static const char *const MARKS[] = { ".llvm.", ".part." };
	char *bare = xstrdup(name);
	for (size_t i = 0; i < ARRAY_SIZE(MARKS); i++) {
		const char *dot = strrchr(bare, '.');
		const size_t size = strlen(MARKS[i]), end = dot ? dot + 1 - bare : 0;
		if (end > size && starts_with(bare + end - size, MARKS[i]))
			bare[end - size] = '\0';
	}
	return bare;
}

/* The format has no escapes, so a name that would read as a comment, a context or a count is
 * changed, and then matches no function. */
static void spell(struct buffer *out, const char *name)
{
	AUTO_FREE char *bare = without_numbering(*name ? name : "?");
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, bare);
	const char *text = buffer_text(&printable);
	for (const char *at = text; *at; at++) {
		const bool misleads = (at == text && (is_digit(*at) || strchr(" #![", *at))) ||
				      (*at == ':' && (is_digit(at[1]) || at == text));
		if (misleads)
			buffer_printf(out, "\\x%02x", *at);
		else
			buffer_add_char(out, *at);
	}
}

/* LLVM packs several numbers into a discriminator, lowest first. A set bit stands for 0. Otherwise
 * 5 bits follow it, and then one that says whether 7 higher bits do. */
static uint32_t unpack(uint32_t *packed)
{
	const uint32_t bits = *packed;
	if (bits & 1) {
		*packed >>= 1;
		return 0;
	}
	const bool is_long = bits & 0x40;
	*packed >>= is_long ? 14 : 7;
	return (bits >> 1 & 0x1f) | (is_long ? (bits >> 7 & 0x7f) << 5 : 0);
}

static uint16_t discriminator(uint32_t dwarf, uint32_t *turns)
{
	const uint32_t base = unpack(&dwarf);
	*turns = unpack(&dwarf) ?: 1;
	return base;
}

static void add_position(struct buffer *text, struct tree_position position, unsigned depth)
{
	buffer_printf(text, "%*s%u", (int)depth, "", position.line);
	if (position.discriminator)
		buffer_printf(text, ".%u", position.discriminator);
	buffer_add_text(text, ": ");
}

static void add_named(struct buffer *text, const struct source_tree *tree, uint32_t name,
		      uint64_t count)
{
	buffer_add_text(text, source_tree_name(tree, name));
	buffer_add_char(text, ':');
	buffer_add_decimal(text, count);
}

static void add_line(struct buffer *text, const struct source_tree *tree,
		     const struct tree_line *line, unsigned depth)
{
	/* As llvm-profgen has it, a function's own line ran at least as often as it made calls. */
	uint64_t calls = 0;
	vec_each(&line->calls, call)
		calls = capped_sum(calls, call->count);
	add_position(text, line->position, depth);
	buffer_add_decimal(text, depth == 1 && calls > line->count ? calls : line->count);
	vec_each(&line->calls, call) {
		buffer_add_char(text, ' ');
		add_named(text, tree, call->callee, call->count);
	}
	buffer_add_char(text, '\n');
}

static void add_body(struct buffer *text, const struct source_tree *tree,
		     const struct tree_body *body, unsigned depth)
{
	vec_each(&body->lines, line)
		add_line(text, tree, line, depth);
	vec_each(&body->inlined, inlined) {
		add_position(text, (*inlined)->position, depth);
		add_named(text, tree, (*inlined)->name, (*inlined)->bytes_run);
		buffer_add_char(text, '\n');
		add_body(text, tree, *inlined, depth + 1);
	}
}

static bool write_samples(struct export *export, struct error *err)
{
	static const struct tree_dialect DIALECT = { spell, discriminator, true,
						     "-g -fdebug-info-for-profiling" };
	AUTO(source_tree) *tree = source_tree_read(export, &DIALECT, err);
	if (!tree)
		return false;
	struct buffer *text = output_buffer(export->out);
	vec_each(&tree->top.inlined, function) {
		add_named(text, tree, (*function)->name, (*function)->bytes_run);
		buffer_add_char(text, ':');
		buffer_add_decimal(text, (*function)->entries);
		buffer_add_char(text, '\n');
		add_body(text, tree, *function, 1);
		if (!output_drain(export->out, err))
			return false;
	}
	return true;
}

const struct format format_llvm_profile = { "llvm-profile",
					    "one binary's counts, for clang -fprofile-sample-use",
					    .write_samples = write_samples,
					    .needs = NEEDS_LINES | NEEDS_CODE };
