#include "cmd/pd-decode/file/header.h"

#include <inttypes.h>

#define HEADER_SIZE_WITHOUT_FEATURES 72
#define DATA_SECTION_AT 40
#define EVENT_TYPE_ENTRY_SIZE 72
#define ATTR_ENTRY_MOST 4112 /* the kernel takes attributes of up to a page */
#define FEATURE_SIZE_MOST ((uint64_t)256 << 20)
#define FEATURE_WORDS (FEATURE_COUNT / 64)

struct section {
	uint64_t offset, size;
};

struct header {
	struct recording *recording;
	struct data_file *file;
	uint64_t size, attr_entry_size;
	struct section attrs, data, event_types;
	uint64_t features[FEATURE_WORDS];
	uint64_t front_end; /* of all that comes before the records */
};

static struct section take_section(struct cursor *in)
{
	uint64_t offset = cursor_u64(in);
	return (struct section){ .offset = offset, .size = cursor_u64(in) };
}

static bool is_present(const struct header *header, struct section section)
{
	uint64_t size = header->file->size;
	return section.offset <= size && section.size <= size - section.offset;
}

/* Empty and marked as overrun unless the whole section is there. */
static struct cursor view(const struct header *header, struct section section)
{
	struct cursor in = cursor_in_order("", 0, header->recording->big_endian);
	if (is_present(header, section)) {
		struct cursor bytes = data_file_view(header->file, section.offset, section.size);
		in.at = bytes.at;
		in.left = bytes.left < section.size ? 0 : section.size;
	}
	in.overran = in.left != section.size;
	return in;
}

static bool has_feature(const struct header *header, uint32_t id)
{
	return header->features[id / 64] >> id % 64 & 1;
}

static uint64_t feature_table_size(const struct header *header)
{
	uint64_t count = 0;
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		count += __builtin_popcountll(header->features[i]);
	return count * SECTION_ENTRY_SIZE;
}

/* The bitmap is an array of longs, which on a 32-bit big-endian machine reads with the halves of
 * each word exchanged. Every recorder writes one of the first few features. */
static void take_feature_bits(struct header *header, struct cursor *in)
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		header->features[i] = cursor_u64(in);
	const uint64_t usual = 1 << FEATURE_HOSTNAME | 1 << FEATURE_ARCH;
	if (!in->big_endian || header->features[0] & usual || !(header->features[0] >> 32 & usual))
		return;
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		header->features[i] = header->features[i] << 32 | header->features[i] >> 32;
}

static bool read_fixed_part(struct header *header, struct error *err)
{
	struct cursor in = data_file_view(header->file, 0, FILE_HEADER_SIZE);
	in.big_endian = header->recording->big_endian;
	cursor_u64(&in);
	header->size = cursor_u64(&in);
	header->attr_entry_size = cursor_u64(&in);
	header->attrs = take_section(&in);
	header->data = take_section(&in);
	header->event_types = take_section(&in);
	if (header->size != HEADER_SIZE_WITHOUT_FEATURES)
		take_feature_bits(header, &in);
	if (in.overran)
		return fail(err, "it is cut short inside its header");
	if (header->size < HEADER_SIZE_WITHOUT_FEATURES || header->size > header->file->size)
		return fail(err, "its header claims to be %" PRIu64 " bytes long", header->size);
	header->front_end = header->size;
	return true;
}

static void note_front(struct header *header, struct section section)
{
	if (section.size && section.offset + section.size > header->front_end)
		header->front_end = section.offset + section.size;
}

static bool read_ids(struct header *header, struct section ids, uint64_t *budget, struct error *err)
{
	struct events *events = &header->recording->events;
	/* Lists that overlap could make a small file take long. */
	if (!is_present(header, ids) || ids.size > *budget) {
		damage_add(&header->recording->damage, 0, "the ids of event %zu are missing",
			   events->list.count);
		return true;
	}
	*budget -= ids.size;
	note_front(header, ids);
	for (struct cursor in = view(header, ids); in.left >= sizeof(uint64_t);)
		if (!events_add_id(events, events->list.count - 1, cursor_u64(&in), err))
			return false;
	return true;
}

/* The attributes end where the next section starts, which helps if their own size is wrong. */
static void mend_attrs_size(struct header *header)
{
	uint64_t next = header->event_types.size ? header->event_types.offset : header->data.offset;
	struct section mended = { header->attrs.offset, next - header->attrs.offset };
	if (is_present(header, header->attrs) || !is_present(header, mended))
		return;
	header->attrs = mended;
	damage_add(&header->recording->damage, 0, "its header gives the events an impossible size");
}

static bool read_attrs(struct header *header, struct error *err)
{
	const uint64_t entry_size = header->attr_entry_size;
	mend_attrs_size(header);
	if (entry_size < ATTR_SIZE_LEAST + SECTION_ENTRY_SIZE || entry_size > ATTR_ENTRY_MOST)
		return fail(err, "its header gives each event %" PRIu64 " bytes", entry_size);
	if (!is_present(header, header->attrs) || header->attrs.size < entry_size)
		return fail(err, "the description of its events is missing or cut short");
	note_front(header, header->attrs);

	uint64_t budget = header->file->size;
	for (uint64_t i = 0; i < header->attrs.size / entry_size; i++) {
		struct section entry = { header->attrs.offset + i * entry_size, entry_size };
		struct cursor in = view(header, entry);
		struct attr attr;
		if (!attr_parse(&in, &attr) || in.left < SECTION_ENTRY_SIZE)
			return fail(err, "the event at byte %" PRIu64 " is malformed",
				    entry.offset);
		/* A recorder may write a whole structure that claims less than its size. */
		cursor_take(&in, in.left - SECTION_ENTRY_SIZE);
		if (!events_add(&header->recording->events, &attr, err) ||
		    !read_ids(header, take_section(&in), &budget, err))
			return false;
	}
	return true;
}

void header_name_by_config(struct events *events, struct cursor in)
{
	uint64_t config = cursor_u64(&in);
	/* The table leaves out the type, which only a lone event can do without. */
	uint32_t type =
		events->list.count == 1 ? events->list.items[0].attr.type : EVENT_TRACEPOINT;
	events_suggest_name(events, type, config, (const char *)in.at, in.left);
}

static void read_event_types(struct header *header)
{
	if (header->event_types.size > (uint64_t)EVENTS_MOST * EVENT_TYPE_ENTRY_SIZE)
		return;
	struct cursor in = view(header, header->event_types);
	if (!in.overran)
		note_front(header, header->event_types);
	for (const uint8_t *entry; (entry = cursor_take(&in, EVENT_TYPE_ENTRY_SIZE));)
		header_name_by_config(&header->recording->events,
				      cursor_in_order(entry, EVENT_TYPE_ENTRY_SIZE, in.big_endian));
}

/* perf puts the first feature right after the table, and simpleperf puts one there. */
static bool is_feature_table(const struct header *header, uint64_t offset)
{
	uint64_t size = feature_table_size(header);
	for (struct cursor in = view(header, (struct section){ offset, size }); in.left;) {
		struct section section = take_section(&in);
		/* A feature that could not be written leaves room for its entry behind. */
		if (section.offset - (offset + size) < FEATURE_COUNT * SECTION_ENTRY_SIZE &&
		    is_present(header, section))
			return true;
	}
	return false;
}

/* For a header that has lost the size of the data. 0 if no table follows the records. */
static uint64_t find_feature_table(const struct header *header, uint64_t offset)
{
	for (;;) {
		struct cursor in = view(header, (struct section){ offset, RECORD_HEADER_SIZE });
		if (in.overran)
			return 0;
		struct record record = record_at(in.at, in.big_endian);
		if (!record_size_is_possible(&record) || !record.type)
			return is_feature_table(header, offset) ? offset : 0;
		in = view(header, (struct section){ offset, record.size });
		record.bytes = in.at;
		if (in.overran || record_payload_size(&record) > header->file->size)
			return is_feature_table(header, offset) ? offset : 0;
		data_file_touch(header->file, offset, record.size);
		offset += record.size + record_payload_size(&record);
	}
}

/* Returns where the feature table is, or 0. */
static uint64_t locate_records(struct header *header)
{
	struct damage *damage = &header->recording->damage;
	struct part *part = header->recording->parts.items;
	struct section data = header->data;
	uint64_t file_size = header->file->size;
	if (data.offset < header->size || data.offset > file_size) {
		damage_add(damage, 0, "its header puts the records at byte %" PRIu64 " of %" PRIu64,
			   data.offset, file_size);
		data.offset = header->front_end;
	}
	part->start = data.offset;
	if (data.size && is_present(header, data))
		return part->end = data.offset + data.size;

	uint64_t table = find_feature_table(header, data.offset);
	data_file_release_all_pages(header->file);
	if (table) {
		if (table != data.offset || data.size)
			damage_add(damage, 0, "its header gives the records the wrong size");
		return part->end = table;
	}
	if (data.size)
		damage_add(damage, 0,
			   "it ends at byte %" PRIu64 ", after %" PRIu64 " of its %" PRIu64
			   " bytes of records, so the rest and its build-ids are lost",
			   file_size, file_size - data.offset, data.size);
	else
		damage_add(
			damage, 0,
			"the recorder was killed or is still running, so the last samples after byte %" PRIu64
			" and the build-ids were never written",
			file_size);
	return 0;
}

static const char *feature_content(uint32_t id)
{
	return id == FEATURE_BUILD_ID		 ? "build-ids"
	       : id == FEATURE_EVENT_DESCRIPTION ? "event names"
						 : "details of the machine";
}

static void read_feature(struct header *header, uint32_t id, struct section section)
{
	struct recording *recording = header->recording;
	if (section.size > FEATURE_SIZE_MOST)
		section.offset = UINT64_MAX;
	if (id == FEATURE_SIMPLEPERF_FILE || id == FEATURE_SIMPLEPERF_FILE2) {
		recording->symbols.feature = id;
		recording->symbols.offset = section.offset;
		recording->symbols.size = is_present(header, section) ? section.size : 0;
	}
	if (!feature_is_used(id))
		return;
	struct cursor in = view(header, section);
	if (in.overran || !features_parse(&recording->features, &recording->events, id, in))
		damage_add(&recording->damage, 0, "the %s at byte %" PRIu64 " are malformed",
			   feature_content(id), section.offset);
}

static void read_features(struct header *header, uint64_t table)
{
	uint64_t table_end = table + feature_table_size(header);
	const char *missing = NULL;
	for (uint32_t id = 0; id < FEATURE_COUNT; id++) {
		if (!has_feature(header, id))
			continue;
		struct cursor in = view(header, (struct section){ table, SECTION_ENTRY_SIZE });
		struct section section = take_section(&in);
		table += SECTION_ENTRY_SIZE;
		if (!in.overran && is_present(header, section) &&
		    (section.offset >= table_end || !section.size))
			read_feature(header, id, section);
		else if (!missing || id == FEATURE_BUILD_ID)
			missing = feature_content(id);
	}
	if (missing)
		damage_add(&header->recording->damage, 0,
			   "the %s that follow the records, from byte %" PRIu64
			   " on, are cut short or overwritten",
			   missing, header->recording->parts.items->end);
}

bool header_read(struct recording *recording, struct error *err)
{
	struct header header = { .recording = recording, .file = recording->parts.items->file };
	struct error why = { 0 };
	if (!read_fixed_part(&header, &why) || !read_attrs(&header, &why)) {
		if (error_is_set(&header.file->failure))
			return fail(err, "%s", header.file->failure.message);
		return fail(err, "%s cannot be read: %s%s%s", recording->name, why.message,
			    header.file->fault ? ", since " : "",
			    header.file->fault ? header.file->fault : "");
	}
	read_event_types(&header);
	recording->features.directory = has_feature(&header, FEATURE_DIRECTORY);
	uint64_t table = locate_records(&header);
	if (table)
		read_features(&header, table);
	return true;
}

uint64_t header_declared_end(const struct recording *recording)
{
	struct cursor in = data_file_view(recording->parts.items->file, 0, FILE_HEADER_SIZE);
	in.big_endian = recording->big_endian;
	cursor_take(&in, DATA_SECTION_AT);
	const struct section data = take_section(&in);
	return data.size ? data.offset + data.size : 0;
}
