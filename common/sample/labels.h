/* A sample's labels: any number of named numbers and strings, each name once.
 *
 * They travel with the sample, packed as the binary stream has them, and never enter the
 * dictionary. So a stage passes them on with one copy, and has nothing to forget. Each is a letter
 * for its type, its name, a zero byte, its value as text, and a zero byte. */
#ifndef PD_LABELS_H
#define PD_LABELS_H
#include "common/base/buffer.h"

struct labels {
	const char *bytes;
	size_t size;
};

struct label {
	const char *name; /* without its @ */
	const char *value;
	bool is_number; /* then text_is_label_number() is true of the value */
};

#define LABEL_TYPE_NUMBER 'n'
#define LABEL_TYPE_STRING 's'

/* To pack a value as it is made: append its text between these two. */
static inline void labels_begin(struct buffer *packed, const char *name, bool is_number)
{
	buffer_add_char(packed, is_number ? LABEL_TYPE_NUMBER : LABEL_TYPE_STRING);
	buffer_add(packed, name, strlen(name) + 1);
}

static inline void labels_end(struct buffer *packed)
{
	buffer_add_char(packed, '\0');
}

/* Packs one more label. Neither its name nor its value may be empty. */
static inline void labels_add(struct buffer *packed, struct label label)
{
	labels_begin(packed, label.name, label.is_number);
	buffer_add(packed, label.value, strlen(label.value) + 1);
}

static inline void labels_add_number(struct buffer *packed, const char *name, uint64_t value)
{
	labels_begin(packed, name, true);
	buffer_add_decimal(packed, value);
	labels_end(packed);
}

static inline struct labels labels_in(const struct buffer *packed)
{
	return (struct labels){ packed->bytes, packed->size };
}

/* Takes the first label off the list. False if there is none. */
bool labels_next(struct labels *labels, struct label *label);
bool labels_find(struct labels labels, const char *name, struct label *label);
/* Whether untrusted bytes are packed labels. */
bool labels_are_sound(struct labels labels);

/* Numbers are spelled 12, -0.5, 2.5e+09 or 0x1f. Identifiers such as 007 and 12e45 are strings. */
bool text_is_label_number(const char *text);
/* The value of such a text. It is exact up to 2^64 wherever long double is wider than double. */
long double label_number(const char *text);

#endif
