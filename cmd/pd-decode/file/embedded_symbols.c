#include "cmd/pd-decode/file/embedded_symbols.h"

#include <inttypes.h>

#include "common/base/protobuf.h"

struct embedded {
	uint8_t *section;
	struct interner paths;
	VEC(struct embedded_file) files; /* by the number of the path */
};

/* The first form of the section is packed fields. Returns the path. */
static struct cursor parse_packed(struct cursor *in, struct embedded_file *file)
{
	const char *path = cursor_text(in);
	file->kind = cursor_u32(in);
	file->lowest_address = cursor_u64(in);
	for (uint32_t count = cursor_u32(in); count && !in->overran; count--) {
		struct embedded_symbol symbol = { .start = cursor_u64(in) };
		symbol.size = cursor_u32(in);
		symbol.name = cursor_text(in);
		symbol.name_size = symbol.name ? strlen(symbol.name) : 0;
		vec_push(&file->symbols, symbol);
	}
	if (file->kind != EMBEDDED_DEX && in->left >= sizeof(uint64_t))
		file->lowest_offset = cursor_u64(in);
	return cursor_over(path, path ? strlen(path) : 0);
}

/* The second is a protocol buffer. */
enum file_tag {
	TAG_PATH = 1,
	TAG_KIND,
	TAG_LOWEST_ADDRESS,
	TAG_SYMBOL,
	TAG_DEX,
	TAG_ELF,
	TAG_KERNEL_MODULE,
};

enum symbol_tag {
	TAG_START = 1,
	TAG_SIZE,
	TAG_NAME,
};

static struct embedded_symbol parse_symbol_message(struct cursor *in)
{
	struct embedded_symbol symbol = { 0 };
	for (struct proto_field field; proto_take_field(in, &field);) {
		if (field.tag == TAG_START) {
			symbol.start = field.number;
		} else if (field.tag == TAG_SIZE) {
			symbol.size = field.number;
		} else if (field.tag == TAG_NAME) {
			symbol.name = (const char *)field.bytes.at;
			symbol.name_size = field.bytes.left;
		}
	}
	return symbol;
}

static struct cursor parse_message(struct cursor *in, struct embedded_file *file)
{
	struct cursor path = cursor_over("", 0);
	for (struct proto_field field, inner; proto_take_field(in, &field);
	     in->overran |= field.bytes.overran) {
		if (field.tag == TAG_PATH)
			path = field.bytes;
		else if (field.tag == TAG_KIND)
			file->kind = field.number;
		else if (field.tag == TAG_LOWEST_ADDRESS)
			file->lowest_address = field.number;
		else if (field.tag == TAG_SYMBOL)
			vec_push(&file->symbols, parse_symbol_message(&field.bytes));
		else if (field.tag == TAG_ELF || field.tag == TAG_KERNEL_MODULE)
			file->lowest_offset =
				proto_take_field(&field.bytes, &inner) ? inner.number : 0;
	}
	return path;
}

static int compare_starts(const void *a, const void *b, void *context)
{
	(void)context;
	const struct embedded_symbol *left = a, *right = b;
	return left->start != right->start ? COMPARE(left->start, right->start)
					   : COMPARE((uintptr_t)left->name, (uintptr_t)right->name);
}

static bool add_file(struct embedded *embedded, struct cursor in, bool packed)
{
	struct embedded_file file = { .lowest_offset = OFFSET_UNKNOWN };
	struct cursor path = packed ? parse_packed(&in, &file) : parse_message(&in, &file);
	if (in.overran) {
		vec_release(&file.symbols);
		return false;
	}
	vec_sort(&file.symbols, compare_starts, NULL);
	struct embedded_file *slot =
		vec_at(&embedded->files, interner_add(&embedded->paths, path.at, path.left));
	vec_release(&slot->symbols);
	*slot = file;
	return true;
}

struct embedded *embedded_read(struct recording *recording)
{
	uint64_t offset = recording->symbols.offset, size = recording->symbols.size;
	if (!size)
		return NULL;
	struct cursor in = data_file_view(recording->parts.items->file, offset, size);
	if (in.left < size)
		return NULL;
	struct embedded *embedded = xcalloc(1, sizeof(*embedded));
	embedded->section = xmemdup(in.at, size);
	in = cursor_in_order(embedded->section, size, recording->big_endian);
	while (in.left) {
		uint32_t file_size = cursor_u32(&in);
		struct cursor file =
			cursor_in_order(cursor_take(&in, file_size), file_size, in.big_endian);
		if (in.overran ||
		    !add_file(embedded, file,
			      recording->symbols.feature == FEATURE_SIMPLEPERF_FILE)) {
			damage_add(&recording->damage, 0,
				   "the symbols at byte %" PRIu64 " are malformed", offset);
			break;
		}
	}
	return embedded;
}

void embedded_free(struct embedded *embedded)
{
	if (!embedded)
		return;
	vec_each(&embedded->files, file)
		vec_release(&file->symbols);
	vec_release(&embedded->files);
	interner_release(&embedded->paths);
	free(embedded->section);
	free(embedded);
}

const struct embedded_file *embedded_file(const struct embedded *embedded, const char *path)
{
	uint32_t number = interner_find(&embedded->paths, path, strlen(path));
	return number == INTERNER_ABSENT ? NULL : &embedded->files.items[number];
}

const struct embedded_symbol *embedded_symbol(const struct embedded_file *file, uint64_t address)
{
	size_t low = 0, high = file->symbols.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (file->symbols.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	const struct embedded_symbol *symbol = low ? &file->symbols.items[low - 1] : NULL;
	return symbol && symbol->name_size && address - symbol->start < symbol->size ? symbol
										     : NULL;
}
