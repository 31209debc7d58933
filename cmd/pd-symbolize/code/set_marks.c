#include "cmd/pd-symbolize/code/set_marks.h"

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "cmd/pd-symbolize/symbols/plt.h"

struct mark_reader {
	set_marks *marks;
	bool is_aarch64;
};

static void add_mark(void *context, const GElf_Sym *symbol, const char *name)
{
	const struct mark_reader *reader = context;
	const int type = GELF_ST_TYPE(symbol->st_info);
	struct set_mark mark = { symbol->st_value, SET_AARCH64, is_mapping_symbol(name) };
	if (!mark.is_explicit && type != STT_FUNC && type != STT_GNU_IFUNC)
		return;
	if (mark.is_explicit && name[1] == 'd') {
		mark.set = SET_DATA;
	} else if (!reader->is_aarch64) {
		const bool is_thumb = mark.is_explicit ? name[1] == 't' : mark.address & 1;
		mark.set = is_thumb ? SET_THUMB : SET_ARM;
		mark.address &= ~(uint64_t)1;
	}
	vec_push(reader->marks, mark);
}

/* Of those at one address, the last counts. */
static int by_address(const void *left, const void *right, void *unused)
{
	const struct set_mark *a = left, *b = right;
	(void)unused;
	return COMPARE(a->address, b->address) ?: COMPARE(a->is_explicit, b->is_explicit) ?: COMPARE(b->set, a->set);
}

void set_marks_read(set_marks *marks, uint16_t machine, Elf *full, Elf *ran)
{
	if (machine != EM_ARM && machine != EM_AARCH64)
		return;
	struct mark_reader reader = { marks, machine == EM_AARCH64 };
	if (full)
		elf_symbols_visit(full, SHT_SYMTAB, add_mark, &reader);
	elf_symbols_visit(ran, SHT_DYNSYM, add_mark, &reader);
	/* In a stripped file, nothing else marks the stubs. */
	struct ranges stubs = { 0 };
	plt_add_sections(&stubs, ran);
	vec_each(&stubs.all, section)
		add_mark(&reader, &(GElf_Sym){ .st_info = STT_FUNC, .st_value = section->start },
			 "");
	ranges_release(&stubs);
	vec_sort(marks, by_address, NULL);
}
