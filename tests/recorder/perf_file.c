#include "tests/recorder/perf_file.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "common/base/buffer.h"

#define HEADER_SIZE 104
#define ATTR_SIZE PERF_ATTR_SIZE_VER5 /* old enough for every perf to accept */
#define EVENT_ID 1
#define ATTRS_AT (HEADER_SIZE + 8) /* after the event's list of one id */
#define ATTR_ENTRY_SIZE (ATTR_SIZE + 16)
#define DATA_AT (ATTRS_AT + ATTR_ENTRY_SIZE)

#define RECORD_FINISHED_ROUND 68
#define MISC_BUILD_ID_SIZE (1 << 15)
#define SAMPLES_IN_ROUND 256
#define START_TIME 1000000000 /* a modelled cycle then takes a nanosecond */
#define DEEPEST_CHAIN 8190 /* what a record could hold */
#define REGISTER_MASK 0xff0fff /* all but ds, es, fs and gs */

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_EVENT_DESCRIPTION = 12,
	FEATURE_BRANCH_STACK = 15,
};

struct perf_file {
	char *path;
	FILE *stream;
	const struct options *options;
	const struct trace *trace;
	struct perf_event_attr attr;
	struct buffer out; /* the record or section being made */
	uint64_t data_size, samples;
	bool overflowed;
};

static void put_u32(struct buffer *out, uint32_t value)
{
	buffer_add(out, &value, sizeof(value));
}

static void put_u64(struct buffer *out, uint64_t value)
{
	buffer_add(out, &value, sizeof(value));
}

static void put_zeros(struct buffer *out, size_t count)
{
	memset(buffer_room(out, count), 0, count);
	out->size += count;
}

static size_t padded_size(const char *text)
{
	return (strlen(text) + 8) & ~(size_t)7;
}

static void put_padded(struct buffer *out, const char *text)
{
	buffer_add_text(out, text);
	put_zeros(out, padded_size(text) - strlen(text));
}

static void put_counted(struct buffer *out, const char *text)
{
	put_u32(out, padded_size(text));
	put_padded(out, text);
}

static void put_record_header(struct buffer *out, uint32_t type, uint16_t misc, size_t size)
{
	const struct perf_event_header header = { .type = type, .misc = misc, .size = size };
	buffer_add(out, &header, sizeof(header));
}

static void flush(struct perf_file *file)
{
	fwrite(buffer_text(&file->out), 1, file->out.size, file->stream);
	file->out.size = 0;
}

/* Writes file->out as the body of a record. */
static void write_record(struct perf_file *file, uint32_t type, uint16_t misc)
{
	const size_t size = sizeof(struct perf_event_header) + file->out.size;
	const struct perf_event_header header = { .type = type, .misc = misc, .size = size };
	file->overflowed |= size > UINT16_MAX;
	file->data_size += size;
	fwrite(&header, sizeof(header), 1, file->stream);
	flush(file);
}

static void put_thread(struct perf_file *file)
{
	put_u32(&file->out, file->trace->pid);
	put_u32(&file->out, file->trace->pid);
}

/* Thread, time and cpu, which both samples and other records have in this order. */
static void put_whereabouts(struct perf_file *file, uint64_t cycles)
{
	put_thread(file);
	put_u64(&file->out, START_TIME + cycles);
	put_u64(&file->out, 0);
}

static struct perf_event_attr describe_event(const struct options *options)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = ATTR_SIZE,
		.config = options->count_cycles ? PERF_COUNT_HW_CPU_CYCLES
						: PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = options->every,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.sample_id_all = 1,
	};
	if (options->call_chain || options->stack_size) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.exclude_callchain_user = !options->call_chain;
		attr.sample_max_stack = DEEPEST_CHAIN;
	}
	if (options->stack_size) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = REGISTER_MASK;
		attr.sample_stack_user = options->stack_size;
		attr.mmap_data = 1;
	}
	if (options->branch_depth) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE |
					  (options->calls_only ? PERF_SAMPLE_BRANCH_ANY_CALL
							       : PERF_SAMPLE_BRANCH_ANY);
	}
	return attr;
}

struct perf_file *perf_file_create(const char *path, const struct options *options,
				   const struct trace *trace, struct error *err)
{
	FILE *stream = fopen(path, "we");
	if (!stream) {
		error_set(err, "%s: %s", path, strerror(errno));
		return NULL;
	}
	struct perf_file *file = xmalloc(sizeof(*file));
	*file = (struct perf_file){ .path = xstrdup(path),
				    .stream = stream,
				    .options = options,
				    .trace = trace,
				    .attr = describe_event(options) };
	put_zeros(&file->out, DATA_AT);
	flush(file);

	put_thread(file);
	put_padded(&file->out, trace->comm);
	put_whereabouts(file, 0);
	write_record(file, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
	return file;
}

void perf_file_free(struct perf_file *file)
{
	if (!file)
		return;
	fclose(file->stream);
	buffer_release(&file->out);
	free(file->path);
	free(file);
}

void perf_file_add_mapping(struct perf_file *file, const struct mapping_event *map, uint64_t cycles)
{
	const bool is_code = map->protection & PROT_EXEC;
	if (!is_code && !file->attr.mmap_data)
		return;
	struct buffer *out = &file->out;
	put_thread(file);
	put_u64(out, map->start);
	put_u64(out, map->end - map->start);
	put_u64(out, map->offset);
	put_u32(out, map->device_major);
	put_u32(out, map->device_minor);
	put_u64(out, map->inode);
	put_u64(out, 0); /* the inode's generation */
	put_u32(out, map->protection);
	put_u32(out, map->shared ? MAP_SHARED : MAP_PRIVATE);
	put_padded(out, map->path);
	put_whereabouts(file, cycles);
	write_record(file, PERF_RECORD_MMAP2,
		     PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA));
}

/* An address that follows a context marker is exact; the others are return addresses. Neither an
 * interrupted instruction nor a signal's restorer comes after a call. */
static void put_call_chain(struct perf_file *file, const struct step *step)
{
	struct buffer *out = &file->out;
	const size_t count_at = out->size;
	put_u64(out, 0);
	if (!file->options->call_chain)
		return;
	put_u64(out, PERF_CONTEXT_USER);
	put_u64(out, step->ip);
	const struct caller *callers = file->trace->callers.items;
	for (uint32_t at = step->caller; at; at = callers[at].parent) {
		if (callers[at].interrupted || callers[callers[at].parent].interrupted)
			put_u64(out, PERF_CONTEXT_USER);
		put_u64(out, callers[at].address);
	}
	const uint64_t count = (out->size - count_at) / sizeof(uint64_t) - 1;
	memcpy(out->bytes + count_at, &count, sizeof(count));
}

static void put_branches(struct buffer *out, const struct model *model)
{
	put_u64(out, model->branch_count);
	for (size_t age = 0; age < model->branch_count; age++) {
		const struct taken_branch *branch = model_branch(model, age);
		const struct perf_branch_entry entry = {
			.from = branch->from,
			.to = branch->to,
			.mispred = branch->mispredicted,
			.predicted = !branch->mispredicted,
			.cycles = branch->cycles,
			.type = branch->type,
		};
		buffer_add(out, &entry, sizeof(entry));
	}
}

static void put_user_state(struct buffer *out, const struct snapshot *snapshot, size_t reserved)
{
	const struct user_regs_struct *r = &snapshot->registers;
	const uint64_t registers[] = { r->rax, r->rbx, r->rcx,	  r->rdx, r->rsi, r->rdi, r->rbp,
				       r->rsp, r->rip, r->eflags, r->cs,  r->ss,  r->r8,  r->r9,
				       r->r10, r->r11, r->r12,	  r->r13, r->r14, r->r15 };
	put_u64(out, PERF_SAMPLE_REGS_ABI_64);
	buffer_add(out, registers, sizeof(registers));
	put_u64(out, reserved);
	buffer_add(out, snapshot->stack, snapshot->stack_size);
	put_zeros(out, reserved - snapshot->stack_size);
	put_u64(out, snapshot->stack_size);
}

void perf_file_add_sample(struct perf_file *file, const struct moment *moment)
{
	const struct step *step = &file->trace->steps.items[moment->step];
	put_u64(&file->out, step->ip);
	put_whereabouts(file, moment->model->cycles);
	put_u64(&file->out, moment->period);
	if (file->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
		put_call_chain(file, step);
	if (file->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(&file->out, moment->model);
	if (file->attr.sample_type & PERF_SAMPLE_STACK_USER)
		put_user_state(&file->out, moment->snapshot, file->options->stack_size);
	write_record(file, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
	if (++file->samples % SAMPLES_IN_ROUND == 0)
		write_record(file, RECORD_FINISHED_ROUND, 0);
}

static void put_build_ids(struct buffer *out, const struct trace *trace)
{
	struct interner paths = { 0 };
	vec_each(&trace->mappings, map) {
		const size_t known = paths.keys.count;
		if (!map->build_id.size ||
		    interner_add(&paths, map->path, strlen(map->path)) < known)
			continue;
		put_record_header(out, 0, PERF_RECORD_MISC_USER | MISC_BUILD_ID_SIZE,
				  36 + padded_size(map->path));
		put_u32(out, UINT32_MAX); /* the host, not a guest */
		buffer_add(out, map->build_id.bytes, sizeof(map->build_id.bytes));
		put_u32(out, map->build_id.size);
		put_padded(out, map->path);
	}
	interner_release(&paths);
}

static void put_feature(struct buffer *out, const struct perf_file *file, enum feature feature)
{
	struct utsname system = { 0 };
	switch (feature) {
	case FEATURE_BUILD_ID:
		put_build_ids(out, file->trace);
		break;
	case FEATURE_HOSTNAME:
		put_counted(out, "single-step-recorder");
		break;
	case FEATURE_OS_RELEASE:
		uname(&system);
		put_counted(out, system.release);
		break;
	case FEATURE_ARCH:
		put_counted(out, "x86_64");
		break;
	case FEATURE_CPU_COUNT:
		put_u32(out, 1); /* present */
		put_u32(out, 1); /* online */
		break;
	case FEATURE_EVENT_DESCRIPTION:
		put_u32(out, 1); /* events */
		put_u32(out, ATTR_SIZE);
		buffer_add(out, &file->attr, ATTR_SIZE);
		put_u32(out, 1); /* ids */
		put_counted(out, file->options->count_cycles ? "cycles:u" : "instructions:u");
		put_u64(out, EVENT_ID);
		break;
	case FEATURE_BRANCH_STACK: /* the bit says it all */
		break;
	}
}

static uint64_t feature_bits(const struct options *options)
{
	return (options->no_build_ids ? 0 : 1 << FEATURE_BUILD_ID) | 1 << FEATURE_HOSTNAME |
	       1 << FEATURE_OS_RELEASE | 1 << FEATURE_ARCH | 1 << FEATURE_CPU_COUNT |
	       1 << FEATURE_EVENT_DESCRIPTION |
	       (options->branch_depth ? 1 << FEATURE_BRANCH_STACK : 0);
}

static void write_features(struct perf_file *file)
{
	const uint64_t features = feature_bits(file->options);
	const uint64_t sections_at =
		DATA_AT + file->data_size + 16 * __builtin_popcountll(features);
	AUTO_BUFFER sections = { 0 };
	for (uint64_t left = features; left; left &= left - 1) {
		const size_t at = sections.size;
		put_feature(&sections, file, __builtin_ctzll(left));
		put_u64(&file->out, sections_at + at);
		put_u64(&file->out, sections.size - at);
	}
	buffer_add(&file->out, sections.bytes, sections.size);
	flush(file);
}

static void write_header(struct perf_file *file)
{
	struct buffer *out = &file->out;
	buffer_add_text(out, "PERFILE2");
	put_u64(out, HEADER_SIZE);
	put_u64(out, ATTR_ENTRY_SIZE);
	put_u64(out, ATTRS_AT);
	put_u64(out, ATTR_ENTRY_SIZE);
	put_u64(out, DATA_AT);
	put_u64(out, file->data_size);
	put_zeros(out, 16); /* an obsolete section */
	put_u64(out, feature_bits(file->options));
	put_zeros(out, 24);

	put_u64(out, EVENT_ID);
	buffer_add(out, &file->attr, ATTR_SIZE);
	put_u64(out, HEADER_SIZE);
	put_u64(out, sizeof(uint64_t));
	flush(file);
}

bool perf_file_finish(struct perf_file *file, struct error *err)
{
	if (file->overflowed)
		return fail(err, "%s: a sample does not fit in a record's 64 KB; ask for less",
			    file->path);
	write_features(file);
	if (fseek(file->stream, 0, SEEK_SET) == 0) {
		write_header(file);
		if (fflush(file->stream) == 0 && !ferror(file->stream))
			return true;
	}
	return fail(err, "%s: %s", file->path, strerror(errno));
}
