#include "cmd/pd-decode/file/tracepoints.h"

#include <inttypes.h>
#include <stdio.h>

#define TRACING_MAGIC "\x17\x08\x44tracing"
#define FORMAT_START_MOST 256
#define SYSTEM_NAME_MOST 128

/* A format starts "name: sched_switch\nID: 316\n". */
static void read_formats(struct events *events, struct cursor *in, const char *system)
{
	for (uint32_t count = cursor_u32(in); count; count--) {
		uint64_t size = cursor_u64(in);
		const char *format = (const char *)cursor_take(in, size);
		if (in->overran)
			return;
		AUTO_FREE char *start =
			xstrndup(format, size < FORMAT_START_MOST ? size : FORMAT_START_MOST);
		char name[128];
		uint32_t id;
		if (sscanf(start, "name: %127s ID: %9" SCNu32, name, &id) != 2)
			continue;
		AUTO_FREE char *whole = xasprintf("%.*s:%s", SYSTEM_NAME_MOST, system, name);
		events_suggest_name(events, EVENT_TRACEPOINT, id, whole, strlen(whole));
	}
}

static void skip_named_file(struct cursor *in)
{
	cursor_text(in);
	cursor_take(in, cursor_u64(in));
}

void tracepoints_name_events(struct events *events, struct cursor in)
{
	const uint8_t *magic = cursor_take(&in, strlen(TRACING_MAGIC));
	if (!magic || memcmp(magic, TRACING_MAGIC, strlen(TRACING_MAGIC)))
		return;
	cursor_text(&in); /* the version */
	in.big_endian = cursor_u8(&in);
	cursor_u8(&in); /* the size of a long */
	cursor_u32(&in); /* the size of a page */
	skip_named_file(&in); /* header_page */
	skip_named_file(&in); /* header_event */
	read_formats(events, &in, "ftrace");
	for (uint32_t systems = cursor_u32(&in); systems; systems--) {
		const char *system = cursor_text(&in);
		if (!system)
			return;
		read_formats(events, &in, system);
	}
}
