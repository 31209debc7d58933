/* A tracepoint's format, a zero byte, and a sample's raw bytes: the fields must fit on one line. */
#include "cmd/pd-format/fields/field_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t text_size = size ? strnlen((const char *)data, size) : 0;
	if (text_size + 1 >= size)
		return 0;
	AUTO_FREE char *text =
		trace_format_text((const char *)data, text_size, size & 1, size & 2 ? 4 : 8);
	AUTO(dictionary) *dict = dictionary_new();
	const struct sample sample = { .raw = data + text_size + 1,
				       .raw_size = size - text_size - 1,
				       .raw_format = dictionary_add_string(dict, text) };
	AUTO_FIELD_TEXT fields = { .dict = dict };
	AUTO_BUFFER line = { 0 };
	field_text_add(&fields, &sample, &line);
	if (strcspn(buffer_text(&line), "\n\r") != line.size)
		abort();
	return 0;
}
