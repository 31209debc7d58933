/* Names as the text of SVG elements. None is ever put in an attribute or a script. */
#ifndef PD_FORMAT_LETTERING_H
#define PD_FORMAT_LETTERING_H
#include "common/base/buffer.h"
#include "common/base/hash.h"

/* Appends any text. */
void add_untrusted(struct buffer *out, const char *text);

/* The rest take text that has been through text_make_printable(). */
void add_xml(struct buffer *out, const char *text, size_t size);
/* East Asian characters take two columns. */
size_t bytes_that_fit(const char *text, size_t size, size_t columns);
/* Appends the most telling form of the name that fits, if any does. */
void add_caption(struct buffer *out, struct interned name, size_t columns);
/* Appends every form, longest first and split by tabs, for a script to choose from. */
void add_captions_line(struct buffer *out, struct interned name);

#endif
