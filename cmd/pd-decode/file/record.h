/* One record of a recording, and the layouts of those that describe processes and the kernel. */
#ifndef PD_DECODE_RECORD_H
#define PD_DECODE_RECORD_H
#include "cmd/pd-decode/file/perf_format.h"

#define BUILD_ID_MOST 20

struct record {
	const uint8_t *bytes; /* from its header on */
	uint32_t size, type;
	uint16_t misc;
	bool big_endian;
	bool mapped; /* the bytes last as long as the recording, not just until the next record */
	uint64_t offset; /* in its file; that of the outer record if it was compressed */
	uint64_t payload_size; /* of the bytes that follow it and that `size` leaves out */
	struct piece
		*piece; /* if set, holding it keeps the bytes, for as long as the reader lasts */
};

/* `bytes` must hold a header, and is trusted no further. */
static inline struct record record_at(const uint8_t *bytes, bool big_endian)
{
	struct cursor in = cursor_in_order(bytes, RECORD_HEADER_SIZE, big_endian);
	struct record record = { .bytes = bytes, .big_endian = big_endian };
	record.type = cursor_u32(&in);
	record.misc = cursor_u16(&in);
	record.size = cursor_u16(&in);
	return record;
}

static inline struct cursor record_body(const struct record *record)
{
	return cursor_in_order(record->bytes + RECORD_HEADER_SIZE,
			       record->size - RECORD_HEADER_SIZE, record->big_endian);
}

static inline bool record_type_is_known(uint32_t type)
{
	return (type >= RECORD_MMAP && type < RECORD_KERNEL_END) ||
	       (type >= RECORD_ATTR && type < RECORD_PERF_END) ||
	       (type >= RECORD_SIMPLEPERF_FIRST && type < RECORD_SIMPLEPERF_END);
}

/* As perf spells it, or NULL. */
const char *record_type_name(uint32_t type);
/* Whether a record of this type can have this size. */
bool record_size_is_possible(const struct record *record);
/* How many bytes follow a whole record without being counted in its size. */
uint64_t record_payload_size(const struct record *record);

/* Which file was mapped. Zeros where the recording does not say. */
struct file_identity {
	uint32_t device_major, device_minor;
	uint64_t inode, generation;
};

struct map_record {
	uint32_t pid, tid;
	uint64_t start, end, offset;
	struct file_identity file;
	const uint8_t *build_id; /* NULL unless the record has room for one, which may be empty */
	uint8_t build_id_size;
	bool executable;
	bool writable; /* old records do not say, and then all data is */
	bool jit_code; /* simpleperf made it up, for a function that a runtime has compiled */
	enum cpu_mode mode;
	const char *path;
};

struct comm_record {
	uint32_t pid, tid;
	bool exec;
	const char *name;
};

/* A fork or an exit. */
struct task_record {
	uint32_t pid, parent_pid, tid, parent_tid;
	bool existing; /* not a real fork: describes a task that was there when recording began */
};

struct ksymbol_record {
	uint64_t start, end;
	bool removed;
	const char *name;
};

struct cgroup_record {
	uint64_t id;
	const char *path;
};

struct deferred_record {
	uint64_t cookie, depth;
	const uint8_t *chain;
};

/* Each is false if the record is malformed. The results point into it. */
bool record_parse_map(const struct record *record, struct map_record *out);
bool record_parse_comm(const struct record *record, struct comm_record *out);
bool record_parse_task(const struct record *record, struct task_record *out);
bool record_parse_ksymbol(const struct record *record, struct ksymbol_record *out);
bool record_parse_cgroup(const struct record *record, struct cgroup_record *out);
bool record_parse_deferred(const struct record *record, struct deferred_record *out);

#endif
