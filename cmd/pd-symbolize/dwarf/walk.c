#include "cmd/pd-symbolize/dwarf/walk.h"

void walk_start(struct walk *walk, const Dwarf_Die *root)
{
	*walk = (struct walk){ 0 };
	vec_push(&walk->path, *root);
	walk->die = walk->path.items;
}

void walk_release(struct walk *walk)
{
	vec_release(&walk->path);
}

bool walk_next(struct walk *walk, bool enter)
{
	const char *previous = walk->die->addr;
	vec_reserve(&walk->path, walk->depth + 2);
	Dwarf_Die *path = walk->path.items;
	int status = 1;
	if (enter) {
		status = dwarf_child(&path[walk->depth], &path[walk->depth + 1]);
		walk->depth += status == 0;
	}
	while (status > 0 && walk->depth) {
		status = dwarf_siblingof(&path[walk->depth], &path[walk->depth]);
		walk->depth -= status > 0;
	}
	walk->die = &path[walk->depth];
	walk->damaged = status < 0 || (status == 0 && (const char *)walk->die->addr <= previous);
	return status == 0 && !walk->damaged;
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr(die, attribute, &found), &value) == 0 ? value : 0;
}

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(dwarf_attr(die, attribute, &found));
}

bool die_add_ranges(Dwarf_Die *die, uint64_t lowest_code, struct spans *spans, uint32_t value)
{
	size_t before = spans->all.count;
	/* Most functions are mere declarations, and this test reads none of their attributes. */
	if (!dwarf_hasattr(die, DW_AT_high_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return false;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start >= lowest_code)
			spans_add(spans, start, end, value);
	}
	return spans->all.count > before;
}
