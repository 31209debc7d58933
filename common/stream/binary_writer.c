#include "common/stream/binary_writer.h"

#include <endian.h>

#include "common/io/sniff.h"
#include "common/stream/short_branches.h"
#include "common/stream/space_slots.h"

/* A batch is one bytes record and the records that use it. It should fit in the reader's cache. */
#define BATCH_STACK_BYTES ((size_t)512 << 10)
#define BATCH_RECORD_BYTES ((size_t)128 << 10)
/* Past this, both ends forget their stacks. Sending one again costs less than missing the cache. */
#define STACKS_ENOUGH_BYTES ((size_t)128 << 10)

#define DATA_FIELDS                                                                                \
	(SAMPLE_HAS_ADDRESS | SAMPLE_HAS_WEIGHT | SAMPLE_HAS_DATA_SOURCE | SAMPLE_HAS_DATA_PLACE)

/* Where the stack bytes of the current batch are. */
enum batch {
	BATCH_WRITTEN, /* gone ahead already, so no other bytes may overtake the waiting records */
	BATCH_IN_FILE,
	BATCH_COPIED,
};

/* Dictionary number -> number in the stream; 0 if not sent yet. */
struct numbering {
	VEC(uint32_t) of;
	uint32_t last;
};

struct binary_writer {
	struct dictionary *dict;
	struct output *output;
	struct buffer *records;
	bool too_large;

	uint32_t frame_epoch;
	struct numbering strings, events, modules, frames, jumps;
	bool jumps_renumbered; /* some jump has another number in the stream */
	VEC(struct branch) renumbered;
	VEC(const struct shift *) sent_shifts; /* by module */
	struct interner new_stacks; /* those without a serial, by dictionary frame numbers */
	VEC(uint32_t) new_stack_numbers;
	VEC(uint32_t) lone_frame_stacks; /* those of one frame need no hashing: by that frame */
	VEC(frame_id) leaves; /* of the stacks sent; their own frames are seldom in the cache */
	size_t stack_bytes;
	struct stack_memo stack_memo; /* the others */
	struct sent_spaces spaces;
	VEC(uint32_t) numbers; /* of the stack or the branches being written */

	enum batch batch;
	size_t batch_bytes;
	VEC(struct iovec) parts;
	struct buffer copies;
};

#define DEFINE_PUT(bits)                                                                           \
	static inline char *put##bits(char *at, uint##bits##_t value)                              \
	{                                                                                          \
		value = htole##bits(value);                                                        \
		memcpy(at, &value, sizeof(value));                                                 \
		return at + sizeof(value);                                                         \
	}
DEFINE_PUT(32)
DEFINE_PUT(64)

static inline uint32_t head(struct binary_writer *out, unsigned type, size_t size)
{
	out->too_large |= size > LARGEST_RECORD;
	return type | (uint32_t)size << 8;
}

/* Adds a record or a field, and returns its body for the caller to fill. */
static inline char *add(struct binary_writer *out, unsigned type, size_t size)
{
	char *at = buffer_room(out->records, HEAD_SIZE + size);
	out->records->size += HEAD_SIZE + size;
	return put32(at, head(out, type, size));
}

struct binary_writer *binary_writer_new(struct dictionary *dict, struct output *output)
{
	struct binary_writer *out = xcalloc(1, sizeof(*out));
	out->dict = dict;
	out->output = output;
	out->records = output_buffer(output);
	out->frame_epoch = dict->frame_epoch;

	char version[4];
	put32(version, STREAM_VERSION | STREAM_MINOR_VERSION << 16);
	buffer_add_text(out->records, BINARY_STREAM_MAGIC);
	buffer_add(out->records, version, sizeof(version));
	return out;
}

static void forget_stacks(struct binary_writer *out)
{
	stack_memo_release(&out->stack_memo);
	out->leaves.count = out->stack_bytes = 0;
	interner_release(&out->new_stacks);
	out->new_stack_numbers.count = out->lone_frame_stacks.count = 0;
}

static void forget_all(struct binary_writer *out)
{
	struct numbering *const all[] = { &out->strings, &out->events, &out->modules, &out->frames,
					  &out->jumps };
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		vec_release(&all[i]->of);
		all[i]->last = 0;
	}
	out->jumps_renumbered = false;
	vec_release(&out->sent_shifts);
	forget_stacks(out);
	sent_spaces_release(&out->spaces);
	out->frame_epoch = out->dict->frame_epoch;
}

void binary_writer_free(struct binary_writer *out)
{
	if (!out)
		return;
	forget_all(out);
	vec_release(&out->new_stack_numbers);
	vec_release(&out->lone_frame_stacks);
	vec_release(&out->leaves);
	vec_release(&out->numbers);
	vec_release(&out->renumbered);
	vec_release(&out->parts);
	buffer_release(&out->copies);
	free(out);
}

typedef void definer(struct binary_writer *out, uint32_t id);

static inline uint32_t number_of(struct binary_writer *out, struct numbering *numbering,
				 uint32_t id, definer *define)
{
	if (likely(id < numbering->of.count && numbering->of.items[id]))
		return numbering->of.items[id];
	define(out, id);
	return *vec_at(&numbering->of, id) = ++numbering->last;
}

static void define_string(struct binary_writer *out, string_id id)
{
	struct interned text = out->dict->strings.entries.items[id];
	memcpy(add(out, RECORD_STRING, text.size), text.bytes, text.size);
}

static inline uint32_t string_number(struct binary_writer *out, string_id id)
{
	return id ? number_of(out, &out->strings, id, define_string) : 0;
}

static void define_event(struct binary_writer *out, event_id id)
{
	const struct event *event = &out->dict->events.items[id];
	uint32_t name = string_number(out, event->name), unit = string_number(out, event->unit);
	put64(put32(put32(add(out, RECORD_EVENT, 16), name), unit), event->branch_filter);
}

static void define_module(struct binary_writer *out, module_id id)
{
	const struct module *module = &out->dict->modules.items[id];
	uint32_t strings[] = { module->name, module->path, module->build_id, module->anchor,
			       module->release };
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		strings[i] = string_number(out, strings[i]);

	char *at = put32(add(out, RECORD_MODULE, 64), module->kind);
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		at = put32(at, strings[i]);
	at = put32(put32(at, module->device_major), module->device_minor);
	at = put64(put64(at, module->inode), module->base);
	put64(put32(put32(at, module->pid), module->inode_generation), module->size);
}

static uint32_t module_number(struct binary_writer *out, module_id id)
{
	return id ? number_of(out, &out->modules, id, define_module) : 0;
}

/* Apart from the module, which may have been sent before its file was found. */
static void update_shifts(struct binary_writer *out, module_id id)
{
	const struct shifts shifts = dictionary_shifts(out->dict, id);
	if (!shifts.count || *vec_at(&out->sent_shifts, id) == shifts.items)
		return;
	out->sent_shifts.items[id] = shifts.items;
	const uint32_t module = module_number(out, id);
	char *at = put32(add(out, RECORD_SHIFTS, 4 + shifts.count * SHIFT_SIZE), module);
	for (size_t i = 0; i < shifts.count; i++)
		at = put64(put64(at, shifts.items[i].from), shifts.items[i].by);
}

static void define_frame(struct binary_writer *out, frame_id id)
{
	const struct frame *frame = &out->dict->frames.items[id];
	const struct symbol *symbol = &frame->symbol;
	uint32_t module = module_number(out, frame->module);
	update_shifts(out, frame->module);
	uint32_t linkage_name = string_number(out, frame_location(frame, 0).linkage_name);
	uint32_t twin = string_number(out, symbol->twin);
	for (uint32_t i = 0; i < symbol->level_count; i++) {
		string_number(out, symbol->levels[i].function);
		string_number(out, symbol->levels[i].file);
		string_number(out, symbol->levels[i].linkage_name);
	}

	size_t symbol_size = symbol->level_count
				     ? 12 + (size_t)symbol->level_count * (LEVEL_SIZE + 4)
			     : symbol->start ? 8
					     : 0;
	char *at = add(out, RECORD_FRAME, 20 + symbol_size);
	at = put64(put32(put32(at, module), frame->flags), frame->offset);
	at = put32(at, symbol->level_count);
	if (symbol->level_count)
		at = put64(put32(put32(at, linkage_name), twin), symbol->start);
	else if (symbol->start)
		put64(at, symbol->start);
	for (uint32_t i = 0; i < symbol->level_count; i++) {
		const struct location *level = &symbol->levels[i];
		at = put32(at, string_number(out, level->function));
		at = put32(at, string_number(out, level->file));
		at = put32(put32(at, level->line), level->column);
		at = put32(put32(at, level->discriminator), level->declaration_line);
	}
	for (uint32_t i = 1; i < symbol->level_count; i++)
		at = put32(at, string_number(out, symbol->levels[i].linkage_name));
}

static inline uint32_t frame_number(struct binary_writer *out, frame_id id)
{
	return number_of(out, &out->frames, id, define_frame);
}

static void define_jump(struct binary_writer *out, jump_id id)
{
	const struct jump *jump = &out->dict->jumps.items[id];
	uint32_t from = frame_number(out, jump->from), to = frame_number(out, jump->to);
	char *at = put32(put32(add(out, RECORD_JUMP, JUMP_SIZE), from), to);
	at[0] = (char)jump->flags;
	at[1] = (char)jump->type;
	out->jumps_renumbered |= id != out->jumps.last + 1;
}

static uint32_t define_stack(struct binary_writer *out, const struct stack *stack)
{
	const frame_id *frames = stack->frames;
	const size_t depth = stack->depth;
	vec_reserve(&out->numbers, depth);
	uint32_t *numbers = out->numbers.items;
	for (size_t i = 0; i < depth; i++)
		numbers[i] = htole32(frame_number(out, frames[i]));
	memcpy(add(out, RECORD_STACK, depth * 4), numbers, depth * 4);
	out->stack_bytes += depth * 4;
	vec_push(&out->leaves, stack->frames[0]);
	return out->leaves.count;
}

static uint32_t stack_number(struct binary_writer *out, const struct stack *stack)
{
	if (unlikely(out->stack_bytes >= STACKS_ENOUGH_BYTES)) {
		add(out, RECORD_RESET_STACKS, 0);
		forget_stacks(out);
	}
	/* The stage before has made those with a serial distinct already. */
	if (stack->serial || stack->depth == 1) {
		uint32_t *memo = stack->serial ? stack_memo_at(&out->stack_memo, stack)
					       : vec_at(&out->lone_frame_stacks, stack->frames[0]);
		if (!*memo)
			*memo = define_stack(out, stack);
		return *memo;
	}
	uint32_t index =
		interner_add(&out->new_stacks, stack->frames, stack->depth * sizeof(frame_id));
	if (index == out->new_stack_numbers.count)
		vec_push(&out->new_stack_numbers, define_stack(out, stack));
	return out->new_stack_numbers.items[index];
}

static uint32_t space_slot(struct binary_writer *out, const struct addrspace *space)
{
	struct space_update update = sent_spaces_update(&out->spaces, space);
	if (update.clear_first)
		put32(add(out, RECORD_SPACE, 4), update.slot);
	for (size_t i = 0; i < update.count; i++) {
		const struct mapping *map = &update.maps[i];
		uint32_t module = module_number(out, map->module);
		char *at = put32(put32(add(out, RECORD_MAP, 36), update.slot), module);
		at = put64(put64(put64(at, map->start), map->end), map->offset);
		put32(at, map->executable);
	}
	return update.slot;
}

static bool write_bytes_record(struct binary_writer *out, struct error *err)
{
	char bytes_head[HEAD_SIZE];
	put32(bytes_head, head(out, RECORD_BYTES, out->batch_bytes));
	struct iovec own[] = { { bytes_head, sizeof(bytes_head) },
			       { out->copies.bytes, out->copies.size } };
	size_t part_count = out->parts.count;
	out->batch_bytes = out->copies.size = out->parts.count = 0;
	return output_write_parts(out->output, own, own[1].iov_len ? 2 : 1, false, err) &&
	       output_write_parts(out->output, out->parts.items, part_count, true, err);
}

bool binary_writer_flush(struct binary_writer *out, struct error *err)
{
	if (out->too_large || out->batch_bytes > LARGEST_RECORD)
		return fail(err,
			    "a name, stack or sample is larger than a stream's limit of 16 MiB");
	return (!out->batch_bytes || write_bytes_record(out, err)) &&
	       output_flush(out->output, err);
}

bool binary_writer_offer(struct binary_writer *out, struct error *err)
{
	if (out->batch_bytes || out->too_large)
		return binary_writer_flush(out, err);
	return output_offer(out->output, err);
}

bool binary_writer_forward(struct binary_writer *out, struct input *from, uint32_t size,
			   struct error *err)
{
	if ((out->batch_bytes || out->too_large) && !binary_writer_flush(out, err))
		return false;
	out->batch = BATCH_WRITTEN;
	put32(buffer_room(out->records, HEAD_SIZE), head(out, RECORD_BYTES, size));
	out->records->size += HEAD_SIZE;
	return input_forward(from, out->output, size, err);
}

/* Puts the sample's stack bytes in the batch, and says where. */
static bool batch_stack_bytes(struct binary_writer *out, const struct user_state *user,
			      uint32_t *offset, struct error *err)
{
	*offset = user->stack_size ? user->stack_offset : 0;
	if (!user->stack || !user->stack_size)
		return true;
	enum batch batch = user->stack_in_file ? BATCH_IN_FILE : BATCH_COPIED;
	if (batch != out->batch && !binary_writer_flush(out, err))
		return false;
	out->batch = batch;
	*offset = out->batch_bytes;
	out->batch_bytes += user->stack_size;
	if (batch == BATCH_IN_FILE)
		vec_push(&out->parts, (struct iovec){ (void *)user->stack, user->stack_size });
	else
		buffer_add(&out->copies, user->stack, user->stack_size);
	return true;
}

static void add_user_state(struct binary_writer *out, const struct user_state *user, uint32_t slot,
			   uint32_t offset)
{
	size_t count = __builtin_popcountll(user->register_mask);
	char *at = put32(put32(add(out, FIELD_USER_STATE, 28 + 8 * count), user->arch), slot);
	at = put32(put32(put32(at, offset), user->stack_size), user->stack_limit);
	at = put64(at, user->register_mask);
	for (size_t i = 0; i < count; i++)
		at = put64(at, user->registers[i]);
}

/* False if some branch does not fit in a word. */
static bool number_short_branches(struct binary_writer *out, const struct sample *sample)
{
	const size_t count = out->numbers.count = sample->branch_count;
	vec_reserve(&out->numbers, count);
	if (likely(!out->jumps_renumbered &&
		   short_branches_pack(sample->branches, count, out->jumps.last,
				       out->numbers.items)))
		return true;
	vec_reserve(&out->renumbered, count);
	struct branch *renumbered = out->renumbered.items;
	for (size_t i = 0; i < count; i++) {
		const struct branch branch = sample->branches[i];
		renumbered[i] =
			(struct branch){ number_of(out, &out->jumps, branch.jump, define_jump),
					 branch.cycles };
	}
	return short_branches_pack(renumbered, count, out->jumps.last, out->numbers.items);
}

/* Defines what the branches need, leaves their field's body in out->numbers, and gives its type. */
static enum field_type number_branches(struct binary_writer *out, const struct sample *sample)
{
	if (likely(number_short_branches(out, sample)))
		return FIELD_SHORT_BRANCHES;
	out->numbers.count = 0;
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct jump *jump = &out->dict->jumps.items[sample->branches[i].jump];
		vec_push(&out->numbers, htole32(frame_number(out, jump->from)));
		vec_push(&out->numbers, htole32(frame_number(out, jump->to)));
		vec_push(&out->numbers, htole32(sample->branches[i].cycles | jump->flags << 16 |
						(uint32_t)jump->type << 24));
	}
	return FIELD_BRANCHES;
}

static inline void add_data_fields(struct binary_writer *out, const struct sample *sample)
{
	if (sample->has & SAMPLE_HAS_ADDRESS)
		put64(add(out, FIELD_ADDRESS, 8), sample->address);
	if (sample->has & SAMPLE_HAS_WEIGHT)
		put64(add(out, FIELD_WEIGHT, 8), sample->weight);
	if (sample->has & SAMPLE_HAS_DATA_SOURCE)
		put64(add(out, FIELD_DATA_SOURCE, 8), sample->data_source);
	if (unlikely(sample->has & SAMPLE_HAS_DATA_PLACE)) {
		const uint32_t module = module_number(out, sample->data_module);
		put64(put32(add(out, FIELD_DATA_PLACE, 12), module), sample->data_offset);
	}
}

static void add_fields(struct binary_writer *out, const struct sample *sample, uint32_t ip,
		       uint32_t raw_format, enum field_type branch_field)
{
	if (sample->count != 1)
		put64(add(out, FIELD_COUNT, 8), sample->count);
	if (ip)
		put32(add(out, FIELD_IP, 4), ip);
	if (sample->stack_needed)
		put32(add(out, FIELD_STACK_NEEDED, 4), sample->stack_needed);
	if (sample->has & SAMPLE_HAS_FP_CHAIN)
		add(out, FIELD_FP_CHAIN, 0);
	if (branch_field)
		memcpy(add(out, branch_field, out->numbers.count * 4), out->numbers.items,
		       out->numbers.count * 4);
	if (sample->has & DATA_FIELDS)
		add_data_fields(out, sample);
	if (sample->raw_size)
		memcpy(add(out, FIELD_RAW, sample->raw_size), sample->raw, sample->raw_size);
	if (raw_format)
		put32(add(out, FIELD_RAW_FORMAT, 4), raw_format);
	if (sample->labels.size)
		memcpy(add(out, FIELD_LABELS, sample->labels.size), sample->labels.bytes,
		       sample->labels.size);
}

static void follow_dictionary(struct binary_writer *out)
{
	if (likely(out->frame_epoch == out->dict->frame_epoch))
		return;
	add(out, RECORD_RESET, 0);
	forget_all(out);
}

bool binary_writer_put(struct binary_writer *out, const struct sample *sample, struct error *err)
{
	follow_dictionary(out);
	bool has_user_state = sample->has & SAMPLE_HAS_USER_STATE;
	uint32_t offset = 0;
	if (has_user_state && !batch_stack_bytes(out, &sample->user, &offset, err))
		return false;

	/* Definitions first: none may land inside the sample's record. */
	uint32_t slot = has_user_state ? space_slot(out, sample->user.space) : 0;
	uint32_t event = number_of(out, &out->events, sample->event, define_event);
	uint32_t comm = string_number(out, sample->comm);
	uint32_t raw_format = string_number(out, sample->raw_format);
	if (unlikely(sample->has & SAMPLE_HAS_DATA_PLACE))
		module_number(out, sample->data_module);
	uint32_t stack = stack_number(out, &sample->stack);
	uint32_t ip =
		sample->ip == out->leaves.items[stack - 1] ? 0 : frame_number(out, sample->ip);
	enum field_type branch_field = sample->branch_count ? number_branches(out, sample) : 0;

	size_t start = out->records->size;
	char *at = put64(put64(add(out, RECORD_SAMPLE, SAMPLE_SIZE), sample->time), sample->period);
	at = put32(put32(put32(put32(at, event), sample->cpu), sample->pid), sample->tid);
	put32(put32(put32(at, comm), stack), sample->stop);
	add_fields(out, sample, ip, raw_format, branch_field);
	if (has_user_state)
		add_user_state(out, &sample->user, slot, offset);
	put32(out->records->bytes + start,
	      head(out, RECORD_SAMPLE, out->records->size - start - HEAD_SIZE));

	if (likely(out->batch_bytes < BATCH_STACK_BYTES && out->records->size < BATCH_RECORD_BYTES))
		return true;
	return binary_writer_offer(out, err);
}

static bool put_listing(struct binary_writer *out, const struct stored_listing *listing,
			struct error *err)
{
	const uint32_t module = module_number(out, listing->module);
	const uint32_t name = string_number(out, listing->name);
	char *at = add(out, RECORD_CODE, CODE_SIZE + listing->size);
	memcpy(put64(put32(put32(at, module), name), listing->start), listing->text, listing->size);
	return out->records->size < BATCH_RECORD_BYTES || binary_writer_flush(out, err);
}

bool binary_writer_end(struct binary_writer *out, struct error *err)
{
	follow_dictionary(out);
	vec_each(&out->dict->remarks.listings, listing)
		if (!put_listing(out, listing, err))
			return false;
	vec_each(&out->dict->remarks.origins.keys, origin)
		memcpy(add(out, RECORD_ORIGIN, origin->size), origin->bytes, origin->size);
	vec_each(&out->dict->remarks.notes, note) {
		uint32_t kind = string_number(out, note->kind),
			 text = string_number(out, note->text);
		uint32_t module = module_number(out, note->module);
		put64(put32(put32(put32(add(out, RECORD_NOTE, 20), kind), text), module),
		      note->count);
	}
	add(out, RECORD_END, 0);
	return binary_writer_flush(out, err);
}
