#include "common/stream/text_reader.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/sample/listing_store.h"
#include "common/sample/origin.h"
#include "common/stream/space_slots.h"
#include "common/stream/text_edits.h"

/* clang-format off */
enum field {
	TIME, EVENT, CPU, PID, TID, COMM, PERIOD, DSO, SYM, STACK, BRANCHES,
	FIXED_FIELDS,
	COUNT = FIXED_FIELDS, STOP, STACK_NEEDED, CHAIN, UNIT, BRANCH_FILTER, ADDR, WEIGHT, DATA_SRC, RAW,
	FORMAT, CYCLES, BRANCH_FLAGS, BRANCH_TYPES, FROM, TO, FRAMES, IP, MODULES,
	ARCH, SPACE, REGS, STACK_LIMIT, STACK_BYTES, MODULE, DATA_PLACE, SHIFTS,
	ALL_FIELDS,
};

static const char *const FIELD_NAMES[ALL_FIELDS] = {
	"time", "event", "cpu", "pid", "tid", "comm", "period", "dso", "sym", "stack", "branches",
	"count", "stop", "stack_needed", "chain", "unit", "branch_filter", "addr", "weight", "data_src", "raw",
	"format", "cycles", "branch_flags", "branch_types", "from", "to", "frames", "ip", "modules",
	"arch", "space", "regs", "stack_limit", "stack_bytes", "module", "data_place", "shifts",
};
/* clang-format on */

struct text_reader {
	struct dictionary *dict;
	struct input *input;
	const struct reader_options *options;
	uint64_t streams_begun, streams_ended;
	struct received_spaces spaces;
	struct pairmap formats; /* from the name on a #format line to its string */

	/* Of the current line. */
	char *fields[ALL_FIELDS];
	struct value_parser parser;
	struct stack_fields stack;
	struct branch_fields branches;
	struct text_edits *edits;
	VEC(char *) label_fields;
	VEC(struct label)
	line_labels; /* one for each of those, with no value if it does not count */
	struct buffer labels, raw, stack_bytes;
	uint64_t registers[64];
};

struct text_reader *text_reader_new(struct dictionary *dict, struct input *input,
				    const struct reader_options *options)
{
	struct text_reader *in = xcalloc(1, sizeof(*in));
	in->dict = in->parser.dict = dict;
	in->input = input;
	in->options = options;
	in->edits = text_edits_new(dict);
	return in;
}

void text_reader_free(struct text_reader *in)
{
	if (!in)
		return;
	received_spaces_release(&in->spaces);
	pairmap_release(&in->formats);
	value_parser_release(&in->parser);
	vec_release(&in->stack.names);
	vec_release(&in->stack.details);
	vec_release(&in->branches.names);
	vec_release(&in->branches.from);
	vec_release(&in->branches.to);
	vec_release(&in->branches.values);
	vec_release(&in->stack.ip);
	text_edits_free(in->edits);
	vec_release(&in->label_fields);
	vec_release(&in->line_labels);
	buffer_release(&in->labels);
	buffer_release(&in->raw);
	buffer_release(&in->stack_bytes);
	free(in);
}

static char *next_field(char **line)
{
	return strsep(line, "\t");
}

static void split_named_fields(struct text_reader *in, char *rest)
{
	memset(in->fields + FIXED_FIELDS, 0, (ALL_FIELDS - FIXED_FIELDS) * sizeof(*in->fields));
	in->label_fields.count = 0;
	for (char *value; (value = next_field(&rest));) {
		if (*value == '@') {
			vec_push(&in->label_fields, value);
			continue;
		}
		const char *name = strsep(&value, "=");
		for (size_t i = FIXED_FIELDS; value && i < ALL_FIELDS; i++)
			if (name[0] == FIELD_NAMES[i][0] && !strcmp(name, FIELD_NAMES[i]))
				in->fields[i] = value;
	}
}

/* The field's text, or NULL if it has no value. Faults from here on are blamed on it. */
static char *field(struct text_reader *in, enum field which)
{
	in->parser.field = FIELD_NAMES[which];
	return is_no_value(in->fields[which]) ? NULL : in->fields[which];
}

static uint32_t read_id(struct text_reader *in, enum field which)
{
	const char *text = field(in, which);
	return text && strcmp(text, "-1") ? value_decimal(&in->parser, text, NO_ID) : NO_ID;
}

static void read_bytes(struct text_reader *in, enum field which, struct buffer *bytes)
{
	const char *text = field(in, which);
	bytes->size = 0;
	if (text && !parse_hex_bytes(text, bytes))
		value_fault(&in->parser, text, "pairs of hexadecimal digits");
}

static event_id read_event(struct text_reader *in)
{
	struct event event = { 0 };
	event.name = value_string(&in->parser, field(in, EVENT));
	if (!event.name)
		value_fault(&in->parser, "-", "a name");
	event.unit = value_string(&in->parser, field(in, UNIT));
	event.branch_filter = value_hex(&in->parser, field(in, BRANCH_FILTER));
	return remarks_add_event(in->options->remarks, in->dict, &event);
}

/* A script sets a label by appending a field, so the last field of each name counts. */
static void unpack_label_fields(struct text_reader *in)
{
	struct interner names = { 0 };
	in->parser.field = "label";
	for (size_t i = in->label_fields.count; i--;) {
		char *name = in->label_fields.items[i] + 1, *equals = strchr(name, '=');
		if (!equals || equals == name) {
			value_fault(&in->parser, name - 1, "of the form @NAME=VALUE");
			break;
		}
		*equals = '\0';
		struct label *label = vec_at(&in->line_labels, i);
		*label = (struct label){ .name = text_unescape(name) };
		const size_t known = names.keys.count;
		if (in->label_fields.count > 1 && interner_add(&names, name, strlen(name)) < known)
			continue;
		label->is_number = text_is_label_number(equals + 1);
		label->value = is_no_value(equals + 1) ? NULL : text_unescape(equals + 1);
	}
	interner_release(&names);
}

static struct labels read_labels(struct text_reader *in)
{
	in->labels.size = in->line_labels.count = 0;
	unpack_label_fields(in);
	vec_each(&in->line_labels, label)
		if (label->value && *label->value && *label->name)
			labels_add(&in->labels, *label);
	return labels_in(&in->labels);
}

static void read_values(struct text_reader *in, struct sample *sample)
{
	struct value_parser *parser = &in->parser;
	const char *time = field(in, TIME);
	if (time && !parse_seconds(time, &sample->time))
		value_fault(parser, time, "a number of seconds");
	sample->event = read_event(in);
	sample->cpu = read_id(in, CPU);
	sample->pid = read_id(in, PID);
	sample->tid = read_id(in, TID);
	sample->comm = value_string(parser, field(in, COMM));
	if (!field(in, PERIOD))
		value_fault(parser, in->fields[PERIOD], "a whole number");
	sample->period = value_decimal(parser, field(in, PERIOD), UINT64_MAX);
	sample->count = field(in, COUNT) ? value_decimal(parser, in->fields[COUNT], UINT64_MAX) : 1;
	if (!sample->count)
		value_fault(parser, in->fields[COUNT], "1 or more");
	for (enum stop_reason stop = 0; field(in, STOP) && stop < STOP_REASON_COUNT; stop++)
		if (!strcmp(in->fields[STOP], stop_reason_name(stop)))
			sample->stop = stop;
	sample->stack_needed = value_decimal(parser, field(in, STACK_NEEDED), UINT32_MAX);

	sample->has =
		(field(in, ADDR) ? SAMPLE_HAS_ADDRESS : 0) |
		(field(in, CHAIN) && !strcmp(in->fields[CHAIN], "fp") ? SAMPLE_HAS_FP_CHAIN : 0) |
		(field(in, WEIGHT) ? SAMPLE_HAS_WEIGHT : 0) |
		(field(in, DATA_SRC) ? SAMPLE_HAS_DATA_SOURCE : 0);
	sample->address = value_hex(parser, field(in, ADDR));
	sample->weight = value_decimal(parser, field(in, WEIGHT), UINT64_MAX);
	sample->data_source = value_hex(parser, field(in, DATA_SRC));
	read_bytes(in, RAW, &in->raw);
	sample->raw = (const uint8_t *)in->raw.bytes;
	sample->raw_size = in->raw.size;
	/* The labels say the same, so a sample can do without a #format line that was dropped. */
	uint64_t format;
	if (field(in, FORMAT) && parse_hex(in->fields[FORMAT], &format))
		sample->raw_format = pairmap_get(&in->formats, format, 0);
}

static void read_stack(struct text_reader *in, struct sample *sample)
{
	struct value_parser *parser = &in->parser;
	struct stack_fields *stack = &in->stack;
	stack->dso = value_string(parser, field(in, DSO));
	stack->sym = value_string(parser, field(in, SYM));
	stack->names.count = 0;
	for (char *list = field(in, STACK); list;) {
		char *name = strsep(&list, ";");
		/* Deleting a name with sub() leaves its separator behind. */
		if (*name)
			vec_push(&stack->names, value_string(parser, name));
	}
	value_frame_list(parser, field(in, FRAMES), &stack->details);
	value_frame_list(parser, field(in, IP), &stack->ip);
	text_edits_stack(in->edits, stack, sample);
}

static void read_data_place(struct text_reader *in, struct sample *sample)
{
	char *parts = field(in, DATA_PLACE);
	if (!parts)
		return;
	sample->data_module = value_listed_module(&in->parser, strsep(&parts, "|"));
	if (is_no_value(parts))
		value_fault(&in->parser, in->fields[DATA_PLACE], "of the form MODULE|0xOFFSET");
	sample->data_offset = value_hex(&in->parser, strsep(&parts, "|"));
	sample->has |= SAMPLE_HAS_DATA_PLACE;
}

static void read_branch_values(struct text_reader *in)
{
	char *cycles = field(in, CYCLES), *flags = field(in, BRANCH_FLAGS);
	char *types = field(in, BRANCH_TYPES);
	in->branches.values.count = 0;
	while (cycles || flags || types) {
		struct branch_values values = { 0 };
		in->parser.field = FIELD_NAMES[CYCLES];
		values.cycles = value_decimal(&in->parser, strsep(&cycles, ";"), MOST_CYCLES);
		values.flags = value_flags(strsep(&flags, ";"), BRANCH_FLAG_LETTERS);
		in->parser.field = FIELD_NAMES[BRANCH_TYPES];
		values.type = value_decimal(&in->parser, strsep(&types, ";"), UINT8_MAX);
		vec_push(&in->branches.values, values);
	}
}

static void read_branches(struct text_reader *in, struct sample *sample)
{
	struct value_parser *parser = &in->parser;
	struct branch_fields *branches = &in->branches;
	branches->names.count = 0;
	for (char *list = field(in, BRANCHES); list;) {
		char *to = strsep(&list, ";"), *from = strsep(&to, ">");
		if (!to && !*from)
			continue;
		if (!to || strchr(to, '>'))
			value_fault(parser, to ? to : from, "part of a FROM>TO pair");
		vec_push(&branches->names, value_string(parser, from));
		vec_push(&branches->names, value_string(parser, to));
	}
	if (!branches->names.count)
		return;
	value_frame_list(parser, field(in, FROM), &branches->from);
	value_frame_list(parser, field(in, TO), &branches->to);
	read_branch_values(in);
	text_edits_branches(in->edits, branches, sample);
}

static struct addrspace **read_space(struct text_reader *in, const char *slot)
{
	struct addrspace **space =
		received_spaces_at(&in->spaces, value_decimal(&in->parser, slot, UINT32_MAX));
	if (!space)
		value_fault(
			&in->parser, slot,
			"a slot begun by a #space line; until pd-unwind has run, keep the # lines and their order");
	return space;
}

static void read_user_state(struct text_reader *in, struct sample *sample)
{
	struct user_state *user = &sample->user;
	for (enum arch arch = 0; field(in, ARCH) && arch < ARCH_COUNT; arch++)
		if (!strcmp(in->fields[ARCH], arch_name(arch)))
			user->arch = arch;
	/* A stage that only passes the state on can do without what has lost its maps. */
	uint64_t slot = value_decimal(&in->parser, field(in, SPACE), UINT32_MAX);
	if (in->options->stack_bytes != STACK_BYTES_READ && !received_spaces_at(&in->spaces, slot))
		return;
	struct addrspace **space = read_space(in, field(in, SPACE));
	user->space = space ? *space : NULL;

	char *list = field(in, REGS);
	user->register_mask = value_hex(&in->parser, strsep(&list, ";"));
	for (int i = 0; i < __builtin_popcountll(user->register_mask); i++) {
		if (!list)
			value_fault(&in->parser, in->fields[REGS],
				    "followed by a value for each bit");
		in->registers[i] = value_hex(&in->parser, strsep(&list, ";"));
	}
	user->registers = in->registers;
	user->stack_limit = value_decimal(&in->parser, field(in, STACK_LIMIT), UINT32_MAX);
	read_bytes(in, STACK_BYTES, &in->stack_bytes);
	user->stack = (const uint8_t *)in->stack_bytes.bytes;
	user->stack_size = in->stack_bytes.size;
	sample->has |= SAMPLE_HAS_USER_STATE;
}

static void read_sample(struct text_reader *in, char *line, struct sample *sample)
{
	for (size_t i = 0; i < FIXED_FIELDS; i++) {
		in->fields[i] = next_field(&line);
		if (!in->fields[i]) {
			error_set(
				&in->parser.fault,
				"a sample has at least %d fields, split by tabs, and this line has %zu%s",
				FIXED_FIELDS, i, i == 1 ? "; in awk, set OFS to a tab" : "");
			return;
		}
	}
	split_named_fields(in, line);
	if (in->options->streaming && dictionary_is_full(in->dict))
		dictionary_forget(in->dict);

	*sample = (struct sample){ .time = NO_TIME };
	read_values(in, sample);
	sample->labels = read_labels(in);
	value_module_list(&in->parser, field(in, MODULES));
	value_shift_list(&in->parser, field(in, SHIFTS));
	read_stack(in, sample);
	read_branches(in, sample);
	read_data_place(in, sample);
	if (in->options->stack_bytes != STACK_BYTES_SKIP && field(in, REGS))
		read_user_state(in, sample);
	else if (field(in, REGS))
		sample->has |= SAMPLE_HAD_USER_STATE;
}

static void read_version(struct text_reader *in, char *version)
{
	const char *major = strsep(&version, ".");
	uint64_t number = value_decimal(&in->parser, major, UINT32_MAX);
	if (number != STREAM_VERSION)
		error_set(&in->parser.fault,
			  "this is a sample stream of version %" PRIu64
			  ", and this pd reads version %d; use a newer pd",
			  number, STREAM_VERSION);
	in->streams_begun++;
}

static void read_map(struct text_reader *in, char *rest)
{
	struct addrspace **space = read_space(in, next_field(&rest));
	struct mapping map;
	map.start = value_hex(&in->parser, next_field(&rest));
	map.end = value_hex(&in->parser, next_field(&rest));
	map.offset = value_hex(&in->parser, next_field(&rest));
	map.executable = value_flags(next_field(&rest), "x");
	map.module = value_module(&in->parser, next_field(&rest));
	dictionary_keep_module(in->dict, map.module);
	if (space)
		addrspace_map(space, &map);
}

static void read_note(struct text_reader *in, char *rest)
{
	struct note note;
	note.kind = value_string(&in->parser, next_field(&rest));
	note.text = value_string(&in->parser, next_field(&rest));
	split_named_fields(in, rest);
	note.module = value_module(&in->parser, field(in, MODULE));
	note.count = value_decimal(&in->parser, field(in, COUNT), UINT64_MAX);
	remarks_add_note(in->options->remarks, in->dict, note);
}

/* Earlier releases took any such line for a comment, so one that is malformed still is. */
static void read_format(struct text_reader *in, char *rest)
{
	uint64_t name;
	if (parse_hex(next_field(&rest), &name) && rest)
		pairmap_put(&in->formats, name, 0,
			    dictionary_add_string(in->dict, text_unescape(next_field(&rest))));
}

/* Likewise one that does not begin as it should. */
static void read_listing(struct text_reader *in, char *rest)
{
	char *module = next_field(&rest), *name = next_field(&rest), *start = next_field(&rest);
	struct stored_listing listing;
	if (!rest || !strchr(module, '|') || !parse_hex(start, &listing.start))
		return;
	listing.module = value_module(&in->parser, module);
	listing.name = value_string(&in->parser, name);
	listing.text = xstrdup(rest);
	listing.size = strlen(rest);
	remarks_add_listing_text(in->options->remarks, in->dict, listing);
}

static void read_hash_line(struct text_reader *in, char *rest)
{
	const char *name = in->parser.field = strsep(&rest, "\t ");
	bool wants_maps = in->options->stack_bytes != STACK_BYTES_SKIP;
	if (!strcmp(name, TEXT_STREAM_NAME)) {
		read_version(in, next_field(&rest));
	} else if (!strcmp(name, "#end")) {
		in->streams_ended++;
	} else if (!strcmp(name, "#note")) {
		read_note(in, rest);
	} else if (rest && !strcmp(name, "#origin")) {
		remarks_add_origin(in->options->remarks, rest);
	} else if (rest && !strcmp(name, "#format")) {
		read_format(in, rest);
	} else if (!strcmp(name, "#code")) {
		read_listing(in, rest);
	} else if (wants_maps && !strcmp(name, "#map")) {
		read_map(in, rest);
	} else if (wants_maps && !strcmp(name, "#space")) {
		uint64_t slot =
			value_decimal(&in->parser, next_field(&rest), ADDRESS_SPACE_SLOTS - 1);
		received_spaces_clear(&in->spaces, in->dict, slot);
	}
}

bool text_reader_next(struct text_reader *in, struct sample *sample, struct error *err)
{
	for (char *line; (line = input_line(in->input, err));) {
		bool is_sample = !text_is_hash_line(line);
		if (is_sample)
			read_sample(in, line, sample);
		else
			read_hash_line(in, line);
		if (error_is_set(&in->parser.fault))
			return input_fail(in->input, err, "%s", in->parser.fault.message);
		if (is_sample)
			return true;
	}
	if (in->streams_begun > in->streams_ended)
		remarks_say(in->options->remarks, in->dict, NOTE_DAMAGE, 0,
			    "%s has no #end line, so it is cut and samples may be missing",
			    input_name(in->input));
	return false;
}
