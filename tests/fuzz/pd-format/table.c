/* Any table that is accepted survives being written, and is printable in every format. */
#include "cmd/pd-format/formats.h"
#include "cmd/pd-format/tables/choose_rows.h"
#include "common/base/text.h"
#include "common/table/draw.h"
#include "tests/support/streams.h"
#include "tests/support/tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect_printable(const struct buffer *text)
{
	for (size_t at = 0, length; at < text->size; at += length) {
		uint32_t code_point = 0;
		length = utf8_decode(text->bytes + at, text->size - at, &code_point);
		if (!length || (code_point < ' ' && code_point != '\n') ||
		    (code_point >= 0x7f && code_point < 0xa0))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(table) *table = table_from_bytes(data, size);
	if (!table)
		return 0;
	AUTO(table) *copy = table_write_and_read(table);
	if (!copy || !tables_are_equal(table, copy))
		abort();

	struct error err = { 0 };
	AUTO(memory_file) *file = memory_file_new("", 0);
	AUTO(output) *out = output_open(file->path, &err);
	for (const struct format *const *format = FORMATS; *format; format++)
		if ((*format)->write_table &&
		    !(*format)->write_table(table, &(struct plan){ 0 }, out, &err))
			abort();
	/* This may refuse a histogram. */
	struct error ignored = { 0 };
	table_draw(table, (struct look){ .width = 1 + size % 100, .unicode = size % 3 }, true, out,
		   &ignored);
	if (!output_commit(out, &err))
		abort();

	AUTO_BUFFER text = { 0 };
	memory_file_read(file, &text);
	expect_printable(&text);
	table_choose_rows(table, &(struct plan){ .top = 1 + size % 3 }, &ignored);
	return 0;
}
