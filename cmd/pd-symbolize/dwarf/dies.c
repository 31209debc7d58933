#include "cmd/pd-symbolize/dwarf/dies.h"

void die_iterator_start(struct die_iterator *iter, const Dwarf_Die *root)
{
	*iter = (struct die_iterator){ 0 };
	vec_push(&iter->path, *root);
	iter->die = iter->path.items;
}

void die_iterator_release(struct die_iterator *iter)
{
	vec_release(&iter->path);
}

bool die_iterator_next(struct die_iterator *iter, bool enter)
{
	const char *previous = iter->die->addr;
	vec_reserve(&iter->path, iter->depth + 2);
	Dwarf_Die *path = iter->path.items;
	int status = 1;
	if (enter) {
		status = dwarf_child(&path[iter->depth], &path[iter->depth + 1]);
		iter->depth += status == 0;
	}
	while (status > 0 && iter->depth) {
		status = dwarf_siblingof(&path[iter->depth], &path[iter->depth]);
		iter->depth -= status > 0;
	}
	iter->die = &path[iter->depth];
	iter->damaged = status < 0 || (status == 0 && (const char *)iter->die->addr <= previous);
	return status == 0 && !iter->damaged;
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

bool die_add_ranges(Dwarf_Die *die, uint64_t lowest_code, struct ranges *ranges, uint32_t value)
{
	size_t before = ranges->all.count;
	/* Most functions are mere declarations, and this test reads none of their attributes. */
	if (!dwarf_hasattr(die, DW_AT_high_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return false;
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start >= lowest_code)
			ranges_add(ranges, start, end, value);
	}
	return ranges->all.count > before;
}
