/* Tells from its first bytes what an input holds. */
#ifndef PD_SNIFF_H
#define PD_SNIFF_H
#include "common/io/input.h"

/* The high bit and the newline show up a transfer that took the file for text. */
#define BINARY_STREAM_MAGIC "\x89PDSMPL\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* As a spreadsheet saves them when told to quote every field, or all text. */
#define QUOTED_FIELDS                                                                              \
	"has its fields in quotes, which pd does not read; save it as tab-separated text without quoting"

enum sniff_result {
	SNIFF_KNOWN,
	SNIFF_NEEDS_MORE, /* never when `whole` is set */
	SNIFF_FOREIGN, /* the error says what it is, and what to run instead */
};

enum sniff_result sniff(const char *bytes, size_t size, bool whole, const char *name,
			enum input_kind *kind, struct error *err);

#endif
