#include "tests/support/fake_recording.h"

#include <sys/mman.h>
#include <zstd.h>

#define BUILD_ID_SIZE 16
#define JUNK 0x5a5a5a5a5a5a5a5aULL

void fake_release(struct fake *fake)
{
	vec_release(&fake->events);
	buffer_release(&fake->data);
	for (size_t i = 0; i < FAKE_FEATURE_COUNT; i++)
		buffer_release(&fake->features[i]);
}

void fake_put(const struct fake *fake, struct buffer *to, uint64_t value, size_t width)
{
	char *bytes = buffer_room(to, width);
	for (size_t i = 0; i < width; i++)
		bytes[fake->big_endian ? width - 1 - i : i] = (char)(value >> 8 * i);
	to->size += width;
}

static void put_bytes(struct buffer *to, int byte, size_t count)
{
	memset(buffer_room(to, count), byte, count);
	to->size += count;
}

void fake_put_name(struct buffer *to, const char *name)
{
	buffer_add_text(to, name);
	put_bytes(to, 0, 8 - strlen(name) % 8);
}

void fake_put_text(const struct fake *fake, struct buffer *to, const char *text)
{
	fake_put(fake, to, strlen(text) / 8 * 8 + 8, 4);
	fake_put_name(to, text);
}

static void word(struct fake *fake, uint64_t value)
{
	fake_put(fake, &fake->data, value, 8);
}

static void word_if(struct fake *fake, uint64_t wanted, uint64_t value)
{
	if (wanted)
		word(fake, value);
}

uint64_t fake_pair(const struct fake *fake, uint32_t first, uint32_t second)
{
	return fake->big_endian ? (uint64_t)first << 32 | second : (uint64_t)second << 32 | first;
}

static void pair(struct fake *fake, uint32_t first, uint32_t second)
{
	word(fake, fake_pair(fake, first, second));
}

static void words(struct fake *fake, struct words list)
{
	for (size_t i = 0; i < list.count; i++)
		word(fake, list.items[i]);
}

/* A bit-field, which a big-endian compiler allots from the top of the word. */
static uint64_t bits(const struct fake *fake, uint64_t value, unsigned first, unsigned width)
{
	return value << (fake->big_endian ? 64 - first - width : first);
}

static size_t begin(const struct fake *fake, struct buffer *to, uint32_t type, uint16_t misc)
{
	fake_put(fake, to, type, 4);
	fake_put(fake, to, misc, 2);
	fake_put(fake, to, 0, 2);
	return to->size - 8;
}

static void end(const struct fake *fake, struct buffer *to, size_t start)
{
	size_t size = to->size - start;
	if (size > UINT16_MAX)
		abort();
	to->bytes[start + 6 + fake->big_endian] = (char)size;
	to->bytes[start + 7 - fake->big_endian] = (char)(size >> 8);
}

static void end_on(struct fake *fake, size_t start, uint64_t time, struct fake_where where)
{
	uint64_t type = fake->events.items->untimed_maps ? 0 : fake->events.items->sample_type;
	if (type & PERF_SAMPLE_TID)
		pair(fake, where.pid, where.tid);
	word_if(fake, type & PERF_SAMPLE_TIME, time);
	word_if(fake, type & PERF_SAMPLE_ID, FAKE_ID);
	word_if(fake, type & PERF_SAMPLE_STREAM_ID, JUNK);
	word_if(fake, type & PERF_SAMPLE_CPU, fake_pair(fake, where.cpu, 0));
	word_if(fake, type & PERF_SAMPLE_IDENTIFIER, FAKE_ID);
	end(fake, &fake->data, start);
}

static void end_with_trailer(struct fake *fake, size_t start, uint64_t time, uint32_t pid,
			     uint32_t tid)
{
	end_on(fake, start, time, (struct fake_where){ pid, tid, 0 });
}

void fake_add_event(struct fake *fake, const struct fake_event *event)
{
	vec_push(&fake->events, *event);
}

static void put_counts(struct fake *fake, uint64_t format, const struct fake_sample *sample)
{
	bool group = format & PERF_FORMAT_GROUP;
	word(fake, group ? sample->counts.count : sample->counts.items[0]);
	word_if(fake, format & PERF_FORMAT_TOTAL_TIME_ENABLED, JUNK);
	word_if(fake, format & PERF_FORMAT_TOTAL_TIME_RUNNING, JUNK);
	for (size_t i = 0; i < sample->counts.count; i++) {
		word_if(fake, group, sample->counts.items[i]);
		word_if(fake, format & PERF_FORMAT_ID, FAKE_ID + sample->event + i);
		word_if(fake, format & PERF_FORMAT_LOST, JUNK);
	}
}

static void put_raw(struct fake *fake, const struct fake_sample *sample)
{
	const size_t given = sample->raw ? sample->raw_size ?: strlen(sample->raw) : 0;
	const size_t size = (given + 4 + 7) / 8 * 8 - 4;
	fake_put(fake, &fake->data, size, 4);
	buffer_add(&fake->data, sample->raw, given);
	put_bytes(&fake->data, 0, size - given);
}

static void put_branches(struct fake *fake, uint64_t filter, const struct fake_sample *sample)
{
	word(fake, sample->branch_count);
	word_if(fake, filter & PERF_SAMPLE_BRANCH_HW_INDEX && !sample->without_branch_index, JUNK);
	for (size_t i = 0; i < sample->branch_count; i++) {
		const struct fake_branch *branch = &sample->branches[i];
		word(fake, branch->from);
		word(fake, branch->to);
		word(fake, bits(fake, 1, branch->mispredicted ? 0 : 1, 1) |
				   bits(fake, branch->cycles, 4, 16) |
				   bits(fake, branch->type, 20, 4));
	}
	for (size_t i = 0; i < sample->branch_count; i++)
		word_if(fake, filter & FAKE_BRANCH_COUNTERS || sample->branch_counters, JUNK);
}

static void put_registers(struct fake *fake, uint64_t mask, const struct fake_sample *sample)
{
	word(fake, sample->abi);
	for (unsigned number = 0; sample->abi && number < 64; number++)
		word_if(fake, mask >> number & 1, sample->registers + number);
}

static void put_stack(struct fake *fake, uint32_t size, const struct fake_sample *sample)
{
	const char *stack = sample->stack ? sample->stack : "";
	word(fake, sample->abi ? size : 0);
	if (!sample->abi)
		return;
	buffer_add_text(&fake->data, stack);
	put_bytes(&fake->data, 0x5a, size - strlen(stack));
	word(fake, strlen(stack));
}

static void put_sample_tail(struct fake *fake, const struct fake_event *event,
			    const struct fake_sample *sample)
{
	const uint64_t type = event->sample_type;
	word_if(fake, type & PERF_SAMPLE_WEIGHT, sample->weight);
	word_if(fake, type & PERF_SAMPLE_WEIGHT_STRUCT, sample->weight | JUNK << 32);
	word_if(fake, type & PERF_SAMPLE_DATA_SRC, sample->data_source);
	word_if(fake, type & PERF_SAMPLE_TRANSACTION, JUNK);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(fake, event->interrupt_registers, sample);
	word_if(fake, type & PERF_SAMPLE_PHYS_ADDR, sample->physical_address);
	word_if(fake, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	word_if(fake, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	word_if(fake, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (type & PERF_SAMPLE_AUX)
		words(fake, WORDS(16, JUNK, JUNK));
	put_bytes(&fake->data, 0x5a, 8 * sample->spare_words);
}

void fake_add_sample(struct fake *fake, const struct fake_sample *sample)
{
	const struct fake_event *event = &fake->events.items[sample->event];
	const uint64_t type = event->sample_type;
	size_t start = begin(fake, &fake->data, PERF_RECORD_SAMPLE,
			     sample->mode ? sample->mode : PERF_RECORD_MISC_USER);
	word_if(fake, type & PERF_SAMPLE_IDENTIFIER, FAKE_ID + sample->event);
	word_if(fake, type & PERF_SAMPLE_IP, sample->ip);
	if (type & PERF_SAMPLE_TID)
		pair(fake, sample->pid, sample->tid ? sample->tid : sample->pid);
	word_if(fake, type & PERF_SAMPLE_TIME, sample->time);
	word_if(fake, type & PERF_SAMPLE_ADDR, sample->address);
	word_if(fake, type & PERF_SAMPLE_ID, FAKE_ID + sample->event);
	word_if(fake, type & PERF_SAMPLE_STREAM_ID, JUNK);
	if (type & PERF_SAMPLE_CPU)
		pair(fake, sample->cpu, 0);
	word_if(fake, type & PERF_SAMPLE_PERIOD, sample->period ? sample->period : 1);
	if (type & PERF_SAMPLE_READ)
		put_counts(fake, event->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		word(fake, sample->chain.count);
		words(fake, sample->chain);
	}
	if (type & PERF_SAMPLE_RAW)
		put_raw(fake, sample);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(fake, event->branch_filter, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(fake, event->user_registers, sample);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(fake, event->stack_size, sample);
	put_sample_tail(fake, event, sample);
	end(fake, &fake->data, start);
}

void fake_add_map(struct fake *fake, const struct fake_map *map)
{
	uint16_t misc = (map->kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
			(map->data ? PERF_RECORD_MISC_MMAP_DATA : 0) |
			(map->build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
	const bool is_old = map->kernel && !map->build_id;
	size_t start =
		begin(fake, &fake->data, is_old ? PERF_RECORD_MMAP : PERF_RECORD_MMAP2, misc);
	uint32_t pid = map->kernel ? UINT32_MAX : map->pid;
	pair(fake, pid, pid);
	words(fake, WORDS(map->start, map->size ? map->size : 0x1000, map->offset));
	if (map->build_id) {
		put_bytes(&fake->data, map->empty_build_id ? 0 : BUILD_ID_SIZE, 1);
		put_bytes(&fake->data, 0, 3);
		put_bytes(&fake->data, map->build_id, 20);
	} else if (!map->kernel) {
		pair(fake, 8, 1);
		words(fake, WORDS(map->inode, map->generation));
	}
	uint32_t usual = PROT_READ | (map->data ? PROT_WRITE : PROT_EXEC);
	if (!is_old)
		pair(fake, map->protection ? map->protection : usual, MAP_PRIVATE);
	fake_put_name(&fake->data, map->path);
	end_with_trailer(fake, start, map->time, pid, pid);
}

static void add_comm(struct fake *fake, uint16_t misc, uint64_t time, uint32_t pid, uint32_t tid,
		     const char *name)
{
	size_t start = begin(fake, &fake->data, PERF_RECORD_COMM, misc);
	pair(fake, pid, tid);
	fake_put_name(&fake->data, name);
	end_with_trailer(fake, start, time, pid, tid);
}

void fake_comm(struct fake *fake, uint64_t time, uint32_t pid, uint32_t tid, const char *name)
{
	add_comm(fake, 0, time, pid, tid, name);
}

void fake_exec(struct fake *fake, uint64_t time, uint32_t pid, const char *name)
{
	add_comm(fake, PERF_RECORD_MISC_COMM_EXEC, time, pid, pid, name);
}

static void add_task(struct fake *fake, uint32_t type, uint64_t time, uint32_t parent, uint32_t pid,
		     uint32_t tid)
{
	/* One without a time describes a task that was already there. */
	size_t start = begin(fake, &fake->data, type, time ? 0 : PERF_RECORD_MISC_FORK_EXEC);
	pair(fake, pid, parent);
	pair(fake, tid, parent);
	word(fake, time);
	end_with_trailer(fake, start, time, pid, tid);
}

void fake_fork(struct fake *fake, uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid)
{
	add_task(fake, PERF_RECORD_FORK, time, parent, pid, tid);
}

void fake_exit(struct fake *fake, uint64_t time, uint32_t pid, uint32_t tid)
{
	add_task(fake, PERF_RECORD_EXIT, time, 1, pid, tid);
}

void fake_ksymbol(struct fake *fake, uint64_t time, uint64_t start, uint32_t size, const char *name)
{
	size_t record = begin(fake, &fake->data, PERF_RECORD_KSYMBOL, 0);
	word(fake, start);
	fake_put(fake, &fake->data, size, 4);
	fake_put(fake, &fake->data, PERF_RECORD_KSYMBOL_TYPE_BPF, 2);
	fake_put(fake, &fake->data, name ? 0 : PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER, 2);
	fake_put_name(&fake->data, name ? name : "gone");
	end_with_trailer(fake, record, time, 0, 0);
}

void fake_record_on(struct fake *fake, uint32_t type, uint16_t misc, uint64_t time,
		    struct fake_where where, struct words body)
{
	size_t start = begin(fake, &fake->data, type, misc);
	words(fake, body);
	if (type < FAKE_ATTR)
		end_on(fake, start, time, where);
	else
		end(fake, &fake->data, start);
}

void fake_record(struct fake *fake, uint32_t type, uint16_t misc, uint64_t time, uint32_t tid,
		 struct words body)
{
	fake_record_on(fake, type, misc, time, (struct fake_where){ tid, tid, 0 }, body);
}

void fake_round(struct fake *fake)
{
	fake_record(fake, FAKE_ROUND, 0, 0, 0, (struct words){ 0 });
}

void fake_build_id(struct fake *fake, struct buffer *to, const char *path, uint8_t byte)
{
	bool kernel = !strncmp(path, "[kernel", 7) || strstr(path, ".ko");
	size_t start = begin(fake, to, to == &fake->data ? FAKE_BUILD_ID : 0,
			     1 << 15 | (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER));
	fake_put(fake, to, UINT32_MAX, 4);
	put_bytes(to, byte, 20);
	put_bytes(to, BUILD_ID_SIZE, 1);
	put_bytes(to, 0, 3);
	fake_put_name(to, path);
	end(fake, to, start);
}

void fake_compress(struct fake *fake, enum fake_type type, size_t piece)
{
	AUTO_BUFFER plain = fake->data;
	fake->data = (struct buffer){ 0 };
	ZSTD_CStream *stream = ZSTD_createCStream();
	AUTO_FREE char *packed = xmalloc(ZSTD_compressBound(piece));
	for (size_t at = 0; at < plain.size; at += piece) {
		ZSTD_inBuffer from = { plain.bytes + at,
				       plain.size - at < piece ? plain.size - at : piece, 0 };
		ZSTD_outBuffer to = { packed, ZSTD_compressBound(piece), 0 };
		if (ZSTD_compressStream2(stream, &to, &from, ZSTD_e_flush))
			abort();
		size_t start = begin(fake, &fake->data, type, 0);
		word_if(fake, type == FAKE_COMPRESSED2, to.pos);
		buffer_add(&fake->data, packed, to.pos);
		put_bytes(&fake->data, 0x5a, type == FAKE_COMPRESSED2 ? -to.pos % 8 : 0);
		end(fake, &fake->data, start);
		fake_round(fake);
	}
	ZSTD_freeCStream(stream);
}

static uint32_t attr_size(const struct fake *fake)
{
	return fake->attr_size ? fake->attr_size : 128;
}

static void put_attr(const struct fake *fake, struct buffer *to, const struct fake_event *event)
{
	const uint64_t flags =
		bits(fake, event->inherit, 1, 1) | bits(fake, event->exclude_kernel, 5, 1) |
		bits(fake, event->exclude_hypervisor, 6, 1) | bits(fake, event->frequency, 10, 1) |
		bits(fake, event->precise, 15, 2) | bits(fake, !event->untimed_maps, 18, 1) |
		bits(fake, 1, 20, 1) | bits(fake, event->monotonic, 25, 1);
	const uint64_t fields[][2] = {
		{ event->type, 4 },
		{ attr_size(fake), 4 },
		{ event->config, 8 },
		{ event->period, 8 },
		{ event->sample_type, 8 },
		{ event->read_format, 8 },
		{ flags, 8 },
		{ 0, 8 },
		{ 0, 8 },
		{ 0, 8 },
		{ event->branch_filter, 8 },
		{ event->user_registers, 8 },
		{ event->stack_size, 4 },
		{ event->monotonic, 4 },
		{ event->interrupt_registers, 8 },
		{ 0, 4 },
		{ event->max_stack, 2 },
		{ 0, 2 },
		{ 0, 8 },
		{ 0, 8 },
	};
	size_t start = to->size;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fake_put(fake, to, fields[i][0], fields[i][1]);
	put_bytes(to, 0x5a, attr_size(fake));
	to->size = start + attr_size(fake);
}

static void describe_events(struct fake *fake)
{
	struct buffer *to = &fake->features[FAKE_EVENT_NAMES];
	if (to->size || !fake->events.items->name)
		return;
	fake_put(fake, to, fake->events.count, 4);
	fake_put(fake, to, attr_size(fake), 4);
	for (size_t i = 0; i < fake->events.count; i++) {
		put_attr(fake, to, &fake->events.items[i]);
		fake_put(fake, to, 1, 4);
		fake_put_text(fake, to, fake->events.items[i].name);
		fake_put(fake, to, FAKE_ID + i, 8);
	}
}

static struct buffer start_recording(struct fake *fake, uint64_t header_size)
{
	struct buffer file = { 0 };
	describe_events(fake);
	buffer_add_text(&file, fake->big_endian ? "2ELIFREP" : "PERFILE2");
	fake_put(fake, &file, header_size, 8);
	return file;
}

static void put_feature_bits(const struct fake *fake, struct buffer *file)
{
	size_t width = fake->narrow_bitmap ? 32 : 64;
	for (size_t first = 0; first < FAKE_FEATURE_COUNT; first += width) {
		uint64_t set = 0;
		for (size_t bit = 0; bit < width; bit++)
			set |= (uint64_t)(fake->features[first + bit].size > 0) << bit;
		fake_put(fake, file, set, width / 8);
	}
}

static void put_features(const struct fake *fake, struct buffer *file)
{
	size_t at = file->size;
	for (size_t id = 0; id < FAKE_FEATURE_COUNT; id++)
		at += fake->features[id].size ? 16 : 0;
	for (size_t id = 0; id < FAKE_FEATURE_COUNT; at += fake->features[id++].size) {
		if (!fake->features[id].size)
			continue;
		fake_put(fake, file, at, 8);
		fake_put(fake, file, fake->features[id].size, 8);
	}
	for (size_t id = 0; id < FAKE_FEATURE_COUNT; id++)
		buffer_add(file, fake->features[id].bytes, fake->features[id].size);
}

struct buffer fake_file(struct fake *fake)
{
	const size_t ids = 104, count = fake->events.count, entry = attr_size(fake) + 16;
	const size_t attrs = ids + 8 * count, data = attrs + entry * count;
	struct buffer file = start_recording(fake, ids);
	const uint64_t header[] = { entry, attrs, entry * count, data, fake->data.size, 0, 0 };
	for (size_t i = 0; i < ARRAY_SIZE(header); i++)
		fake_put(fake, &file, header[i], 8);
	put_feature_bits(fake, &file);
	for (size_t i = 0; i < count; i++)
		fake_put(fake, &file, FAKE_ID + i, 8);
	for (size_t i = 0; i < count; i++) {
		put_attr(fake, &file, &fake->events.items[i]);
		fake_put(fake, &file, ids + 8 * i, 8);
		fake_put(fake, &file, 8, 8);
	}
	buffer_add(&file, fake->data.bytes, fake->data.size);
	put_features(fake, &file);
	return file;
}

struct buffer fake_pipe(struct fake *fake)
{
	struct buffer file = start_recording(fake, 16);
	for (size_t i = 0; i < fake->events.count; i++) {
		size_t start = begin(fake, &file, FAKE_ATTR, 0);
		put_attr(fake, &file, &fake->events.items[i]);
		fake_put(fake, &file, FAKE_ID + i, 8);
		end(fake, &file, start);
	}
	for (size_t id = 0; id < FAKE_FEATURE_COUNT; id++) {
		const struct buffer *feature = &fake->features[id];
		if (!feature->size)
			continue;
		size_t start = begin(fake, &file,
				     id == FAKE_TRACING ? FAKE_TRACING_DATA : FAKE_FEATURE, 0);
		if (id == FAKE_TRACING) {
			fake_put(fake, &file, feature->size, 4);
			end(fake, &file, start);
		} else {
			fake_put(fake, &file, id, 8);
		}
		buffer_add(&file, feature->bytes, feature->size);
		if (id != FAKE_TRACING)
			end(fake, &file, start);
	}
	buffer_add(&file, fake->data.bytes, fake->data.size);
	return file;
}
