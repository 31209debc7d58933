#include "cmd/pd-symbolize/dwarf/dies.h"

#include "common/binaries/lazy_section.h"

#define MOST_REFERENCES 16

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

const char *die_string(struct dwarf_image *image, Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_image_load_string(image, dwarf_formstring(dwarf_attr(die, attribute, &found)));
}

bool die_load_unit(struct dwarf_image *image, Dwarf_Die *die)
{
	return !dwarf_image_is_lazy(image, DWARF_UNITS, die->addr) ||
	       dwarf_image_load_unit(image, DWARF_UNITS,
				     dwarf_dieoffset(die) - dwarf_cuoffset(die));
}

/* Half of the head is left for the unit's header and for the value itself. */
static int stop_beyond_head(Dwarf_Attribute *attribute, void *root)
{
	return attribute->valp - (unsigned char *)root > LAZY_UNIT_HEAD / 2 ? DWARF_CB_ABORT
									    : DWARF_CB_OK;
}

bool die_load_root(struct dwarf_image *image, Dwarf_Die *root)
{
	return !dwarf_image_is_lazy(image, DWARF_UNITS, root->addr) ||
	       dwarf_getattrs(root, stop_beyond_head, root->addr, 0) == 1 ||
	       die_load_unit(image, root);
}

/* libdw looks for the unit of a target through the heads of those before it, so they must be there
 * first. A unit that is known by its signature may be anywhere. */
static bool prepare_for_target(struct dwarf_image *image, Dwarf_Attribute *reference)
{
	if (!dwarf_image_is_lazy(image, DWARF_UNITS, reference->valp))
		return true;
	if (reference->form == DW_FORM_ref_sig8)
		return dwarf_image_load_heads(image);
	if (reference->form != DW_FORM_ref_addr)
		return true;
	Dwarf_Half version;
	uint8_t address_size, offset_size;
	if (dwarf_cu_info(reference->cu, &version, NULL, NULL, NULL, NULL, &address_size,
			  &offset_size))
		return false;
	struct cursor value = cursor_over(reference->valp, sizeof(uint64_t));
	value.big_endian = elf_is_big_endian(dwarf_image_elf(image));
	const bool wide = (version == 2 ? address_size : offset_size) == sizeof(uint64_t);
	return dwarf_image_load(image, DWARF_UNITS, cursor_word(&value, wide), LAZY_UNIT_HEAD);
}

/* libdw 0.188 looks for the target of these forms in the wrong file. */
static bool find_target(Dwarf_Attribute *reference, Dwarf_Die *target)
{
	if (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8)
		return dwarf_formref_die(reference, target);
	Dwarf_Attribute number = *reference;
	number.form = reference->form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	Dwarf_Word offset;
	return !dwarf_formudata(&number, &offset) &&
	       dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(reference->cu)), offset, target);
}

bool die_follow(struct dwarf_image *image, Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute reference;
	Dwarf_Die target;
	if (!dwarf_attr(die, attribute, &reference) || !prepare_for_target(image, &reference) ||
	    !find_target(&reference, &target) ||
	    (target.cu != die->cu && !die_load_unit(image, &target)))
		return false;
	*die = target;
	return true;
}

/* Stops at the first entry that has the attribute; none has attribute 0. */
static Dwarf_Die towards_declaration(struct dwarf_image *image, Dwarf_Die die, unsigned attribute)
{
	for (int i = 0; i < MOST_REFERENCES && !(attribute && dwarf_hasattr(&die, attribute)); i++)
		if (!die_follow(image, &die, DW_AT_abstract_origin) &&
		    !die_follow(image, &die, DW_AT_specification))
			break;
	return die;
}

Dwarf_Die die_declaration(struct dwarf_image *image, Dwarf_Die die)
{
	return towards_declaration(image, die, 0);
}

uint64_t die_inherited_number(struct dwarf_image *image, Dwarf_Die die, unsigned attribute)
{
	die = towards_declaration(image, die, attribute);
	return die_number(&die, attribute);
}

const char *die_inherited_string(struct dwarf_image *image, Dwarf_Die die, unsigned attribute)
{
	die = towards_declaration(image, die, attribute);
	return die_string(image, &die, attribute);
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
