/* A DWARF line table. The input serves as its string sections too. */
#include "cmd/pd-symbolize/dwarf/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct cursor bytes = cursor_over(data, size);
	struct line_sections sections = { bytes, bytes, bytes, 1, NULL };
	struct line_table table = { 0 };
	line_table_read(&table, &sections, 0, "/source");
	for (size_t i = 0; i < table.sequences.all.count && i < 64; i++) {
		struct line_row row;
		if (!line_table_find(&table, table.sequences.all.items[i].end - 1, &row))
			abort();
		line_table_path(&table, row.file, dict);
	}
	line_table_release(&table);
	return 0;
}
