#include "cmd/pd-decode/file/sample_fields.h"

#define WORD sizeof(uint64_t)
#define READ_TIMES (READ_TIME_ENABLED | READ_TIME_RUNNING)
/* Those that follow the data source. */
#define RARE_FIELDS (FIELDS_KNOWN & ~(FIELD_TRANSACTION - 1) & ~FIELD_WEIGHT_STRUCT)

/* The two things about a branch stack that its event's attribute does not settle. */
enum branch_quirk {
	QUIRK_NONE,
	QUIRK_NO_INDEX = 1 << 0, /* with no branches to give, the kernel may leave out hw_idx */
	QUIRK_COUNTERS = 1 << 1, /* whether there are counters depends on the whole group */
};

/* Without a popcount instruction the builtin is a call, and most masks here are empty. */
static inline size_t count_bits(uint64_t mask)
{
	return mask ? __builtin_popcountll(mask) : 0;
}

static inline void skip_words(struct cursor *in, uint64_t mask)
{
	cursor_take(in, WORD * count_bits(mask));
}

static inline uint64_t word_if(struct cursor *in, uint64_t present)
{
	return present ? cursor_u64(in) : 0;
}

static inline void parse_fixed(struct cursor *in, uint64_t type, struct sample_fields *out)
{
	word_if(in, type & FIELD_IDENTIFIER);
	out->ip = word_if(in, type & FIELD_IP);
	out->pid = type & FIELD_TID ? cursor_u32(in) : UINT32_MAX;
	out->tid = type & FIELD_TID ? cursor_u32(in) : UINT32_MAX;
	out->time = type & FIELD_TIME ? cursor_u64(in) : UINT64_MAX;
	out->address = word_if(in, type & FIELD_ADDR);
	word_if(in, type & FIELD_ID);
	word_if(in, type & FIELD_STREAM_ID);
	out->cpu = UINT32_MAX;
	if (type & FIELD_CPU) {
		out->cpu = cursor_u32(in);
		cursor_u32(in);
	}
	out->period = word_if(in, type & FIELD_PERIOD);
}

/* In a group the times come once, in front; otherwise they follow the value. */
static size_t reading_words(uint64_t format)
{
	return 1 +
	       count_bits(format & (READ_ID | READ_LOST | (format & READ_GROUP ? 0 : READ_TIMES)));
}

static inline void parse_readings(struct cursor *in, uint64_t format, struct sample_fields *out)
{
	uint64_t count = 1;
	if (format & READ_GROUP) {
		count = cursor_u64(in);
		skip_words(in, format & READ_TIMES);
	}
	out->readings = cursor_take_array(in, count, WORD * reading_words(format));
	out->reading_count = count;
}

struct reading fields_reading(const struct sample_fields *fields, const struct attr *attr,
			      uint32_t index)
{
	uint64_t format = attr->read_format;
	size_t first = index * reading_words(format);
	size_t id_at = first + 1 + (format & READ_GROUP ? 0 : count_bits(format & READ_TIMES));
	return (struct reading){
		.value = word_at(fields->readings, first, fields->big_endian),
		.id = format & READ_ID ? word_at(fields->readings, id_at, fields->big_endian) : 0,
	};
}

static inline void parse_branches(struct cursor *in, uint64_t filter, unsigned quirks,
				  struct sample_fields *out)
{
	uint64_t count = cursor_u64(in);
	if (filter & FILTER_HW_INDEX && (count || !(quirks & QUIRK_NO_INDEX)))
		cursor_u64(in);
	out->branches = cursor_take_array(in, count, BRANCH_ENTRY_SIZE);
	out->branch_count = count;
	if (!(filter & FILTER_COUNTERS) != !(quirks & QUIRK_COUNTERS))
		cursor_take_array(in, count, WORD);
}

static inline enum regs_abi parse_registers(struct cursor *in, uint64_t mask,
					    const uint8_t **registers)
{
	uint64_t abi = cursor_u64(in);
	if (abi > REGS_ABI_64)
		in->overran = true;
	*registers = abi ? cursor_take(in, WORD * count_bits(mask)) : NULL;
	return *registers ? (enum regs_abi)abi : REGS_ABI_NONE;
}

static inline void parse_user_stack(struct cursor *in, struct sample_fields *out)
{
	uint64_t reserved = cursor_u64(in);
	out->stack = cursor_take(in, reserved);
	/* The kernel omits the second length when it reserved nothing. */
	uint64_t filled = word_if(in, reserved);
	if (filled > reserved)
		in->overran = true;
	out->stack_size = filled;
}

static void parse_rare(struct cursor *in, const struct attr *attr, struct sample_fields *out)
{
	const uint64_t type = attr->sample_type;
	word_if(in, type & FIELD_TRANSACTION);
	const uint8_t *unused;
	if (type & FIELD_REGS_INTR)
		parse_registers(in, attr->interrupt_registers, &unused);
	out->physical_address = word_if(in, type & FIELD_PHYS_ADDR);
	out->cgroup = word_if(in, type & FIELD_CGROUP);
	out->data_page_size = word_if(in, type & FIELD_DATA_PAGE_SIZE);
	out->code_page_size = word_if(in, type & FIELD_CODE_PAGE_SIZE);
	uint64_t aux_size = word_if(in, type & FIELD_AUX);
	cursor_take(in, aux_size);
	out->aux_size = aux_size;
}

static inline void parse_tail(struct cursor *in, const struct attr *attr, struct sample_fields *out)
{
	const uint64_t type = attr->sample_type;
	out->weight = out->physical_address = out->cgroup = 0;
	out->data_page_size = out->code_page_size = 0;
	out->instruction_latency = out->aux_size = 0;
	if (type & (FIELD_WEIGHT | FIELD_WEIGHT_STRUCT)) {
		const uint64_t word = cursor_u64(in);
		out->weight = type & FIELD_WEIGHT_STRUCT ? (uint32_t)word : word;
		out->instruction_latency = type & FIELD_WEIGHT_STRUCT ? (uint16_t)(word >> 32) : 0;
	}
	out->data_source = word_if(in, type & FIELD_DATA_SRC);
	if (unlikely(type & RARE_FIELDS))
		parse_rare(in, attr, out);
}

static enum fields_fit parse_as(const struct attr *attr, const struct record *record,
				unsigned quirks, struct sample_fields *out)
{
	const uint64_t type = attr->sample_type;
	struct cursor in = record_body(record);
	out->mode = record->misc & MODE_MASK;
	out->big_endian = record->big_endian;
	out->readings = out->branches = out->registers = out->stack = NULL;
	out->reading_count = out->branch_count = out->stack_size = 0;
	out->abi = REGS_ABI_NONE;

	parse_fixed(&in, type, out);
	if (type & FIELD_READ)
		parse_readings(&in, attr->read_format, out);
	uint64_t chain_size = word_if(&in, type & FIELD_CALLCHAIN);
	out->chain = cursor_take_array(&in, chain_size, WORD);
	out->chain_size = chain_size;
	out->raw_size = type & FIELD_RAW ? cursor_u32(&in) : 0;
	out->raw = cursor_take(&in, out->raw_size);
	if (type & FIELD_BRANCH_STACK)
		parse_branches(&in, attr->branch_filter, quirks, out);
	if (type & FIELD_REGS_USER)
		out->abi = parse_registers(&in, attr->user_registers, &out->registers);
	if (type & FIELD_STACK_USER)
		parse_user_stack(&in, out);
	parse_tail(&in, attr, out);

	if (in.overran)
		return FIELDS_MALFORMED;
	/* Fields that are newer than we are have always been added at the end. */
	return !in.left || type & ~(uint64_t)FIELDS_KNOWN ? FIELDS_EXACT : FIELDS_WITH_SPARE;
}

enum fields_fit fields_parse(const struct events *events, uint32_t event,
			     const struct record *record, struct sample_fields *out)
{
	const struct attr *attr = &events->list.items[event].attr;
	enum fields_fit fit = parse_as(attr, record, QUIRK_NONE, out);
	if (likely(fit == FIELDS_EXACT) || !(attr->sample_type & FIELD_BRANCH_STACK))
		return fit;
	if (parse_as(attr, record, QUIRK_NO_INDEX, out) == FIELDS_EXACT)
		return FIELDS_EXACT;
	if (events->branch_counters && parse_as(attr, record, QUIRK_COUNTERS, out) == FIELDS_EXACT)
		return FIELDS_EXACT;
	return parse_as(attr, record, QUIRK_NONE, out);
}
