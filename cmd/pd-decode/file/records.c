#include "cmd/pd-decode/file/records.h"

#include "common/io/codec_status.h"

#define CHUNK_SIZE ((size_t)128 << 10)

struct records {
	struct framing framing;
	ZSTD_DStream *zstd; /* NULL until a record is compressed */
	uint64_t gaps_seen;
	bool broken, draining;
	uint64_t compressed_offset;
	struct buffer compressed, plain;
	size_t compressed_at, plain_at;
	uint64_t payload_left;
};

struct records *records_new(const struct part *part, const struct events *events,
			    struct damage *damage)
{
	struct records *records = xcalloc(1, sizeof(*records));
	records->framing = (struct framing){
		.part = part, .events = events, .damage = damage, .offset = part->start
	};
	return records;
}

void records_free(struct records *records)
{
	if (!records)
		return;
	source_release_all_pages(records->framing.part->source);
	framing_release(&records->framing);
	ZSTD_freeDStream(records->zstd);
	buffer_release(&records->compressed);
	buffer_release(&records->plain);
	free(records);
}

uint64_t records_offset(const struct records *records)
{
	return records->framing.offset;
}

static void break_stream(struct records *records, const char *cause)
{
	if (!records->broken)
		part_damage(records->framing.part, records->framing.damage,
			    records->compressed_offset,
			    records->compressed.size - records->compressed_at, cause);
	records->broken = true;
	records->draining = false;
	records->compressed.size = records->compressed_at = 0;
	records->plain.size = records->plain_at = 0;
	records->payload_left = 0;
}

/* False once the current compressed record has nothing more to give. */
static bool decompress_more(struct records *records)
{
	struct buffer *plain = &records->plain;
	if (records->plain_at) {
		plain->size -= records->plain_at;
		memmove(plain->bytes, plain->bytes + records->plain_at, plain->size);
		records->plain_at = 0;
	}
	ZSTD_inBuffer from = { records->compressed.bytes, records->compressed.size,
			       records->compressed_at };
	ZSTD_outBuffer to = { .dst = buffer_room(plain, CHUNK_SIZE), .size = CHUNK_SIZE };
	if (ZSTD_isError(checked_zstd(ZSTD_decompressStream(records->zstd, &to, &from)))) {
		break_stream(records, "the compressed records are corrupt");
		return false;
	}
	bool progress = to.pos || from.pos > records->compressed_at;
	records->compressed_at = from.pos;
	plain->size += to.pos;
	return progress;
}

/* False if no whole record has been decompressed yet. */
static bool take_decompressed(struct records *records, struct record *record)
{
	size_t left = records->plain.size - records->plain_at;
	size_t skipped = records->payload_left < left ? records->payload_left : left;
	records->payload_left -= skipped;
	records->plain_at += skipped;
	left -= skipped;
	if (left < RECORD_HEADER_SIZE)
		return false;

	*record = record_at((const uint8_t *)records->plain.bytes + records->plain_at,
			    records->framing.part->big_endian);
	if (!record->type || record->type > UINT16_MAX || !record_size_is_possible(record) ||
	    record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) {
		break_stream(records, "the compressed records are corrupt");
		return false;
	}
	if (left < record->size)
		return false;
	record->offset = records->compressed_offset;
	record->payload_size = records->payload_left = record_payload_size(record);
	records->plain_at += record->size;
	return true;
}

static void start_decompressing(struct records *records, const struct record *record)
{
	struct cursor in = record_body(record);
	uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(&in) : in.left;
	const uint8_t *compressed = cursor_take(&in, size);
	struct cursor magic = cursor_over(compressed, compressed ? size : 0);
	bool new_stream = cursor_u32(&magic) == ZSTD_MAGICNUMBER;

	records->compressed_offset = record->offset;
	records->compressed.size = records->compressed_at = 0;
	if (!records->zstd)
		records->zstd = zstd_stream_new();
	if (!compressed)
		break_stream(records, "the compressed records are corrupt");
	/* What follows a gap may decompress without an error, to bytes that were never written. */
	if (records->gaps_seen != records->framing.gaps && (!new_stream || records->plain.bytes))
		break_stream(records, "the compressed records that depend on those start");
	records->gaps_seen = records->framing.gaps;

	if (records->broken && new_stream) {
		ZSTD_DCtx_reset(records->zstd, ZSTD_reset_session_only);
		records->broken = false;
	}
	if (!records->broken) {
		buffer_add(&records->compressed, compressed, size);
		records->draining = true;
	} else if (records->framing.damage) {
		records->framing.damage->lost_bytes += record->size;
	}
}

bool records_next(struct records *records, struct record *record)
{
	while (unlikely(records->draining)) {
		if (take_decompressed(records, record))
			return true;
		records->draining = records->draining && decompress_more(records);
	}
	if (unlikely(!framing_next(&records->framing, record))) {
		if (records->plain.size > records->plain_at || records->payload_left)
			break_stream(records, "the compressed records are cut short");
		return false;
	}
	if (unlikely(record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2))
		start_decompressing(records, record);
	return true;
}
