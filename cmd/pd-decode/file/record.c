#include "cmd/pd-decode/file/record.h"

#define PROT_WRITABLE 2
#define PROT_EXECUTABLE 4
#define PROT_SIMPLEPERF_JIT 0x4000
#define KSYMBOL_REMOVED 1

struct record_kind {
	const char *name;
	uint16_t least_size;
};

static const struct record_kind kinds[RECORD_PERF_END] = {
	[RECORD_MMAP] = { "MMAP", 48 },
	{ "LOST", 24 },
	{ "COMM", 24 },
	{ "EXIT", 24 },
	{ "THROTTLE", 32 },
	{ "UNTHROTTLE", 32 },
	{ "FORK", 24 },
	{ "READ", 24 },
	{ "SAMPLE", 8 },
	{ "MMAP2", 80 },
	{ "AUX", 32 },
	{ "ITRACE_START", 16 },
	{ "LOST_SAMPLES", 16 },
	{ "SWITCH", 8 },
	{ "SWITCH_CPU_WIDE", 16 },
	{ "NAMESPACES", 24 },
	{ "KSYMBOL", 32 },
	{ "BPF_EVENT", 24 },
	{ "CGROUP", 24 },
	{ "TEXT_POKE", 24 },
	{ "AUX_OUTPUT_HW_ID", 16 },
	{ "CALLCHAIN_DEFERRED", 24 },
	[RECORD_ATTR] = { "ATTR", 72 },
	{ "EVENT_TYPE", 16 },
	{ "TRACING_DATA", 12 },
	{ "BUILD_ID", 36 },
	{ "FINISHED_ROUND", 8 },
	{ "ID_INDEX", 16 },
	{ "AUXTRACE_INFO", 16 },
	{ "AUXTRACE", 48 },
	{ "AUXTRACE_ERROR", 16 },
	{ "THREAD_MAP", 16 },
	{ "CPU_MAP", 10 },
	{ "STAT_CONFIG", 16 },
	{ "STAT", 16 },
	{ "STAT_ROUND", 16 },
	{ "EVENT_UPDATE", 24 },
	{ "TIME_CONV", 16 },
	{ "FEATURE", 16 },
	{ "COMPRESSED", 8 },
	{ "FINISHED_INIT", 8 },
	{ "COMPRESSED2", 16 },
	{ "BPF_METADATA", 16 },
};

static const char *const simpleperf_names[RECORD_SIMPLEPERF_END - RECORD_SIMPLEPERF_FIRST] = {
	"SIMPLEPERF_KERNEL_SYMBOL", "SIMPLEPERF_DSO",
	"SIMPLEPERF_SYMBOL",	    "SIMPLEPERF_SPLIT",
	"SIMPLEPERF_SPLIT_END",	    "SIMPLEPERF_EVENT_ID",
	"SIMPLEPERF_CALLCHAIN",	    "SIMPLEPERF_UNWINDING_RESULT",
	"SIMPLEPERF_TRACING_DATA",  "SIMPLEPERF_DEBUG",
};

static bool is_simpleperf(uint32_t type)
{
	return type >= RECORD_SIMPLEPERF_FIRST && type < RECORD_SIMPLEPERF_END;
}

const char *record_type_name(uint32_t type)
{
	if (is_simpleperf(type))
		return simpleperf_names[type - RECORD_SIMPLEPERF_FIRST];
	return type < ARRAY_SIZE(kinds) ? kinds[type].name : NULL;
}

bool record_size_is_possible(const struct record *record)
{
	uint32_t type = record->type, size = record->size;
	if (type == RECORD_FINISHED_ROUND || type == RECORD_FINISHED_INIT)
		return size == RECORD_HEADER_SIZE;
	if (type < ARRAY_SIZE(kinds) && size < kinds[type].least_size)
		return false;
	return size >= RECORD_HEADER_SIZE && (type >= RECORD_ATTR || size % sizeof(uint64_t) == 0);
}

uint64_t record_payload_size(const struct record *record)
{
	struct cursor in = record_body(record);
	if (record->type == RECORD_AUXTRACE)
		return cursor_u64(&in);
	if (record->type == RECORD_TRACING_DATA)
		return cursor_u32(&in);
	return is_simpleperf(record->type) ? (uint64_t)record->misc << 16 : 0;
}

/* Old recorders let the kernel's map run past the end of the address space. */
static uint64_t range_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

static void parse_map_file(struct cursor *in, uint16_t misc, struct map_record *out)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		out->build_id_size = cursor_u8(in);
		cursor_take(in, 3);
		out->build_id = cursor_take(in, BUILD_ID_MOST);
	} else {
		out->file.device_major = cursor_u32(in);
		out->file.device_minor = cursor_u32(in);
		out->file.inode = cursor_u64(in);
		out->file.generation = cursor_u64(in);
	}
	uint32_t protection = cursor_u32(in);
	cursor_u32(in);
	out->jit_code = protection & PROT_SIMPLEPERF_JIT;
	/* Some recorders fill in only one of the two. */
	if (!protection)
		return;
	out->executable = protection & (PROT_EXECUTABLE | PROT_SIMPLEPERF_JIT);
	out->writable = protection & PROT_WRITABLE;
}

bool record_parse_map(const struct record *record, struct map_record *out)
{
	struct cursor in = record_body(record);
	*out = (struct map_record){
		.executable = !(record->misc & MISC_MMAP_DATA),
		.writable = record->misc & MISC_MMAP_DATA,
		.mode = record->misc & MODE_MASK,
	};
	out->pid = cursor_u32(&in);
	out->tid = cursor_u32(&in);
	out->start = cursor_u64(&in);
	out->end = range_end(out->start, cursor_u64(&in));
	out->offset = cursor_u64(&in);
	if (record->type == RECORD_MMAP2)
		parse_map_file(&in, record->misc, out);
	out->path = cursor_text(&in);
	return !in.overran && out->build_id_size <= BUILD_ID_MOST;
}

bool record_parse_comm(const struct record *record, struct comm_record *out)
{
	struct cursor in = record_body(record);
	out->pid = cursor_u32(&in);
	out->tid = cursor_u32(&in);
	out->name = cursor_text(&in);
	out->exec = record->misc & MISC_COMM_EXEC;
	return !in.overran;
}

bool record_parse_task(const struct record *record, struct task_record *out)
{
	struct cursor in = record_body(record);
	out->pid = cursor_u32(&in);
	out->parent_pid = cursor_u32(&in);
	out->tid = cursor_u32(&in);
	out->parent_tid = cursor_u32(&in);
	out->existing = record->misc & MISC_FORK_EXISTING;
	return !in.overran;
}

bool record_parse_ksymbol(const struct record *record, struct ksymbol_record *out)
{
	struct cursor in = record_body(record);
	out->start = cursor_u64(&in);
	out->end = range_end(out->start, cursor_u32(&in));
	cursor_u16(&in);
	out->removed = cursor_u16(&in) & KSYMBOL_REMOVED;
	out->name = cursor_text(&in);
	return !in.overran;
}

bool record_parse_cgroup(const struct record *record, struct cgroup_record *out)
{
	struct cursor in = record_body(record);
	out->id = cursor_u64(&in);
	out->path = cursor_text(&in);
	return !in.overran;
}

bool record_parse_deferred(const struct record *record, struct deferred_record *out)
{
	struct cursor in = record_body(record);
	out->cookie = cursor_u64(&in);
	out->depth = cursor_u64(&in);
	out->chain = cursor_take_array(&in, out->depth, sizeof(uint64_t));
	return !in.overran;
}
