/* Adds the formats of tracepoints to a made-up recording, for fake_file() and fake_pipe() alike.
 * An event has a format if its type is PERF_TYPE_TRACEPOINT and its config is the format's id. */
#ifndef PD_FAKE_TRACING_H
#define PD_FAKE_TRACING_H
#include "tests/support/fake_recording.h"

/* A line of a format: FAKE_FIELD("char comm[16]", 8, 16, 0). */
#define FAKE_FIELD(declaration, offset, size, is_signed)                                           \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

/* The bytes of the fields that every tracepoint starts with. */
#define FAKE_COMMON_SIZE 8

struct fake_format {
	const char *system, *name;
	uint32_t id;
	const char *fields; /* the lines after those of the common fields */
	const char *print; /* what follows "print fmt: "; NULL means an empty string */
	const char *whole; /* the text as it is, in place of the four above */
	uint8_t long_size; /* 0 means 8. The first format's holds for all. */
};

/* Set the recording's byte order first. */
void fake_add_format(struct fake *fake, const struct fake_format *format);
#define fake_format(fake, ...) fake_add_format(fake, &(struct fake_format){ __VA_ARGS__ })

/* After the last format: the lines of tracefs's printk_formats. */
void fake_strings(struct fake *fake, const char *lines);

/* Starts a sample's raw bytes with the common fields. Go on with fake_put() and the next. */
struct buffer fake_raw(const struct fake *fake, uint32_t id, uint32_t tid);
/* Exactly `size` bytes: the text, cut short or padded with zeros. */
void fake_put_chars(struct buffer *to, const char *text, size_t size);

#endif
