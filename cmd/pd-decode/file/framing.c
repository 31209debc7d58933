#include "cmd/pd-decode/file/framing.h"

#include <inttypes.h>

#include "cmd/pd-decode/file/sample_fields.h"

/* How many records are followed in search of one that settles a doubt. */
#define HOPS_MOST 8
#define UNKNOWN_TYPE_MOST UINT16_MAX
/* Room for a few fields, or for padding, and then the ids that end a record. */
#define SMALL_RECORD_MOST 128
#define PREFETCH_AHEAD 6

void part_damage(const struct part *part, struct damage *damage, uint64_t offset,
		 uint64_t lost_bytes, const char *cause)
{
	damage_add(damage, lost_bytes, "%s at byte %" PRIu64 "%s%s", cause, offset,
		   part->named ? " of " : "", part->named ? part->file->name : "");
}

/* How well the contents of a whole record bear out its header. Misaligned bytes of a run of samples
 * often look like a header, and repeat as records would, so a known type alone proves nothing. */
enum evidence {
	EVIDENCE_AGAINST = -1,
	EVIDENCE_NONE,
	EVIDENCE_WEAK,
	EVIDENCE_STRONG,
	EVIDENCE_NEEDED, /* in all, to resume after damage */
};

static enum evidence evidence_of_name(const struct record *record, const char *name)
{
	size_t used = (const uint8_t *)name - record->bytes + strlen(name);
	return record->size - used <= SMALL_RECORD_MOST ? EVIDENCE_STRONG : EVIDENCE_NONE;
}

static enum evidence evidence_of_sample(const struct record *record, const struct events *events)
{
	struct sample_fields fields;
	uint32_t event = events_place(events, record).event;
	bool exact =
		event != NO_EVENT && fields_parse(events, event, record, &fields) == FIELDS_EXACT;
	return exact ? EVIDENCE_STRONG : EVIDENCE_AGAINST;
}

static enum evidence evidence_of(const struct record *record, const struct events *events)
{
	struct cursor in = record_body(record);
	struct map_record map;
	struct comm_record comm;
	struct ksymbol_record symbol;
	struct deferred_record chain;
	struct attr attr;
	switch (record->type) {
	case RECORD_SAMPLE:
		return evidence_of_sample(record, events);
	case RECORD_MMAP:
	case RECORD_MMAP2:
		return record_parse_map(record, &map) && *map.path
			       ? evidence_of_name(record, map.path)
			       : EVIDENCE_AGAINST;
	case RECORD_COMM:
		return record_parse_comm(record, &comm) ? evidence_of_name(record, comm.name)
							: EVIDENCE_AGAINST;
	case RECORD_KSYMBOL:
		return record_parse_ksymbol(record, &symbol) ? evidence_of_name(record, symbol.name)
							     : EVIDENCE_AGAINST;
	case RECORD_CALLCHAIN_DEFERRED:
		return record_parse_deferred(record, &chain) ? EVIDENCE_WEAK : EVIDENCE_AGAINST;
	case RECORD_ATTR:
		return attr_parse(&in, &attr) ? EVIDENCE_WEAK : EVIDENCE_AGAINST;
	case RECORD_FEATURE:
		return cursor_u64(&in) < FEATURE_COUNT ? EVIDENCE_WEAK : EVIDENCE_AGAINST;
	case RECORD_FINISHED_ROUND:
		return EVIDENCE_STRONG;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return record->misc ? EVIDENCE_NONE : EVIDENCE_WEAK;
	default:
		return record->size <= SMALL_RECORD_MOST ? EVIDENCE_WEAK : EVIDENCE_NONE;
	}
}

static inline uint64_t part_end(const struct part *part)
{
	return part->end < part->file->size ? part->end : part->file->size;
}

/* The bytes that start `distance` after `offset`. Those between the two stay within reach, since a
 * pipe cannot give them again. */
static inline struct cursor look(const struct framing *framing, uint64_t offset, size_t distance,
				 size_t wanted)
{
	const struct part *part = framing->part;
	struct cursor in = data_file_view(part->file, offset, distance + wanted);
	uint64_t most = offset < part->end ? part->end - offset : 0;
	if (in.left > most)
		in.left = most;
	cursor_take(&in, distance);
	return in;
}

static bool may_be_unknown_record(const struct record *record)
{
	return record->type && record->type <= UNKNOWN_TYPE_MOST &&
	       record->size >= RECORD_HEADER_SIZE && record->size % sizeof(uint32_t) == 0;
}

/* Whether a record, or the end, lies `distance` after the current offset. */
static inline bool is_boundary(const struct framing *framing, size_t distance)
{
	for (int hop = 0; hop < HOPS_MOST; hop++) {
		struct cursor in = look(framing, framing->offset, distance, RECORD_HEADER_SIZE);
		if (in.left < RECORD_HEADER_SIZE)
			return !in.overran;
		struct record next = record_at(in.at, framing->part->big_endian);
		if (likely(record_type_is_known(next.type)))
			return true;
		if (!may_be_unknown_record(&next))
			return false;
		distance += next.size;
	}
	return true;
}

/* The kernel does not clear the unused part of a stack copy, so that may hold genuine old records.
 * A run must therefore be longer than a copy, or reach a round marker, which only perf writes.
 * On failure, `doomed` is how far on every start would fail too. */
static bool can_resume_at(const struct framing *framing, uint64_t offset, size_t *doomed)
{
	const size_t longest_copy = framing->events->stack_size_most;
	int total = EVIDENCE_NONE;
	for (size_t distance = 0, hop = 0;; hop++) {
		if (distance > longest_copy && (total >= EVIDENCE_NEEDED || hop >= HOPS_MOST))
			return total >= EVIDENCE_STRONG;
		struct cursor in = look(framing, offset, distance, RECORD_HEADER_SIZE);
		if (in.left < RECORD_HEADER_SIZE)
			return total > EVIDENCE_NONE;
		struct record record = record_at(in.at, framing->part->big_endian);
		if (!record_type_is_known(record.type) || !record_size_is_possible(&record))
			return false;
		in = look(framing, offset, distance, record.size);
		record.bytes = in.at;
		if (in.left < record.size || record_payload_size(&record))
			return total >= EVIDENCE_STRONG;
		enum evidence evidence = evidence_of(&record, framing->events);
		total += evidence;
		if (evidence == EVIDENCE_AGAINST || total == EVIDENCE_NONE)
			return false;
		if (record.type == RECORD_FINISHED_ROUND && total >= EVIDENCE_NEEDED)
			return true;
		*doomed = hop >= HOPS_MOST ? distance : 0;
		distance += record.size;
	}
}

/* Moves to the next place where reading can resume, or to the end. */
static void resume(struct framing *framing)
{
	for (size_t doomed = 0;;) {
		framing->offset += 1 + doomed;
		doomed = 0;
		struct cursor in = look(framing, framing->offset, 0, RECORD_HEADER_SIZE);
		if (in.left < RECORD_HEADER_SIZE) {
			framing->offset += in.left;
			framing->ended = true;
			return;
		}
		data_file_touch(framing->part->file, framing->offset, 1);
		if (record_type_is_known(record_at(in.at, framing->part->big_endian).type) &&
		    can_resume_at(framing, framing->offset, &doomed))
			return;
	}
}

static void report_gap(struct framing *framing, uint64_t start, const char *cause)
{
	uint64_t lost = framing->offset - start;
	part_damage(framing->part, framing->damage, start, lost, cause);
	framing->gaps += lost > RECORD_HEADER_SIZE;
}

static void skip_damage(struct framing *framing, const char *cause, const char *cause_if_last)
{
	uint64_t start = framing->offset;
	resume(framing);
	report_gap(framing, start, framing->ended ? cause_if_last : cause);
}

/* The record claims more bytes than are left, which are in `rest`. */
static void skip_overlong(struct framing *framing, struct record *record, struct cursor rest)
{
	struct sample_fields fields;
	record->bytes = rest.at;
	record->size = rest.left;
	uint32_t event = events_place(framing->events, record).event;
	/* If its fields need more too then its size is right, and nothing inside it is a record. */
	if (record->type == RECORD_SAMPLE && event != NO_EVENT &&
	    fields_parse(framing->events, event, record, &fields) == FIELDS_MALFORMED) {
		framing->offset += rest.left;
		framing->ended = true;
		report_gap(framing, record->offset, "a record is cut short");
		return;
	}
	skip_damage(framing, "a record has an impossible size", "a record is cut short");
}

/* No record follows this one, so either its size is wrong, or something has overwritten what came
 * next and perhaps its own end too. Returns whether it can be trusted all the same. */
static bool salvage_before_damage(struct framing *framing, struct record *record)
{
	struct cursor in = look(framing, framing->offset, 0, record->size + RECORD_HEADER_SIZE);
	const uint8_t *after = in.at + record->size;
	bool zeros_follow =
		in.left >= record->size + RECORD_HEADER_SIZE && !word_at(after, 0, false);
	bool ends_in_zeros = !word_at(after - sizeof(uint64_t), 0, false);
	framing->kept.size = 0;
	buffer_add(&framing->kept, in.at, record->size);
	record->bytes = (const uint8_t *)framing->kept.bytes;
	record->mapped = false;

	uint64_t end = record->offset + record->size;
	resume(framing);
	/* Junk that runs to the end of a file of no stated size was appended to it. */
	bool appended = framing->ended && framing->part->end == SIZE_UNKNOWN;
	bool untouched = zeros_follow ? !ends_in_zeros : appended;
	bool trusted = framing->offset >= end && (untouched || record->type == RECORD_ATTR) &&
		       record_type_is_known(record->type) &&
		       evidence_of(record, framing->events) != EVIDENCE_AGAINST;
	report_gap(framing, trusted ? end : record->offset,
		   appended ? "something other than records starts" : "records are overwritten");
	return trusted;
}

/* Tracing data comes as part of its record; any other payload is skipped. */
static bool take_payload(struct framing *framing, struct record *record)
{
	const struct part *part = framing->part;
	uint64_t size = record->payload_size, start = record->offset + record->size;
	uint64_t limit = part_end(part);
	if (size > limit - start) {
		skip_damage(framing, "a record has an impossible size", "a record is cut short");
		return false;
	}
	framing->kept.size = 0;
	buffer_add(&framing->kept, record->bytes, record->size);
	bool wanted = record->type == RECORD_TRACING_DATA && size <= TRACING_DATA_MOST;
	struct cursor in =
		wanted ? look(framing, start, 0, size) : look(framing, start + size - 1, 0, 1);
	if (in.left < (wanted ? size : 1)) {
		part_damage(part, framing->damage, record->offset, record->size,
			    "a record is cut short");
		framing->ended = true;
		return false;
	}
	if (wanted)
		buffer_add(&framing->kept, in.at, size);
	record->bytes = (const uint8_t *)framing->kept.bytes;
	record->size = framing->kept.size;
	record->mapped = false;
	framing->offset = start + size;
	return true;
}

/* False if there is no record at the current offset, which has then moved on. */
__attribute__((noinline)) static bool take_record(struct framing *framing, struct record *record)
{
	const struct part *part = framing->part;
	struct cursor in = look(framing, framing->offset, 0, RECORD_HEADER_SIZE);
	if (unlikely(in.left < RECORD_HEADER_SIZE)) {
		if (in.left)
			part_damage(part, framing->damage, framing->offset, in.left,
				    "a record is cut short");
		framing->ended = true;
		return false;
	}
	*record = record_at(in.at, part->big_endian);
	record->offset = framing->offset;
	record->mapped = part->file->map;
	if (unlikely(!record_type_is_known(record->type)) && !is_boundary(framing, 0)) {
		skip_damage(framing, "records are overwritten",
			    "something other than records starts");
		return false;
	}
	if (unlikely(!record_size_is_possible(record))) {
		skip_damage(framing, "a record has an impossible size",
			    "a record has an impossible size");
		return false;
	}
	in = look(framing, framing->offset, 0, record->size);
	if (unlikely(in.left < record->size)) {
		skip_overlong(framing, record, in);
		return false;
	}
	record->bytes = in.at;
	if (unlikely(record->type >= RECORD_ATTR) &&
	    (record->payload_size = record_payload_size(record)))
		return take_payload(framing, record);

	/* A live recorder may be silent for long after a round, so that must not wait for more. */
	if (record->type != RECORD_FINISHED_ROUND && unlikely(!is_boundary(framing, record->size)))
		return salvage_before_damage(framing, record);
	if (!record->mapped)
		record->bytes = look(framing, framing->offset, 0, record->size).at;
	data_file_touch(part->file, framing->offset, record->size);
	framing->offset += record->size;
	return true;
}

/* What take_record() does for nearly every record: a sample in a mapped file, before another. */
static inline bool take_plain_sample(struct framing *framing, struct record *record)
{
	const struct part *part = framing->part;
	struct data_file *file = part->file;
	const uint64_t offset = framing->offset, end = part_end(part);
	if (!file->map || offset + PREFETCH_AHEAD * RECORD_SIZE_MOST > end)
		return false;
	*record = record_at(file->map + offset, part->big_endian);
	const size_t size = record->size;
	/* Samples come in runs of one size, too far apart for the processor to foresee. */
	__builtin_prefetch(record->bytes + PREFETCH_AHEAD / 2 * size);
	__builtin_prefetch(record->bytes + PREFETCH_AHEAD * size);
	if (record->type != RECORD_SAMPLE || !size || size % sizeof(uint64_t) ||
	    record_at(record->bytes + size, part->big_endian).type != RECORD_SAMPLE)
		return false;
	record->offset = offset;
	record->mapped = true;
	framing->offset += size;
	data_file_touch(file, offset, size);
	return true;
}

bool framing_next(struct framing *framing, struct record *record)
{
	if (likely(take_plain_sample(framing, record)))
		return true;
	while (!framing->ended)
		if (take_record(framing, record))
			return true;
	return false;
}

/* NULL if the bytes are not all there, or not yet. */
static const uint8_t *look_at_hand(const struct framing *framing, size_t wanted)
{
	if (!data_file_is_at_hand(framing->part->file, framing->offset, wanted))
		return NULL;
	const struct cursor in = look(framing, framing->offset, 0, wanted);
	return in.left < wanted ? NULL : in.at;
}

bool framing_next_at_hand(struct framing *framing, struct record *record)
{
	const bool big_endian = framing->part->big_endian;
	const uint8_t *header = framing->ended ? NULL : look_at_hand(framing, RECORD_HEADER_SIZE);
	if (!header)
		return false;
	struct record next = record_at(header, big_endian);
	if (!record_type_is_known(next.type) || !record_size_is_possible(&next))
		return false;
	next.bytes = look_at_hand(framing, next.size + RECORD_HEADER_SIZE);
	return next.bytes && !record_payload_size(&next) &&
	       record_type_is_known(record_at(next.bytes + next.size, big_endian).type) &&
	       take_record(framing, record);
}

void framing_release(struct framing *framing)
{
	buffer_release(&framing->kept);
}
