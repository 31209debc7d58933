#include "cmd/pd-symbolize/code/lister.h"

#include "common/sample/listing_store.h"

/* The listing of a larger one would not fit in a stream. */
#define LARGEST_FUNCTION ((size_t)2 << 20)

struct lister {
	const struct dictionary *dict;
	struct disassembler *disassembler;
	struct source_files *sources;
	struct buffer text;
	locations levels;
	/* Of the function in hand. */
	const struct function_source *source;
	struct listing *listing;
	struct interner place_keys; /* numbered as the places are, less one */
	VEC(uint32_t) last_places; /* of the instruction before, by level */
};

struct lister *lister_new(const struct dictionary *dict, const source_maps *maps)
{
	struct lister *lister = xcalloc(1, sizeof(*lister));
	lister->dict = dict;
	lister->disassembler = disassembler_new();
	lister->sources = source_files_new(maps);
	return lister;
}

void lister_free(struct lister *lister)
{
	if (!lister)
		return;
	disassembler_free(lister->disassembler);
	source_files_free(lister->sources);
	buffer_release(&lister->text);
	vec_release(&lister->levels);
	vec_release(&lister->last_places);
	free(lister);
}

static void add_source(struct lister *lister, struct source_place *place, uint64_t address)
{
	const struct function_source *source = lister->source;
	const string_id file = place->location.file;
	if (!file)
		return;
	const struct source_line line = source_files_line(
		lister->sources, dictionary_string(lister->dict, file), place->location.line,
		source->witness ? source->witness(source->context, address, file)
				: (struct source_witness){ 0 });
	place->source = line.size ? listing_keep(lister->listing, line.text, line.size) : NULL;
	place->source_state = line.state;
}

static uint32_t add_place(struct lister *lister, uint32_t outer, struct location location,
			  uint64_t address)
{
	const struct {
		uint32_t outer;
		struct location location;
	} key = { outer, location };
	const uint32_t number = interner_add(&lister->place_keys, &key, sizeof(key)) + 1;
	if (number == lister->listing->places.count) {
		struct source_place place = { .outer = outer, .location = location };
		add_source(lister, &place, address);
		vec_push(&lister->listing->places, place);
	}
	return number;
}

static uint32_t place_at(struct lister *lister, uint64_t address)
{
	locations *levels = &lister->levels;
	levels->count = 0;
	lister->source->locate(lister->source->context, address, levels);
	if (levels->count == 1 && !levels->items->file && !levels->items->function)
		return 0;
	uint32_t place = 0;
	for (size_t i = 0; i < levels->count; i++) {
		struct location *level = &levels->items[i];
		level->column = 0;
		/* Neighbours share most of their levels, which spares the hashing. */
		uint32_t *last = vec_at(&lister->last_places, i);
		const struct source_place *known = &lister->listing->places.items[*last];
		if (!*last || known->outer != place ||
		    memcmp(&known->location, level, sizeof(*level)))
			*last = add_place(lister, place, *level, address);
		place = *last;
	}
	return place;
}

static void add_name(struct lister *lister, struct named_address named, uint64_t address)
{
	struct buffer *text = &lister->text;
	if (!named.name)
		return;
	buffer_add_text(text, " <");
	buffer_add_text(text, dictionary_string(lister->dict, named.name));
	if (named.is_slot)
		buffer_add_text(text, "@got");
	if (address != named.start) {
		buffer_add_text(text, "+0x");
		buffer_add_hex(text, address - named.start);
	}
	buffer_add_char(text, '>');
}

static void add_target(struct lister *lister, const struct decoded_insn *insn)
{
	const struct function_source *source = lister->source;
	const uint64_t offset = insn->target - source->code.address;
	/* A function's own name would make every loop as long as a C++ name. */
	if (offset < source->code.bytes.left && (offset || insn->kind != INSN_CALL)) {
		buffer_add_text(&lister->text, " <+0x");
		buffer_add_hex(&lister->text, offset);
		buffer_add_char(&lister->text, '>');
	} else {
		add_name(lister, source->name_code(source->context, insn->target), insn->target);
	}
}

static void add_operand_address(struct lister *lister, uint64_t address)
{
	const struct function_source *source = lister->source;
	buffer_add_text(&lister->text, " # 0x");
	buffer_add_hex(&lister->text, address);
	struct named_address named = { 0 };
	if (source->name_data)
		named = source->name_data(source->context, address);
	add_name(lister, named.name ? named : source->name_code(source->context, address), address);
}

static const char *text_of(struct lister *lister, const struct decoded_insn *insn)
{
	lister->text.size = 0;
	buffer_add_text(&lister->text, insn->text);
	if (insn->target != NO_ADDRESS)
		add_target(lister, insn);
	else if (insn->operand_address != NO_ADDRESS)
		add_operand_address(lister, insn->operand_address);
	return listing_keep(lister->listing, lister->text.bytes, lister->text.size);
}

bool lister_list(struct lister *lister, const struct function_source *source,
		 struct listing *listing, struct error *err)
{
	struct function_code code = source->code;
	if (code.bytes.left > LARGEST_FUNCTION)
		return fail(err, TOO_LARGE_TO_LIST);
	if (!disassembler_prepare(lister->disassembler, code.machine, err))
		return false;
	lister->source = source;
	lister->listing = listing;
	lister->last_places.count = 0;
	listing->vaddr = code.address;
	listing->local_rank = source->local_rank;
	for (struct decoded_insn insn; disassembler_next(lister->disassembler, &code, &insn);) {
		const uint64_t address = code.address - insn.size;
		vec_push(&listing->insns, (struct insn){ .offset = address - listing->vaddr,
							 .size = insn.size,
							 .place = place_at(lister, address),
							 .kind = insn.kind,
							 .is_conditional = insn.is_conditional,
							 .target = insn.target,
							 .text = text_of(lister, &insn) });
	}
	interner_release(&lister->place_keys);
	return true;
}
