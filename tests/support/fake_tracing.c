#include "tests/support/fake_tracing.h"

#define COMMON_FIELDS                                                                              \
	FAKE_FIELD("unsigned short common_type", 0, 2, 0)                                          \
	FAKE_FIELD("unsigned char common_flags", 2, 1, 0)                                          \
	FAKE_FIELD("unsigned char common_preempt_count", 3, 1, 0)                                  \
	FAKE_FIELD("int common_pid", 4, 4, 1)

#define START "\x17\x08\x44tracing0.6"
#define HEADER_PAGE "header_page"
#define HEADER_EVENT "header_event"
/* Where the number of systems lies. */
#define SYSTEMS_AT (sizeof(START) + 6 + sizeof(HEADER_PAGE) + 8 + sizeof(HEADER_EVENT) + 8 + 4)
/* The sizes of kallsyms, the printk strings and the names of tasks, which are all empty. */
#define END_SIZE (4 + 4 + 8)

static void put_start(const struct fake *fake, struct buffer *to, uint8_t long_size)
{
	buffer_add(to, START, sizeof(START));
	fake_put(fake, to, fake->big_endian, 1);
	fake_put(fake, to, long_size, 1);
	fake_put(fake, to, 4096, 4);
	fake_put_chars(to, HEADER_PAGE, sizeof(HEADER_PAGE) + 8);
	fake_put_chars(to, HEADER_EVENT, sizeof(HEADER_EVENT) + 8);
	fake_put(fake, to, 0, 4); /* ftrace's own formats */
	fake_put(fake, to, 0, 4);
	fake_put_chars(to, "", END_SIZE);
}

/* Each format is a system of its own, and there are under 256. */
void fake_add_format(struct fake *fake, const struct fake_format *format)
{
	struct buffer *to = &fake->features[FAKE_TRACING];
	if (!to->size)
		put_start(fake, to, format->long_size ?: 8);
	if (!++to->bytes[SYSTEMS_AT + (fake->big_endian ? 3 : 0)])
		abort();
	to->size -= END_SIZE;
	AUTO_FREE char *text = format->whole
				       ? xstrdup(format->whole)
				       : xasprintf("name: %s\nID: %u\nformat:\n" COMMON_FIELDS
						   "\n%s\nprint fmt: %s\n",
						   format->name, format->id, format->fields ?: "",
						   format->print ?: "\"\"");
	buffer_add(to, format->system, strlen(format->system) + 1);
	fake_put(fake, to, 1, 4);
	fake_put(fake, to, strlen(text), 8);
	buffer_add_text(to, text);
	fake_put_chars(to, "", END_SIZE);
}

void fake_strings(struct fake *fake, const char *lines)
{
	struct buffer *to = &fake->features[FAKE_TRACING];
	to->size -= END_SIZE - 4;
	fake_put(fake, to, strlen(lines), 4);
	fake_put_chars(to, lines, strlen(lines) + 8);
}

struct buffer fake_raw(const struct fake *fake, uint32_t id, uint32_t tid)
{
	struct buffer raw = { 0 };
	fake_put(fake, &raw, id, 2);
	fake_put(fake, &raw, 0, 2);
	fake_put(fake, &raw, tid, 4);
	return raw;
}

void fake_put_chars(struct buffer *to, const char *text, size_t size)
{
	char *bytes = memset(buffer_room(to, size), 0, size);
	memcpy(bytes, text, strnlen(text, size));
	to->size += size;
}
