#include "cmd/pd-blockdiff/insn_forms.h"

#include <ctype.h>

#include "common/base/text.h"

/* Linkers put a program that is not position-independent at least this high. */
#define LOWEST_ABSOLUTE_ADDRESS 0x200000
/* Nothing marks an absolute address. Numbers further apart than this are taken for constants. */
#define FURTHEST_MOVE 0x10000

#define ADDRESS_COMMENT " # 0x"
#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789"

/* 1 to 31 for AArch64's x0 to x30, or w0 to w30, at the start of the text. Otherwise 0. */
static unsigned general_register(const char *text)
{
	if (!text || (*text != 'x' && *text != 'w') || !isdigit((unsigned char)text[1]))
		return 0;
	const unsigned long number = strtoul(text + 1, NULL, 10);
	return number < 31 ? number + 1 : 0;
}

static const char *after(const char *text, const char *mark)
{
	const char *found = strstr(text, mark);
	return found ? found + strlen(mark) : NULL;
}

/* AArch64 makes an address in two steps: adrp loads its page, and an add, load or store supplies
 * the rest. The first is often outside the loop that has the second. */
static void find_page_offsets(struct function_text *function)
{
	bool holds_page[32] = { 0 };
	for (size_t i = 0; i < function->listing->insns.count; i++) {
		const char *text = function->listing->insns.items[i].text;
		const unsigned first = general_register(after(text, " "));
		const unsigned base =
			general_register(after(text, starts_with(text, "add ") ? ", " : "["));
		function->adds_to_page[i] = holds_page[base];
		if (first && !starts_with(text, "st"))
			holds_page[first] = starts_with(text, "adrp ");
	}
}

struct function_text function_text_of(struct listing *listing, uint64_t start)
{
	struct function_text function = {
		.listing = listing,
		.is_position_dependent = listing->vaddr - start >= LOWEST_ABSOLUTE_ADDRESS,
		.adds_to_page = xcalloc(listing->insns.count + 1, sizeof(bool)),
	};
	find_page_offsets(&function);
	return function;
}

void function_text_release(struct function_text *function)
{
	listing_free(function->listing);
	free(function->adds_to_page);
}

void insn_forms_release(struct insn_forms *forms)
{
	interner_release(&forms->texts);
	buffer_release(&forms->operation);
	buffer_release(&forms->exact);
	buffer_release(&forms->shape);
}

/* An instruction's text is "OPERATION # ADDRESS <NAME>", and may lack either of the last two. */
struct insn_parts {
	size_t size; /* of the operation */
	const char *name; /* with its brackets; "" if there is none */
	size_t address_from, address_to; /* in the operation: a target, or a distance from %rip */
};

static struct insn_parts parts_of(const struct insn *insn)
{
	const char *text = insn->text, *name = strchrnul(text, '<');
	const char *end = memmem(text, name - text, ADDRESS_COMMENT, strlen(ADDRESS_COMMENT))
				  ?: name - (*name && name > text);
	const char *to = insn->target != NO_ADDRESS
				 ? end
				 : memmem(text, end - text, "(%rip)", strlen("(%rip)"));
	const char *from = to;
	while (from && from > text && strchr("-0123456789abcdefx", from[-1]))
		from--;
	return (struct insn_parts){ end - text, name, (from ?: end) - text, (to ?: end) - text };
}

static void add_with_name(struct buffer *out, const char *text, struct insn_parts parts,
			  size_t name_size)
{
	buffer_add(out, text, parts.address_from);
	buffer_add(out, parts.name, name_size);
	buffer_add(out, text + parts.address_to, parts.size - parts.address_to);
}

void insn_add_short_text(struct buffer *out, const struct insn *insn)
{
	const struct insn_parts parts = parts_of(insn);
	if (*parts.name && parts.address_from < parts.size)
		add_with_name(out, insn->text, parts, strlen(parts.name));
	else
		buffer_add_text(out, insn->text);
}

/* An offset into code moves with every edit, while one into a variable says which part is meant. */
static size_t lasting_size_of_name(const struct insn *insn, const char *name)
{
	const char *offset = strrchr(name, '+');
	const bool is_code = insn->target != NO_ADDRESS;
	return is_code && offset && starts_with(offset, "+0x") ? (size_t)(offset - name)
							       : strlen(name);
}

/* ARM's ways to reach what lies near the code. */
static bool is_relative_to_pc(const char *text)
{
	return starts_with(text, "adr") || strstr(text, "[pc") ||
	       (starts_with(text, "ldr") && !strchr(text, '['));
}

/* x86's first eight general registers, spelled as the later ones are without their number. */
static const char *old_register_shape(const char *word, size_t size)
{
	if (size < 2 || size > 3 || !strncmp(word + size - 2, "ip", 2) ||
	    !strncmp(word + size - 2, "sp", 2))
		return NULL;
	if (strchr("lh", word[size - 1]))
		return "rb";
	if (!strchr("xip", word[size - 1]))
		return NULL;
	return size == 2 ? "rw" : *word == 'e' ? "rd" : "r";
}

static void add_register_shape(struct buffer *shape, const char *word, size_t size)
{
	const char *known = word[-1] == '%' ? old_register_shape(word, size) : NULL;
	if (known)
		buffer_add_text(shape, known);
	for (size_t i = 0; !known && i < size; i++)
		if (!isdigit((unsigned char)word[i]))
			buffer_add_char(shape, word[i]);
}

/* Fills `exact` and `shape` from the operands, which start with a space, and returns the absolute
 * address among them, if any. */
static uint64_t reduce_operands(struct insn_forms *forms, const char *at, bool numbers_move,
				bool is_position_dependent)
{
	uint64_t absolute = 0;
	for (size_t size; *at; at += size) {
		const size_t word_size = strspn(at, WORD_CHARACTERS);
		size = word_size ?: 1;
		const bool is_number = isdigit((unsigned char)*at);
		const uint64_t number = is_number ? strtoull(at, NULL, 0) : 0;
		if (numbers_move && (is_number || *at == '-'))
			continue;
		if (is_position_dependent && !absolute && number >= LOWEST_ABSOLUTE_ADDRESS) {
			absolute = number;
			continue;
		}
		buffer_add(&forms->exact, at, size);
		if (word_size && !is_number)
			add_register_shape(&forms->shape, at, size);
		else
			buffer_add(&forms->shape, at, size);
	}
	return absolute;
}

static uint32_t number_of(struct insn_forms *forms, struct buffer *text, const char *name,
			  size_t name_size)
{
	buffer_add(text, name, name_size);
	return interner_add(&forms->texts, buffer_text(text), text->size);
}

struct insn_form insn_forms_add(struct insn_forms *forms, const struct function_text *function,
				size_t index)
{
	const struct insn *insn = &function->listing->insns.items[index];
	const struct insn_parts parts = parts_of(insn);
	forms->operation.size = forms->exact.size = forms->shape.size = 0;
	add_with_name(&forms->operation, insn->text, parts, 0);
	const char *text = buffer_text(&forms->operation), *operands = strchrnul(text, ' ');
	buffer_add(&forms->exact, text, operands - text);
	buffer_add(&forms->shape, text, operands - text);

	const uint64_t absolute = reduce_operands(
		forms, operands, function->adds_to_page[index] || is_relative_to_pc(text),
		function->is_position_dependent);
	const size_t name_size = lasting_size_of_name(insn, parts.name);
	return (struct insn_form){
		.exact = number_of(forms, &forms->exact, parts.name, name_size),
		.shape = number_of(forms, &forms->shape, parts.name, name_size),
		.mnemonic = interner_add(&forms->texts, text, operands - text),
		.absolute = absolute,
	};
}

bool insn_forms_share_address(const struct insn_form *old, const struct insn_form *new)
{
	return old->absolute - new->absolute + FURTHEST_MOVE <= 2 * (uint64_t)FURTHEST_MOVE;
}
