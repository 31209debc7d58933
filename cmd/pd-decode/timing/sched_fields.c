#include "cmd/pd-decode/timing/sched_fields.h"

/* In common_flags: a hardware interrupt, a soft one and a non-maskable one. */
#define INTERRUPT_FLAGS (0x08 | 0x10 | 0x40)
#define LETTERS_SINCE_4_14 "SDTtXZPI"

/* The format prints the state from a table of entries such as { 0x02, "D" }. */
static void find_letters(struct sched_layout *layout)
{
	for (const char *at = layout->format->print; (at = strchr(at, '{')); at++) {
		char *end;
		const unsigned long bit = strtoul(at + 1, &end, 0);
		end += strspn(end, ", ");
		if (__builtin_popcountl(bit) == 1 && bit < 1 << STATE_BITS && end[0] == '"' &&
		    end[1] && end[2] == '"')
			layout->letters[__builtin_ctzl(bit)] = end[1];
	}
	if (!layout->letters[0])
		memcpy(layout->letters, LETTERS_SINCE_4_14, sizeof(LETTERS_SINCE_4_14));
}

bool sched_layout_find(struct sched_layout *layout, const struct trace_format *format,
		       bool is_switch)
{
	*layout = (struct sched_layout){ .format = format };
	if (!format)
		return false;
	layout->own_tid = trace_format_field(format, is_switch ? "prev_pid" : "common_pid");
	layout->other_tid = trace_format_field(format, is_switch ? "next_pid" : "pid");
	if (!is_switch) {
		layout->flags = trace_format_field(format, "common_flags");
		return layout->other_tid;
	}
	layout->state = trace_format_field(format, "prev_state");
	find_letters(layout);
	return layout->other_tid && layout->state;
}

static enum thread_state state_of_letter(char letter)
{
	switch (letter) {
	case '\0': /* a bit beyond the table marks a preemption, whatever the others say */
		return STATE_PREEMPTED;
	case 'S':
		return STATE_SLEEPING;
	case 'D':
		return STATE_DISK;
	case 'T':
		return STATE_STOPPED;
	case 't':
		return STATE_TRACED;
	case 'P':
		return STATE_PARKED;
	case 'I':
	case 'N':
		return STATE_IDLE;
	case 'X':
	case 'x':
	case 'Z':
		return STATE_DEAD;
	default: /* it only says how the thread may be woken */
		return STATE_NONE;
	}
}

/* Older kernels set several bits, of which the highest says the most. */
static enum thread_state state_of(const struct sched_layout *layout, uint64_t bits)
{
	if (!bits || bits >> STATE_BITS)
		return STATE_PREEMPTED;
	enum thread_state state = STATE_SLEEPING;
	for (; bits; bits &= bits - 1)
		state = state_of_letter(layout->letters[__builtin_ctzll(bits)]) ?: state;
	return state;
}

static inline uint64_t read_field(const struct sched_layout *layout,
				  const struct trace_field *field,
				  const struct sample_fields *fields, bool *whole)
{
	if (!field)
		return 0;
	struct cursor bytes =
		trace_field_bytes(layout->format, field, fields->raw, fields->raw_size);
	const uint64_t value = trace_field_item(field, &bytes);
	*whole &= !bytes.overran;
	return value;
}

__attribute__((flatten)) bool sched_fields_read(const struct sched_layout *layout,
						const struct sample_fields *fields,
						struct sched_fields *out)
{
	bool whole = true;
	out->own_tid = read_field(layout, layout->own_tid, fields, &whole);
	out->other_tid = read_field(layout, layout->other_tid, fields, &whole);
	out->state = state_of(layout, read_field(layout, layout->state, fields, &whole));
	out->in_interrupt = read_field(layout, layout->flags, fields, &whole) & INTERRUPT_FLAGS;
	return whole;
}
