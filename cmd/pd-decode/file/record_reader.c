#include "cmd/pd-decode/file/record_reader.h"

#include "common/io/codec_status.h"

#define CHUNK_SIZE ((size_t)128 << 10)

struct record_reader {
	struct framing framing;
	ZSTD_DStream *zstd; /* NULL until a record is compressed */
	uint64_t gaps_seen;
	bool broken, draining;
	uint64_t compressed_offset;
	struct buffer compressed, plain;
	size_t compressed_at, plain_at;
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
	data_file_release_all_pages(reader->framing.part->file);
	framing_release(&reader->framing);
	ZSTD_freeDStream(reader->zstd);
	buffer_release(&reader->compressed);
	buffer_release(&reader->plain);
	free(reader);
}

uint64_t record_reader_offset(const struct record_reader *reader)
{
	return reader->framing.offset;
}

static void break_stream(struct record_reader *reader, const char *cause)
{
	if (!reader->broken)
		part_damage(reader->framing.part, reader->framing.damage, reader->compressed_offset,
			    reader->compressed.size - reader->compressed_at, cause);
	reader->broken = true;
	reader->draining = false;
	reader->compressed.size = reader->compressed_at = 0;
	reader->plain.size = reader->plain_at = 0;
	reader->payload_left = 0;
}

/* False once the current compressed record has nothing more to give. */
static bool decompress_more(struct record_reader *reader)
{
	struct buffer *plain = &reader->plain;
	if (reader->plain_at) {
		plain->size -= reader->plain_at;
		memmove(plain->bytes, plain->bytes + reader->plain_at, plain->size);
		reader->plain_at = 0;
	}
	ZSTD_inBuffer from = { reader->compressed.bytes, reader->compressed.size,
			       reader->compressed_at };
	ZSTD_outBuffer to = { .dst = buffer_room(plain, CHUNK_SIZE), .size = CHUNK_SIZE };
	if (ZSTD_isError(checked_zstd(ZSTD_decompressStream(reader->zstd, &to, &from)))) {
		break_stream(reader, "the compressed records are corrupt");
		return false;
	}
	bool progress = to.pos || from.pos > reader->compressed_at;
	reader->compressed_at = from.pos;
	plain->size += to.pos;
	return progress;
}

/* False if no whole record has been decompressed yet. */
static bool take_decompressed(struct record_reader *reader, struct record *record)
{
	size_t left = reader->plain.size - reader->plain_at;
	size_t skipped = reader->payload_left < left ? reader->payload_left : left;
	reader->payload_left -= skipped;
	reader->plain_at += skipped;
	left -= skipped;
	if (left < RECORD_HEADER_SIZE)
		return false;

	*record = record_at((const uint8_t *)reader->plain.bytes + reader->plain_at,
			    reader->framing.part->big_endian);
	if (!record->type || record->type > UINT16_MAX || !record_size_is_possible(record) ||
	    record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) {
		break_stream(reader, "the compressed records are corrupt");
		return false;
	}
	if (left < record->size)
		return false;
	record->offset = reader->compressed_offset;
	record->payload_size = reader->payload_left = record_payload_size(record);
	reader->plain_at += record->size;
	return true;
}

static void start_decompressing(struct record_reader *reader, const struct record *record)
{
	struct cursor in = record_body(record);
	uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(&in) : in.left;
	const uint8_t *compressed = cursor_take(&in, size);
	struct cursor magic = cursor_over(compressed, compressed ? size : 0);
	bool new_stream = cursor_u32(&magic) == ZSTD_MAGICNUMBER;

	reader->compressed_offset = record->offset;
	reader->compressed.size = reader->compressed_at = 0;
	if (!reader->zstd)
		reader->zstd = zstd_stream_new();
	if (!compressed)
		break_stream(reader, "the compressed records are corrupt");
	/* What follows a gap may decompress without an error, to bytes that were never written. */
	if (reader->gaps_seen != reader->framing.gaps && (!new_stream || reader->plain.bytes))
		break_stream(reader, "the compressed records that depend on those start");
	reader->gaps_seen = reader->framing.gaps;

	if (reader->broken && new_stream) {
		ZSTD_DCtx_reset(reader->zstd, ZSTD_reset_session_only);
		reader->broken = false;
	}
	if (!reader->broken) {
		buffer_add(&reader->compressed, compressed, size);
		reader->draining = true;
	} else if (reader->framing.damage) {
		reader->framing.damage->lost_bytes += record->size;
	}
}

bool record_reader_next(struct record_reader *reader, struct record *record)
{
	while (unlikely(reader->draining)) {
		if (take_decompressed(reader, record))
			return true;
		reader->draining = reader->draining && decompress_more(reader);
	}
	if (unlikely(!framing_next(&reader->framing, record))) {
		if (reader->plain.size > reader->plain_at || reader->payload_left)
			break_stream(reader, "the compressed records are cut short");
		return false;
	}
	if (unlikely(record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2))
		start_decompressing(reader, record);
	return true;
}
