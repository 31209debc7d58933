/* jit-PID.dump: a header, then timed records, in the byte order of the process that wrote them. */
#include "common/base/cursor.h"
#include "common/base/text.h"
#include "common/jit/code_map.h"

#define MAGIC 0x4a695444U
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define MOST_PADDING 8
#define FLAG_CPU_TIMESTAMPS 1

/* V8 and LLVM shift the addresses of their lines to suit perf inject. V8 also signs the header's
 * padding. */
#define LINE_SHIFT 0x40
#define V8_SIGNATURE 0xdeadbeefU

enum record_type {
	CODE_LOAD,
	CODE_MOVE,
	DEBUG_INFO,
	CLOSE,
	UNWINDING_INFO,
};

struct parser {
	struct code_map *map;
	struct cursor frames; /* for the next code to be loaded */
	const uint8_t *file;
	struct pairmap by_index; /* the writer's number for some code -> 1 + an index in codes */
	struct pairmap lines_by_start; /* for code yet to be loaded: first line << 32 | count */
};

static bool read_string(struct parser *parser, struct cursor *in, uint32_t *number)
{
	const char *text = cursor_text(in);
	if (text)
		*number = interner_add(&parser->map->strings, text, strlen(text));
	return text;
}

static bool read_load(struct parser *parser, struct cursor *in, uint64_t time)
{
	cursor_take(in, 16); /* pid, tid, and the address again */
	struct jit_code code = { .start = cursor_u64(in), .time = time };
	uint64_t size = cursor_u64(in);
	uint64_t index = cursor_u64(in);
	if (!read_string(parser, in, &code.name))
		return false;
	code.bytes_at = size <= in->left ? in->at - parser->file : 0;
	code.frames_size = parser->frames.left;
	code.frames_at = code.frames_size ? parser->frames.at - parser->file : 0;
	parser->frames.left = 0;
	uint64_t lines = pairmap_get(&parser->lines_by_start, code.start, 0);
	if (lines)
		pairmap_put(&parser->lines_by_start, code.start, 0, 0);
	code.first_line = lines >> 32;
	code.line_count = (uint32_t)lines;
	code_map_add(parser->map, &code, size);
	pairmap_put(&parser->by_index, index, 0, parser->map->codes.count);
	return true;
}

static bool read_move(struct parser *parser, struct cursor *in, uint64_t time)
{
	cursor_take(in, 24); /* pid, tid, the new address again, and the old one */
	uint64_t start = cursor_u64(in);
	uint64_t size = cursor_u64(in);
	uint64_t known = pairmap_get(&parser->by_index, cursor_u64(in), 0);
	if (known && !in->overran) {
		struct jit_code code = parser->map->codes.items[known - 1];
		code.start = start;
		code.bytes_at = 0; /* moving changes the bytes of calls */
		code.time = time;
		code_map_add(parser->map, &code, size);
	}
	return !in->overran;
}

static bool is_text(const char *name)
{
	size_t left = strlen(name);
	for (size_t size; (size = utf8_decode(name, left, NULL)) && (uint8_t)*name >= ' ';
	     name += size)
		left -= size;
	return !left;
}

static bool read_file_name(struct parser *parser, struct cursor *in, uint32_t *file)
{
	/* This name stands for the one before. */
	if (*file != INTERNER_ABSENT && in->left >= 2 && memcmp(in->at, "\xff", 2) == 0)
		return cursor_take(in, 2);
	return read_string(parser, in, file) && is_text(code_map_string(parser->map, *file));
}

/* Damage here costs only the lines. It is common: Node.js 20 writes some file names from memory
 * that it has freed. */
static void read_lines(struct parser *parser, struct cursor *in)
{
	struct code_map *map = parser->map;
	uint64_t start = cursor_u64(in);
	uint64_t count = cursor_u64(in);
	uint64_t first = map->lines.count;
	struct jit_line line = { .file = INTERNER_ABSENT };
	for (uint64_t i = 0; i < count; i++) {
		line.offset = cursor_u64(in) - start;
		line.line = cursor_u32(in);
		cursor_u32(in); /* the column to some writers, a discriminator to others */
		if (!read_file_name(parser, in, &line.file))
			break;
		vec_push(&map->lines, line);
	}
	if (count && map->lines.count - first == count && in->left <= MOST_PADDING)
		pairmap_put(&parser->lines_by_start, start, 0, first << 32 | count);
	else
		map->lines.count = first;
}

/* .eh_frame is followed by an index of it, which is all that V8 writes for most code. */
static void read_frames(struct parser *parser, struct cursor *in)
{
	const uint64_t size = cursor_u64(in), index_size = cursor_u64(in);
	cursor_u64(in); /* how much of that is in memory */
	parser->frames = cursor_part(in, size - index_size);
}

/* Lines that are shifted begin just that far into some function, or go beyond its end. */
static bool lines_look_shifted(const struct code_map *map)
{
	bool shows = false;
	vec_each(&map->codes, code)
		for (uint32_t i = 0; i < code->line_count; i++) {
			const uint64_t offset = map->lines.items[code->first_line + i].offset;
			if (offset < LINE_SHIFT)
				return false;
			shows |= offset == LINE_SHIFT || offset > code->end - code->start;
		}
	return shows;
}

static const char *read_records(struct parser *parser, struct cursor *in)
{
	while (in->left) {
		uint32_t type = cursor_u32(in);
		uint32_t size = cursor_u32(in);
		uint64_t time = cursor_u64(in);
		if (!in->overran && size < RECORD_HEADER_SIZE)
			return "has a damaged record";
		struct cursor body = *in;
		body.left = size - RECORD_HEADER_SIZE;
		cursor_take(in, body.left);
		if (in->overran)
			return "is cut short";
		if ((type == CODE_LOAD && !read_load(parser, &body, time)) ||
		    (type == CODE_MOVE && !read_move(parser, &body, time)))
			return "has a damaged record";
		if (type == DEBUG_INFO)
			read_lines(parser, &body);
		if (type == UNWINDING_INFO)
			read_frames(parser, &body);
	}
	return NULL;
}

const char *jitdump_parse(struct code_map *map, const void *bytes, size_t size)
{
	struct cursor in = cursor_over(bytes, size);
	uint32_t magic = cursor_u32(&in);
	in.big_endian = magic != MAGIC;
	if (magic != MAGIC && magic != __builtin_bswap32(MAGIC))
		return "is not a jitdump file";
	cursor_u32(&in); /* version */
	uint32_t header_size = cursor_u32(&in);
	map->machine = cursor_u32(&in);
	const bool is_v8 = cursor_u32(&in) == V8_SIGNATURE;
	cursor_take(&in, 12); /* pid and time */
	map->timed = !(cursor_u64(&in) & FLAG_CPU_TIMESTAMPS);
	cursor_take(&in, (uint64_t)header_size - HEADER_SIZE);
	if (in.overran)
		return "has a damaged header";

	struct parser parser = { map, .file = bytes };
	const char *damage = read_records(&parser, &in);
	if (is_v8 || lines_look_shifted(map))
		vec_each(&map->lines, line)
			line->offset -= LINE_SHIFT;
	pairmap_release(&parser.by_index);
	pairmap_release(&parser.lines_by_start);
	code_map_finish(map);
	return damage;
}
