#include "cmd/pd-decode/file/record_reader.h"

#include <zstd.h>

#include "cmd/pd-decode/file/inflater.h"

/* One small record can keep a whole piece in memory, so only this many pieces are ever shared. */
#define PIECES_SHARED_MOST 512

/* A record of the file itself, with a copy of its bytes unless they are mapped. */
struct outer_record {
	struct record record;
	struct buffer copy;
};

struct record_reader {
	struct framing framing;
	struct inflater *inflater; /* NULL until a record is compressed */
	uint64_t gaps_seen;
	bool broken, draining;

	/* A ring of the records that were read ahead to give the inflater work, after the one that
	 * was given last. No damage lies among them, so reading ahead changes no report. */
	struct outer_record *ahead;
	size_t ahead_most;
	uint64_t ahead_read, ahead_given;
	uint64_t ahead_added; /* those before this have been offered to the inflater */

	uint64_t compressed_offset;
	size_t compressed_left;
	struct piece *piece;
	struct cursor plain; /* what is left of the piece */
	struct buffer straddling; /* the start of a record that began in an earlier piece */
	uint64_t payload_left;
};

struct record_reader *record_reader_new(const struct part *part, const struct events *events,
					struct damage *damage)
{
	struct record_reader *reader = xcalloc(1, sizeof(*reader));
	reader->framing = (struct framing){
		.part = part, .events = events, .damage = damage, .offset = part->start
	};
	return reader;
}

void record_reader_free(struct record_reader *reader)
{
	if (!reader)
		return;
	inflater_free(reader->inflater);
	data_file_release_all_pages(reader->framing.part->file);
	framing_release(&reader->framing);
	for (size_t i = 0; i < reader->ahead_most; i++)
		buffer_release(&reader->ahead[i].copy);
	free(reader->ahead);
	buffer_release(&reader->straddling);
	free(reader);
}

uint64_t record_reader_offset(const struct record_reader *reader)
{
	return reader->framing.offset;
}

static inline bool is_compressed(const struct record *record)
{
	return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

/* It has overrun if the record is malformed. */
static struct cursor compressed_bytes(const struct record *record)
{
	struct cursor in = record_body(record);
	const uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(&in) : in.left;
	const uint8_t *bytes = cursor_take(&in, size);
	return bytes ? cursor_over(bytes, size) : (struct cursor){ .overran = true };
}

/* Only a recording's first file does: a directory may have thousands, which cannot each have a
 * thread and its memory. So all shared pieces are of one pool. */
static bool works_ahead(const struct record_reader *reader)
{
	return !reader->framing.part->named;
}

static void break_stream(struct record_reader *reader, const char *cause)
{
	if (!reader->broken)
		part_damage(reader->framing.part, reader->framing.damage, reader->compressed_offset,
			    reader->compressed_left, cause);
	inflater_restart(reader->inflater);
	reader->broken = true;
	reader->draining = false;
	reader->compressed_left = reader->plain.left = reader->straddling.size = 0;
	reader->payload_left = 0;
}

static void take_piece(struct record_reader *reader)
{
	piece_drop(TAKE(reader->piece));
	const struct inflater_step step = inflater_next(reader->inflater);
	if (step.status == INFLATER_CORRUPT)
		break_stream(reader, "the compressed records are corrupt");
	reader->draining = step.status == INFLATER_MORE;
	if (!reader->draining)
		return;
	reader->piece = step.piece;
	reader->plain = cursor_over(step.piece->buffer.bytes, step.piece->buffer.size);
	reader->compressed_left = step.input_left;
}

/* The first `size` bytes of the next record, in one place. NULL if the piece ends first. */
static inline const uint8_t *gather(struct record_reader *reader, size_t size)
{
	struct buffer *straddling = &reader->straddling;
	if (likely(!straddling->size && reader->plain.left >= size))
		return reader->plain.at;
	const size_t missing = size > straddling->size ? size - straddling->size : 0;
	const size_t found = missing < reader->plain.left ? missing : reader->plain.left;
	buffer_add(straddling, cursor_take(&reader->plain, found), found);
	return found == missing ? (const uint8_t *)straddling->bytes : NULL;
}

/* False if the piece completes no more records. */
static bool take_inflated(struct record_reader *reader, struct record *record)
{
	struct cursor *plain = &reader->plain;
	if (!plain->left)
		return false;
	const size_t skipped =
		reader->payload_left < plain->left ? reader->payload_left : plain->left;
	reader->payload_left -= skipped;
	cursor_take(plain, skipped);
	const uint8_t *header = gather(reader, RECORD_HEADER_SIZE);
	if (!header)
		return false;

	*record = record_at(header, reader->framing.part->big_endian);
	if (!record->type || record->type > UINT16_MAX || !record_size_is_possible(record) ||
	    is_compressed(record)) {
		break_stream(reader, "the compressed records are corrupt");
		return false;
	}
	record->bytes = gather(reader, record->size);
	if (!record->bytes)
		return false;
	if (!reader->straddling.size) {
		cursor_take(plain, record->size);
		if (works_ahead(reader) && reader->piece->number < PIECES_SHARED_MOST)
			record->piece = reader->piece;
	}
	reader->straddling.size = 0;
	record->offset = reader->compressed_offset;
	record->payload_size = reader->payload_left = record_payload_size(record);
	return true;
}

static struct outer_record *ahead_at(const struct record_reader *reader, uint64_t index)
{
	return &reader->ahead[index % reader->ahead_most];
}

static void add_ahead(struct record_reader *reader, const struct record *record)
{
	struct outer_record *outer = ahead_at(reader, reader->ahead_read++);
	outer->record = *record;
	if (record->mapped)
		return;
	outer->copy.size = 0;
	buffer_add(&outer->copy, record->bytes, record->size);
	outer->record.bytes = (const uint8_t *)outer->copy.bytes;
}

/* Gives the inflater the record that was given last, unless it has it, and those at hand after it.
 */
static void feed_inflater(struct record_reader *reader)
{
	const uint64_t current = reader->ahead_given - 1;
	for (struct record record; reader->ahead_read - current < reader->ahead_most &&
				   framing_next_at_hand(&reader->framing, &record);)
		add_ahead(reader, &record);
	if (reader->ahead_added < current)
		reader->ahead_added = current;
	while (reader->ahead_added < reader->ahead_read) {
		const struct record *record = &ahead_at(reader, reader->ahead_added++)->record;
		if (is_compressed(record))
			inflater_add(reader->inflater, compressed_bytes(record));
	}
}

static void start_inflating(struct record_reader *reader, const struct record *record)
{
	const struct cursor compressed = compressed_bytes(record);
	struct cursor magic = compressed;
	const bool new_stream = cursor_u32(&magic) == ZSTD_MAGICNUMBER;

	reader->compressed_offset = record->offset;
	reader->compressed_left = 0;
	if (compressed.overran)
		break_stream(reader, "the compressed records are corrupt");
	/* What follows a gap may inflate without an error, to bytes that were never written. */
	if (reader->gaps_seen != reader->framing.gaps && (!new_stream || reader->ahead_added))
		break_stream(reader, "the compressed records that depend on those start");
	reader->gaps_seen = reader->framing.gaps;

	if (reader->broken && !new_stream) {
		if (reader->framing.damage)
			reader->framing.damage->lost_bytes += record->size;
		return;
	}
	if (reader->broken)
		reader->ahead_added = 0;
	reader->broken = false;
	reader->draining = true;
	reader->compressed_left = compressed.left;
	feed_inflater(reader);
}

static __attribute__((noinline)) void give_ahead(struct record_reader *reader,
						 struct record *record)
{
	*record = ahead_at(reader, reader->ahead_given++)->record;
	if (is_compressed(record))
		start_inflating(reader, record);
}

static __attribute__((noinline)) void give_compressed(struct record_reader *reader,
						      struct record *record)
{
	if (!reader->inflater) {
		reader->inflater = inflater_new(works_ahead(reader));
		reader->ahead_most = works_ahead(reader) ? INFLATER_INPUTS_MOST : 1;
		reader->ahead = xcalloc(reader->ahead_most, sizeof(*reader->ahead));
	}
	add_ahead(reader, record);
	give_ahead(reader, record);
}

bool record_reader_next(struct record_reader *reader, struct record *record)
{
	while (unlikely(reader->draining)) {
		if (take_inflated(reader, record))
			return true;
		if (reader->draining)
			take_piece(reader);
	}
	if (unlikely(reader->ahead_given < reader->ahead_read)) {
		give_ahead(reader, record);
		return true;
	}
	if (unlikely(!framing_next(&reader->framing, record))) {
		if (reader->straddling.size || reader->payload_left)
			break_stream(reader, "the compressed records are cut short");
		return false;
	}
	if (unlikely(is_compressed(record)))
		give_compressed(reader, record);
	return true;
}
