#include "common/stream/binary_reader.h"

#include "common/base/cursor.h"
#include "common/base/process.h"
#include "common/io/sniff.h"
#include "common/sample/listing_store.h"
#include "common/sample/origin.h"
#include "common/stream/binary_writer.h"
#include "common/stream/short_branches.h"
#include "common/stream/space_slots.h"
#include "common/stream/writer.h"

/* Number in the stream, less one -> dictionary number. */
typedef VEC(uint32_t) numbering;

/* Small, since samples visit these at random. A stack's frames start where the last one's end. */
struct stored_stack {
	uint32_t end;
	frame_id leaf; /* here too, since most samples need no other frame */
};

struct binary_reader {
	struct dictionary *dict;
	struct input *input;
	struct input_bytes *held;
	const struct reader_options *options;
	struct binary_writer *forward_to;
	bool in_stream;
	const char *fault; /* in the current record */

	numbering strings, events, modules, frames, jumps;
	bool jumps_renumbered; /* some jump has another number in the dictionary */
	VEC(struct stored_stack) stacks;
	VEC(frame_id) stack_frames;
	uint64_t first_serial;
	struct received_spaces spaces;

	uint32_t bytes_size;
	struct buffer bytes;
	VEC(struct location) levels;
	VEC(struct branch) branches;
	uint64_t registers[64];
};

struct binary_reader *binary_reader_new(struct dictionary *dict, struct input *input,
					const struct reader_options *options)
{
	struct binary_reader *in = xcalloc(1, sizeof(*in));
	in->dict = dict;
	in->input = input;
	in->held = input_bytes(input);
	in->options = options;
	/* Forwarding would keep the memory of samples that are then dropped. */
	if (options->stack_bytes == STACK_BYTES_FORWARD && !options->inputs.selection &&
	    !options->inputs.conditions)
		in->forward_to = writer_binary(options->forward_to);
	return in;
}

void binary_reader_free(struct binary_reader *in)
{
	if (!in)
		return;
	vec_release(&in->strings);
	vec_release(&in->events);
	vec_release(&in->modules);
	vec_release(&in->frames);
	vec_release(&in->jumps);
	vec_release(&in->stacks);
	vec_release(&in->stack_frames);
	received_spaces_release(&in->spaces);
	buffer_release(&in->bytes);
	vec_release(&in->levels);
	vec_release(&in->branches);
	free(in);
}

static inline uint32_t load_u32(const uint8_t *bytes)
{
	struct cursor word = cursor_over(bytes, 4);
	return cursor_u32(&word);
}

static inline uint32_t look_up(struct binary_reader *in, const numbering *known, uint32_t number)
{
	const size_t index = (size_t)number - 1;
	if (likely(index < known->count))
		return known->items[index];
	in->fault = "refers to something that was never defined";
	return 0;
}

static inline uint32_t read_optional(struct binary_reader *in, const numbering *known,
				     struct cursor *body)
{
	uint32_t number = cursor_u32(body);
	return number ? look_up(in, known, number) : 0;
}

static inline string_id read_string(struct binary_reader *in, struct cursor *body)
{
	return read_optional(in, &in->strings, body);
}

/* A value from a later version reads as 0, which is each enumeration's "none" or "other". */
static inline uint32_t read_enum(struct cursor *body, uint32_t count)
{
	uint32_t value = cursor_u32(body);
	return value < count ? value : 0;
}

static void define_event(struct binary_reader *in, struct cursor *body)
{
	struct event event = { 0 };
	event.name = read_string(in, body);
	event.unit = read_string(in, body);
	event.branch_filter = cursor_u64(body);
	if (!event.name)
		in->fault = "is an event without a name";
	const event_id id = remarks_add_event(in->options->remarks, in->dict, &event);
	vec_push(&in->events, id);
}

static void define_module(struct binary_reader *in, struct cursor *body)
{
	struct module module;
	module.kind = read_enum(body, MODULE_KIND_COUNT);
	module.name = read_string(in, body);
	module.path = read_string(in, body);
	module.build_id = read_string(in, body);
	module.anchor = read_string(in, body);
	module.release = read_string(in, body);
	module.device_major = cursor_u32(body);
	module.device_minor = cursor_u32(body);
	module.inode = cursor_u64(body);
	module.base = cursor_u64(body);
	module.pid = cursor_u32(body);
	module.inode_generation = cursor_u32(body);
	module.size = body->left >= sizeof(uint64_t) ? cursor_u64(body) : 0;
	vec_push(&in->modules, dictionary_add_module(in->dict, &module));
}

static void read_symbol(struct binary_reader *in, struct cursor *body, uint32_t level_count,
			struct symbol *symbol)
{
	const string_id linkage_name = read_string(in, body);
	symbol->twin = read_string(in, body);
	symbol->start = cursor_u64(body);
	in->levels.count = 0;
	while (in->levels.count < level_count && !body->overran) {
		struct location level;
		level.function = read_string(in, body);
		level.file = read_string(in, body);
		level.line = cursor_u32(body);
		level.column = cursor_u32(body);
		level.discriminator = cursor_u32(body);
		level.declaration_line = cursor_u32(body);
		level.linkage_name = in->levels.count ? 0 : linkage_name;
		vec_push(&in->levels, level);
	}
	for (size_t i = 1; i < in->levels.count && body->left >= sizeof(uint32_t); i++)
		in->levels.items[i].linkage_name = read_string(in, body);
	symbol->levels = in->levels.items;
	symbol->level_count = in->levels.count;
}

static void define_frame(struct binary_reader *in, struct cursor *body)
{
	struct frame frame = { 0 };
	frame.module = read_optional(in, &in->modules, body);
	frame.flags = cursor_u32(body) & FRAME_FLAGS_KNOWN;
	frame.offset = cursor_u64(body);
	uint32_t level_count = cursor_u32(body);
	if (level_count)
		read_symbol(in, body, level_count, &frame.symbol);
	else if (body->left >= sizeof(uint64_t))
		frame.symbol.start = cursor_u64(body);
	vec_push(&in->frames, dictionary_add_frame(in->dict, &frame));
}

/* A branch spelled out has its cycles after its two frames. */
static jump_id read_jump(struct binary_reader *in, struct cursor *body, uint32_t *cycles)
{
	struct jump jump;
	jump.from = look_up(in, &in->frames, cursor_u32(body));
	jump.to = look_up(in, &in->frames, cursor_u32(body));
	if (cycles)
		*cycles = cursor_u16(body);
	jump.flags = cursor_u8(body) & BRANCH_FLAGS_KNOWN;
	jump.type = cursor_u8(body);
	return dictionary_add_jump(in->dict, &jump);
}

static void define_jump(struct binary_reader *in, struct cursor *body)
{
	jump_id id = read_jump(in, body, NULL);
	vec_push(&in->jumps, id);
	in->jumps_renumbered |= id != in->jumps.count;
}

static void define_stack(struct binary_reader *in, struct cursor *body)
{
	size_t first = in->stack_frames.count, depth = body->left / 4;
	if (!depth || body->left % 4 || first + depth > UINT32_MAX) {
		in->fault = "is not a whole stack, or one too many";
		return;
	}
	vec_reserve(&in->stack_frames, first + depth);
	frame_id *frames = in->stack_frames.items + first;
	/* Local copies stay in registers. */
	const numbering known = in->frames;
	const uint8_t *numbers = body->at;
	for (size_t i = 0; i < depth; i++)
		frames[i] = look_up(in, &known, load_u32(numbers + 4 * i));
	in->stack_frames.count += depth;
	vec_push(&in->stacks, (struct stored_stack){ first + depth, frames[0] });
}

static struct addrspace **read_space(struct binary_reader *in, struct cursor *body)
{
	struct addrspace **space = received_spaces_at(&in->spaces, cursor_u32(body));
	if (!space)
		in->fault = "refers to an address space that was never begun";
	return space;
}

static void add_mapping(struct binary_reader *in, struct cursor *body)
{
	struct addrspace **space = read_space(in, body);
	struct mapping map;
	map.module = read_optional(in, &in->modules, body);
	map.start = cursor_u64(body);
	map.end = cursor_u64(body);
	map.offset = cursor_u64(body);
	map.executable = cursor_u32(body) & 1;
	if (space)
		addrspace_map(space, &map);
}

static void add_note(struct binary_reader *in, struct cursor *body)
{
	struct note note;
	note.kind = read_string(in, body);
	note.text = read_string(in, body);
	note.module = read_optional(in, &in->modules, body);
	note.count = cursor_u64(body);
	remarks_add_note(in->options->remarks, in->dict, note);
}

static void add_origin(struct binary_reader *in, struct cursor body)
{
	AUTO_FREE char *origin = xstrndup((const char *)body.at, body.left);
	remarks_add_origin(in->options->remarks, origin);
}

static void set_shifts(struct binary_reader *in, struct cursor *body)
{
	const module_id module = look_up(in, &in->modules, cursor_u32(body));
	struct shift items[MOST_SHIFTS];
	size_t count = 0;
	for (; body->left && count < MOST_SHIFTS; count++) {
		items[count].from = cursor_u64(body);
		items[count].by = cursor_u64(body);
	}
	if (body->left || !dictionary_set_shifts(in->dict, module, (struct shifts){ items, count }))
		in->fault = "has shifts that are too many or out of order";
}

static void add_listing(struct binary_reader *in, struct cursor *body)
{
	struct stored_listing listing;
	listing.module = read_optional(in, &in->modules, body);
	listing.name = read_string(in, body);
	listing.start = cursor_u64(body);
	if (body->overran)
		return;
	listing.text = xstrndup((const char *)body->at, body->left);
	listing.size = strlen(listing.text);
	remarks_add_listing_text(in->options->remarks, in->dict, listing);
}

static void reset_stacks(struct binary_reader *in)
{
	in->stacks.count = in->stack_frames.count = 0;
	in->first_serial = dictionary_stamp(in->dict) << 32;
}

static void reset(struct binary_reader *in)
{
	in->strings.count = in->events.count = in->modules.count = in->frames.count = 0;
	in->jumps.count = 0;
	in->jumps_renumbered = false;
	reset_stacks(in);
	received_spaces_release(&in->spaces);
	if (in->options->streaming && in->dict->frames.count > 1)
		dictionary_forget(in->dict);
}

static struct branch *begin_branches(struct binary_reader *in, size_t size, size_t branch_size,
				     struct sample *sample)
{
	if (size % branch_size)
		in->fault = "holds part of a branch";
	sample->branch_count = size / branch_size;
	vec_reserve(&in->branches, sample->branch_count);
	sample->branches = in->branches.items;
	return in->branches.items;
}

static void read_branches(struct binary_reader *in, struct cursor field, struct sample *sample)
{
	struct branch *branches = begin_branches(in, field.left, BRANCH_SIZE, sample);
	for (uint32_t i = 0; i < sample->branch_count; i++)
		branches[i].jump = read_jump(in, &field, &branches[i].cycles);
}

static void read_short_branches(struct binary_reader *in, struct cursor field,
				struct sample *sample)
{
	struct branch *branches = begin_branches(in, field.left, SHORT_BRANCH_SIZE, sample);
	const size_t count = sample->branch_count;
	if (likely(short_branches_unpack(field.at, count, in->jumps.count, branches) &&
		   !in->jumps_renumbered))
		return;
	const numbering known = in->jumps;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		branches[i].jump = look_up(in, &known, branches[i].jump);
}

static void read_user_state(struct binary_reader *in, struct cursor *field, struct sample *sample)
{
	struct user_state *user = &sample->user;
	user->arch = read_enum(field, ARCH_COUNT);
	struct addrspace **space = read_space(in, field);
	user->stack_offset = cursor_u32(field);
	user->stack_size = cursor_u32(field);
	user->stack_limit = cursor_u32(field);
	user->register_mask = cursor_u64(field);
	for (int i = 0, count = __builtin_popcountll(user->register_mask); i < count; i++)
		in->registers[i] = cursor_u64(field);
	user->registers = in->registers;
	user->space = space ? *space : NULL;
	if ((uint64_t)user->stack_offset + user->stack_size > in->bytes_size)
		in->fault = "refers to stack bytes that were never sent";
	else if (!in->forward_to && user->stack_size)
		user->stack = (const uint8_t *)in->bytes.bytes + user->stack_offset;
	sample->has |= SAMPLE_HAS_USER_STATE;
}

static void read_field(struct binary_reader *in, enum field_type type, struct cursor *field,
		       struct sample *sample)
{
	switch (type) {
	case FIELD_COUNT:
		sample->count = cursor_u64(field);
		if (!sample->count)
			in->fault = "is a sample with a count of 0";
		break;
	case FIELD_IP:
		sample->ip = look_up(in, &in->frames, cursor_u32(field));
		break;
	case FIELD_STACK_NEEDED:
		sample->stack_needed = cursor_u32(field);
		break;
	case FIELD_FP_CHAIN:
		sample->has |= SAMPLE_HAS_FP_CHAIN;
		break;
	case FIELD_BRANCHES:
		read_branches(in, *field, sample);
		break;
	case FIELD_SHORT_BRANCHES:
		read_short_branches(in, *field, sample);
		break;
	case FIELD_ADDRESS:
		sample->address = cursor_u64(field);
		sample->has |= SAMPLE_HAS_ADDRESS;
		break;
	case FIELD_WEIGHT:
		sample->weight = cursor_u64(field);
		sample->has |= SAMPLE_HAS_WEIGHT;
		break;
	case FIELD_DATA_SOURCE:
		sample->data_source = cursor_u64(field);
		sample->has |= SAMPLE_HAS_DATA_SOURCE;
		break;
	case FIELD_DATA_PLACE:
		sample->data_module = read_optional(in, &in->modules, field);
		sample->data_offset = cursor_u64(field);
		sample->has |= SAMPLE_HAS_DATA_PLACE;
		break;
	case FIELD_RAW:
		sample->raw = field->at;
		sample->raw_size = field->left;
		break;
	case FIELD_RAW_FORMAT:
		sample->raw_format = read_string(in, field);
		break;
	case FIELD_LABELS:
		sample->labels = (struct labels){ (const char *)field->at, field->left };
		if (!labels_are_sound(sample->labels))
			in->fault = "is a sample with a malformed label";
		break;
	case FIELD_USER_STATE:
		if (in->options->stack_bytes != STACK_BYTES_SKIP)
			read_user_state(in, field, sample);
		else
			sample->has |= SAMPLE_HAD_USER_STATE;
		break;
	}
}

/* Field by field: clearing the whole structure takes a slow string instruction. */
static inline void clear_optional_fields(struct sample *sample)
{
	sample->count = 1;
	sample->stack_needed = sample->branch_count = sample->has = sample->raw_size = 0;
	sample->address = sample->weight = sample->data_source = 0;
	sample->branches = NULL;
	sample->raw = NULL;
	sample->raw_format = 0;
	sample->labels = (struct labels){ 0 };
	sample->user = (struct user_state){ 0 };
}

static inline void read_sample(struct binary_reader *in, struct cursor *body, struct sample *sample)
{
	struct cursor fixed = cursor_over(cursor_take(body, SAMPLE_SIZE), SAMPLE_SIZE);
	if (unlikely(!fixed.at))
		return;
	clear_optional_fields(sample);
	sample->time = cursor_u64(&fixed);
	sample->period = cursor_u64(&fixed);
	sample->event = look_up(in, &in->events, cursor_u32(&fixed));
	sample->cpu = cursor_u32(&fixed);
	sample->pid = cursor_u32(&fixed);
	sample->tid = cursor_u32(&fixed);
	sample->comm = read_string(in, &fixed);
	uint32_t number = cursor_u32(&fixed);
	sample->stop = read_enum(&fixed, STOP_REASON_COUNT);
	if (unlikely(!number || number > in->stacks.count)) {
		in->fault = "refers to a stack that was never defined";
		return;
	}
	const struct stored_stack *stack = &in->stacks.items[number - 1];
	uint32_t first = number > 1 ? stack[-1].end : 0;
	sample->stack = (struct stack){ in->stack_frames.items + first, stack->end - first,
					in->first_serial + number };
	sample->ip = stack->leaf;

	while (body->left) {
		uint32_t head = cursor_u32(body);
		struct cursor field = cursor_over(cursor_take(body, head >> 8), head >> 8);
		if (body->overran)
			return;
		read_field(in, head & 0xff, &field, sample);
		body->overran = field.overran;
		if (field.overran)
			return;
	}
}

static void read_other(struct binary_reader *in, enum record_type type, struct cursor body)
{
	switch (type) {
	case RECORD_STRING:
		vec_push(&in->strings,
			 dictionary_add_passing(in->dict, (const char *)body.at, body.left));
		break;
	case RECORD_EVENT:
		define_event(in, &body);
		break;
	case RECORD_MODULE:
		define_module(in, &body);
		break;
	case RECORD_FRAME:
		define_frame(in, &body);
		break;
	case RECORD_JUMP:
		define_jump(in, &body);
		break;
	case RECORD_STACK:
		define_stack(in, &body);
		break;
	case RECORD_SPACE:
		if (!received_spaces_clear(&in->spaces, in->dict, cursor_u32(&body)))
			in->fault = "begins an address space in a slot that does not exist";
		break;
	case RECORD_MAP:
		add_mapping(in, &body);
		break;
	case RECORD_NOTE:
		add_note(in, &body);
		break;
	case RECORD_ORIGIN:
		add_origin(in, body);
		break;
	case RECORD_SHIFTS:
		set_shifts(in, &body);
		break;
	case RECORD_CODE:
		add_listing(in, &body);
		break;
	case RECORD_RESET_STACKS:
		reset_stacks(in);
		break;
	case RECORD_RESET:
		reset(in);
		break;
	case RECORD_END:
		in->in_stream = false;
		break;
	default:
		/* Holes in a file are zeros, so 0 is never a record. */
		if (!type)
			in->fault = "has type 0";
	}
	if (body.overran)
		in->fault = "is too short";
}

static bool cut_short(struct binary_reader *in, struct error *err)
{
	if (!error_is_set(err))
		process_end_if_interrupted();
	return input_fail(
		in->input, err,
		"the stream stops before its end mark: it is cut, or an earlier stage failed");
}

static bool take_bytes(struct binary_reader *in, uint32_t size, struct error *err)
{
	in->bytes_size = size;
	if (in->options->stack_bytes == STACK_BYTES_SKIP)
		return input_skip(in->input, size, err);
	if (in->forward_to)
		return hook_run(in->options->on_barrier, err) &&
		       binary_writer_forward(in->forward_to, in->input, size, err);
	return input_copy(in->input, buffer_room(&in->bytes, size), size, err);
}

/* Streams may follow one another, as after `cat`. */
static bool begin_stream(struct binary_reader *in, struct error *err)
{
	const size_t magic_size = strlen(BINARY_STREAM_MAGIC);
	const uint8_t *magic = input_take(in->input, magic_size, err);
	if (magic && memcmp(magic, BINARY_STREAM_MAGIC, magic_size))
		return input_fail(in->input, err, "expected the start of a binary sample stream");
	const uint8_t *version = magic ? input_take(in->input, 4, err) : NULL;
	if (!version)
		return cut_short(in, err);
	unsigned major = version[0] | version[1] << 8;
	if (major != STREAM_VERSION)
		return fail(
			err,
			"%s is a sample stream of version %u, and this pd reads version %u; use a newer pd",
			input_name(in->input), major, STREAM_VERSION);
	if (!hook_run(in->options->on_barrier, err))
		return false;
	reset(in);
	in->bytes_size = 0;
	in->in_stream = true;
	return true;
}

bool binary_reader_next(struct binary_reader *in, struct sample *sample, struct error *err)
{
	for (;;) {
		if (unlikely(!in->in_stream) &&
		    (input_at_end(in->input, err) || !begin_stream(in, err)))
			return false;
		const uint8_t *bytes = input_take_quickly(in->input, in->held, HEAD_SIZE, err);
		if (unlikely(!bytes))
			return cut_short(in, err);
		struct cursor head = cursor_over(bytes, HEAD_SIZE);
		uint32_t word = cursor_u32(&head), type = word & 0xff, size = word >> 8;
		if (type == RECORD_BYTES) {
			if (!take_bytes(in, size, err))
				return cut_short(in, err);
			continue;
		}

		struct cursor body =
			cursor_over(input_take_quickly(in->input, in->held, size, err), size);
		if (unlikely(!body.at))
			return cut_short(in, err);
		if (type == RECORD_SAMPLE)
			read_sample(in, &body, sample);
		else if (type == RECORD_RESET && !hook_run(in->options->on_barrier, err))
			return false;
		else
			read_other(in, type, body);
		if (unlikely(in->fault || body.overran))
			return input_fail(in->input, err,
					  "the stream is damaged: the record that ends here %s",
					  body.overran ? "is too short" : in->fault);
		if (type == RECORD_SAMPLE)
			return true;
	}
}
