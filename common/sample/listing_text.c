/* A listing as text, which is the same in both encodings of a stream. */
#include "common/base/text.h"
#include "common/sample/listing.h"

/* By enum insn_kind, and by enum source_state. */
#define KIND_LETTERS "-jcrd"
#define STATE_LETTERS "-nx"
#define CONDITIONAL_LETTER '?'
#define SEPARATORS ";|"

/* The names, paths and source lines that places refer to by number. */
struct text_list {
	struct pairmap numbers; /* by the text's address, since equal ones are kept once */
	struct buffer field;
};

static void put_number(struct buffer *out, const char *before, uint64_t number)
{
	buffer_add_text(out, before);
	buffer_add_decimal(out, number);
}

static void put_address(struct buffer *out, const char *before, uint64_t address)
{
	buffer_add_text(out, before);
	buffer_add_text(out, address == NO_ADDRESS ? "-" : "0x");
	if (address != NO_ADDRESS)
		buffer_add_hex(out, address);
}

static void put_text_number(struct buffer *out, struct text_list *texts, const char *text)
{
	uint64_t number = pairmap_get(&texts->numbers, (uintptr_t)text, 0);
	if (!number && text && *text) {
		number = texts->numbers.count + 1;
		pairmap_put(&texts->numbers, (uintptr_t)text, 0, number);
		buffer_add_text(&texts->field, number > 1 ? ";" : "\ttexts=");
		text_escape(&texts->field, text, SEPARATORS);
	}
	put_number(out, "|", number);
}

static void put_places(const struct listing *listing, const struct dictionary *dict,
		       struct buffer *out)
{
	struct text_list texts = { 0 };
	for (size_t i = 1; i < listing->places.count; i++) {
		const struct source_place *place = &listing->places.items[i];
		const struct location *location = &place->location;
		put_number(out, i > 1 ? ";" : "\tplaces=", place->outer);
		put_text_number(out, &texts, dictionary_string(dict, location->function));
		put_text_number(out, &texts, dictionary_string(dict, location->linkage_name));
		put_text_number(out, &texts, dictionary_string(dict, location->file));
		put_number(out, "|", location->line);
		put_number(out, "|", location->discriminator);
		put_number(out, "|", location->declaration_line);
		put_text_number(out, &texts, place->source);
		buffer_add_char(out, '|');
		buffer_add_char(out, STATE_LETTERS[place->source_state]);
	}
	buffer_add(out, texts.field.bytes, texts.field.size);
	buffer_release(&texts.field);
	pairmap_release(&texts.numbers);
}

void listing_encode(const struct listing *listing, const struct dictionary *dict,
		    struct buffer *text)
{
	if (!listing->insns.count) {
		buffer_add_text(text, "why=");
		text_escape(text, listing->why_not, NULL);
		return;
	}
	const struct insn *last = &listing->insns.items[listing->insns.count - 1];
	put_address(text, "vaddr=", listing->vaddr);
	put_number(text, "\tsize=", (uint64_t)last->offset + last->size);
	if (listing->local_rank)
		put_number(text, "\tlocal=", listing->local_rank);
	vec_each(&listing->insns, insn) {
		put_number(text, insn->offset ? ";" : "\tinsns=", insn->size);
		buffer_add_char(text, '|');
		buffer_add_char(text, KIND_LETTERS[insn->kind]);
		if (insn->is_conditional)
			buffer_add_char(text, CONDITIONAL_LETTER);
		put_address(text, "|", insn->target);
		put_number(text, "|", insn->place);
		buffer_add_char(text, '|');
		text_escape(text, insn->text, SEPARATORS);
	}
	put_places(listing, dict, text);
}

/* Remembers a fault and goes on with zeros, so that it is checked once. */
struct listing_parser {
	struct listing *listing;
	struct dictionary *dict;
	VEC(const char *) texts; /* by number, less 1 */
	VEC(string_id) strings; /* by number; 0 until it is needed */
	bool is_malformed;
};

static char *next_part(struct listing_parser *parser, char **parts)
{
	parser->is_malformed |= !*parts;
	return strsep(parts, "|");
}

static uint32_t read_number(struct listing_parser *parser, const char *text, uint64_t most)
{
	uint64_t number;
	if (text && parse_u64(text, &number) && number <= most)
		return number;
	parser->is_malformed = true;
	return 0;
}

static uint32_t next_number(struct listing_parser *parser, char **parts, uint64_t most)
{
	return read_number(parser, next_part(parser, parts), most);
}

static uint64_t read_address(struct listing_parser *parser, const char *text)
{
	uint64_t address = NO_ADDRESS;
	parser->is_malformed |= !text || (strcmp(text, "-") && !parse_hex(text, &address));
	return address;
}

/* A letter of a later version reads as the first. */
static uint8_t letter_index(const char *text, const char *letters)
{
	const char *letter = text && *text ? strchr(letters, *text) : NULL;
	return letter ? letter - letters : 0;
}

static const char *keep_text(struct listing_parser *parser, char *escaped)
{
	const char *text = escaped ? text_unescape(escaped) : "";
	return listing_keep(parser->listing, text, strlen(text));
}

static string_id next_string(struct listing_parser *parser, char **parts)
{
	const uint32_t number = next_number(parser, parts, parser->texts.count);
	string_id *string = vec_at(&parser->strings, number);
	if (number && !*string)
		*string = dictionary_add_string(parser->dict, parser->texts.items[number - 1]);
	return *string;
}

static void read_place(struct listing_parser *parser, char *parts)
{
	struct source_place place = { 0 };
	place.outer = next_number(parser, &parts, parser->listing->places.count - 1);
	place.location.function = next_string(parser, &parts);
	place.location.linkage_name = next_string(parser, &parts);
	place.location.file = next_string(parser, &parts);
	place.location.line = next_number(parser, &parts, UINT32_MAX);
	place.location.discriminator = next_number(parser, &parts, UINT32_MAX);
	place.location.declaration_line = next_number(parser, &parts, UINT32_MAX);
	const uint32_t source = next_number(parser, &parts, parser->texts.count);
	place.source = source ? parser->texts.items[source - 1] : NULL;
	place.source_state = letter_index(next_part(parser, &parts), STATE_LETTERS);
	vec_push(&parser->listing->places, place);
}

/* Returns where the next one starts. */
static uint32_t read_insn(struct listing_parser *parser, char *parts, uint32_t offset)
{
	struct insn insn = { .offset = offset };
	insn.size = next_number(parser, &parts, UINT32_MAX - offset);
	const char *kind = next_part(parser, &parts);
	insn.kind = letter_index(kind, KIND_LETTERS);
	insn.is_conditional = kind && strchr(kind, CONDITIONAL_LETTER);
	insn.target = read_address(parser, next_part(parser, &parts));
	insn.place = next_number(parser, &parts, parser->listing->places.count - 1);
	insn.text = keep_text(parser, next_part(parser, &parts));
	parser->is_malformed |= !insn.size;
	vec_push(&parser->listing->insns, insn);
	return offset + insn.size;
}

enum listing_field {
	WHY,
	VADDR,
	SIZE,
	LOCAL,
	TEXTS,
	PLACES,
	INSNS,
	LISTING_FIELD_COUNT
};

static void split_fields(char *text, char *fields[LISTING_FIELD_COUNT])
{
	static const char *const NAMES[LISTING_FIELD_COUNT] = {
		"why", "vaddr", "size", "local", "texts", "places", "insns",
	};
	for (char *value; (value = strsep(&text, "\t"));) {
		const char *name = strsep(&value, "=");
		for (size_t i = 0; i < LISTING_FIELD_COUNT; i++)
			if (!strcmp(name, NAMES[i]))
				fields[i] = value;
	}
}

bool listing_decode(struct listing *listing, struct dictionary *dict, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *fields[LISTING_FIELD_COUNT] = { 0 };
	split_fields(copy, fields);
	struct listing_parser parser = { listing, dict, .is_malformed = false };
	if (!fields[INSNS]) {
		listing->why_not = keep_text(&parser, fields[WHY]);
		return *listing->why_not;
	}
	listing->vaddr = read_address(&parser, fields[VADDR]);
	listing->local_rank = read_number(&parser, fields[LOCAL] ?: "0", UINT32_MAX);
	while (fields[TEXTS])
		vec_push(&parser.texts, keep_text(&parser, strsep(&fields[TEXTS], ";")));
	while (fields[PLACES])
		read_place(&parser, strsep(&fields[PLACES], ";"));
	uint32_t size = 0;
	while (fields[INSNS])
		size = read_insn(&parser, strsep(&fields[INSNS], ";"), size);
	vec_release(&parser.texts);
	vec_release(&parser.strings);
	return size == read_number(&parser, fields[SIZE], UINT32_MAX) && !parser.is_malformed;
}
