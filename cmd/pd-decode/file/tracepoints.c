#include "cmd/pd-decode/file/tracepoints.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/sample/trace_format.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"
#define FORMAT_START_MOST 1024
#define SYSTEM_NAME_MOST 128

struct tracing_data {
	struct tracepoints *tracepoints;
	struct events *events;
	struct cursor in;
	uint8_t long_size;
};

/* A format starts "name: sched_switch\nID: 316\n". */
static void read_formats(struct tracing_data *data, const char *system)
{
	struct tracepoints *tracepoints = data->tracepoints;
	struct cursor *in = &data->in;
	for (uint32_t count = cursor_u32(in); count; count--) {
		uint64_t size = cursor_u64(in);
		const char *format = (const char *)cursor_take(in, size);
		if (in->overran)
			return;
		AUTO_FREE char *start =
			xstrndup(format, size < FORMAT_START_MOST ? size : FORMAT_START_MOST);
		char name[FORMAT_START_MOST];
		uint32_t id;
		if (sscanf(start, "name: %1023s ID: %9" SCNu32, name, &id) != 2)
			continue;
		AUTO_FREE char *whole = xasprintf("%.*s:%s", SYSTEM_NAME_MOST, system, name);
		events_suggest_name(data->events, EVENT_TRACEPOINT, id, whole, strlen(whole));
		if (tracepoints_format(tracepoints, id))
			continue;
		vec_push(&tracepoints->formats,
			 trace_format_text(format, size, in->big_endian, data->long_size));
		pairmap_put(&tracepoints->by_id, id, 0, tracepoints->formats.count);
	}
}

/* Each line is like: 0xffffffff827b605d : "Start scheduler-tick" */
static void read_strings(struct tracepoints *tracepoints, struct cursor in)
{
	AUTO_FREE char *lines = in.left ? xstrndup((const char *)in.at, in.left) : NULL;
	for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
		uint64_t address;
		char *end = strrchr(line, '"');
		if (!parse_hex(strsep(&line, " "), &address) || !line ||
		    !starts_with(line, ": \"") || end < line + strlen(": \""))
			continue;
		*end = '\0';
		if (!tracepoints->strings.size || address < tracepoints->lowest_address)
			tracepoints->lowest_address = address;
		pairmap_put(&tracepoints->by_address, address, 0, tracepoints->strings.size + 1);
		const char *text = text_unescape(line + strlen(": \""));
		buffer_add(&tracepoints->strings, text, strlen(text) + 1);
	}
}

static void skip_named_file(struct cursor *in)
{
	cursor_text(in);
	cursor_take(in, cursor_u64(in));
}

void tracepoints_read(struct tracepoints *tracepoints, struct events *events, struct cursor in)
{
	const uint8_t *magic = cursor_take(&in, strlen(TRACING_MAGIC));
	if (!magic || memcmp(magic, TRACING_MAGIC, strlen(TRACING_MAGIC)))
		return;
	cursor_text(&in); /* the version */
	in.big_endian = cursor_u8(&in);
	const uint8_t long_size = cursor_u8(&in);
	cursor_u32(&in); /* the size of a page */
	skip_named_file(&in); /* header_page */
	skip_named_file(&in); /* header_event */
	struct tracing_data data = { tracepoints, events, in, long_size };
	read_formats(&data, "ftrace");
	for (uint32_t systems = cursor_u32(&data.in); systems; systems--) {
		const char *system = cursor_text(&data.in);
		if (!system)
			return;
		read_formats(&data, system);
	}
	cursor_take(&data.in, cursor_u32(&data.in)); /* kallsyms */
	read_strings(tracepoints, cursor_part(&data.in, cursor_u32(&data.in)));
}

const char *tracepoints_format(const struct tracepoints *tracepoints, uint64_t id)
{
	const uint64_t place = pairmap_get(&tracepoints->by_id, id, 0);
	return place ? tracepoints->formats.items[place - 1] : NULL;
}

const char *tracepoints_string(const struct tracepoints *tracepoints, uint64_t address)
{
	if (address < tracepoints->lowest_address) /* as are the arguments of system calls */
		return NULL;
	const uint64_t place = pairmap_get(&tracepoints->by_address, address, 0);
	return place ? tracepoints->strings.bytes + place - 1 : NULL;
}

void tracepoints_release(struct tracepoints *tracepoints)
{
	vec_each(&tracepoints->formats, text)
		free(*text);
	vec_release(&tracepoints->formats);
	pairmap_release(&tracepoints->by_id);
	buffer_release(&tracepoints->strings);
	pairmap_release(&tracepoints->by_address);
}
