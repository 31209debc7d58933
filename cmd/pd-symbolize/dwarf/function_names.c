#include "cmd/pd-symbolize/dwarf/function_names.h"

#include "common/base/short_names.h"

#define MOST_NESTING 16
#define MOST_SCOPES 64

/* Some of function_names.scopes, in file order. */
struct slice {
	size_t first, count;
};

struct function_names {
	const struct naming *naming;
	struct dwarf_image *image;
	struct pairmap by_die; /* -> 1 + an index in known */
	VEC(struct function_name) known;
	/* Entries have no link to their parents, so scopes are found from the top. */
	struct pairmap children_by_die; /* -> 1 + an index in children */
	VEC(struct slice) children;
	VEC(Dwarf_Die) scopes;
};

struct function_names *function_names_new(const struct naming *naming, struct dwarf_image *image)
{
	struct function_names *names = xcalloc(1, sizeof(*names));
	names->naming = naming;
	names->image = image;
	return names;
}

void function_names_free(struct function_names *names)
{
	if (!names)
		return;
	pairmap_release(&names->by_die);
	pairmap_release(&names->children_by_die);
	vec_release(&names->known);
	vec_release(&names->children);
	vec_release(&names->scopes);
	free(names);
}

static const char *linkage_name_of(const struct function_names *names, Dwarf_Die die)
{
	const char *name = die_inherited_string(names->image, die, DW_AT_linkage_name);
	return name ? name : die_inherited_string(names->image, die, DW_AT_MIPS_linkage_name);
}

static struct slice children_of(struct function_names *names, Dwarf_Die *parent)
{
	uint64_t known = pairmap_get(&names->children_by_die, (uintptr_t)parent->addr, 0);
	if (known)
		return names->children.items[known - 1];
	struct slice slice = { .first = names->scopes.count };
	struct die_iterator iter;
	die_iterator_start(&iter, parent);
	for (; die_iterator_next(&iter, !iter.depth); slice.count++)
		vec_push(&names->scopes, *iter.die);
	die_iterator_release(&iter);
	vec_push(&names->children, slice);
	pairmap_put(&names->children_by_die, (uintptr_t)parent->addr, 0, names->children.count);
	return slice;
}

/* Moves `scope` to its child that is, or holds, `target`. */
static bool descend_towards(struct function_names *names, Dwarf_Die *scope, const Dwarf_Die *target)
{
	struct slice slice = children_of(names, scope);
	if (!slice.count)
		return false;
	while (slice.count > 1) {
		size_t half = slice.count / 2;
		bool later = (uintptr_t)names->scopes.items[slice.first + half].addr <=
			     (uintptr_t)target->addr;
		slice = later ? (struct slice){ slice.first + half, slice.count - half }
			      : (struct slice){ slice.first, half };
	}
	*scope = names->scopes.items[slice.first];
	return true;
}

static bool has_scopes(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);
	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11 && language != DW_LANG_Go;
}

static void add_qualified(struct function_names *names, Dwarf_Die die, int budget,
			  struct buffer *out);

static void add_scope(struct function_names *names, Dwarf_Die *scope, const char *member,
		      int budget, struct buffer *out)
{
	const char *name = die_inherited_string(names->image, *scope, DW_AT_name);
	switch (dwarf_tag(scope)) {
	case DW_TAG_namespace:
	case DW_TAG_module:
		buffer_add_text(out, name ? name : ANONYMOUS_NAMESPACE);
		break;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		if (!name)
			name = strncmp(member, "operator()", 10) == 0 ? "{lambda}"
								      : "{unnamed type}";
		buffer_add_text(out, name);
		break;
	case DW_TAG_subprogram:
		add_qualified(names, *scope, budget, out);
		break;
	default:
		return;
	}
	buffer_add_text(out, "::");
}

/* `budget` bounds the work on entries that refer to each other in a circle. */
static void add_qualified(struct function_names *names, Dwarf_Die die, int budget,
			  struct buffer *out)
{
	const struct naming *naming = names->naming;
	const char *linkage_name = linkage_name_of(names, die);
	if (linkage_name) {
		buffer_add_text(out,
				dictionary_string(naming->dict, naming_show(naming, linkage_name)));
		return;
	}
	const char *name = die_inherited_string(names->image, die, DW_AT_name);
	if (!name)
		return;
	Dwarf_Die declaration = die_declaration(names->image, die), scopes[MOST_SCOPES], scope;
	size_t count = 0, first = 0;
	if (budget && naming->style != NAMES_MANGLED &&
	    dwarf_diecu(&declaration, &scope, NULL, NULL) && has_scopes(&scope)) {
		while (count < MOST_SCOPES && descend_towards(names, &scope, &declaration) &&
		       scope.addr != declaration.addr) {
			/* An enclosing function brings the scopes above it. */
			if (dwarf_tag(&scope) == DW_TAG_subprogram)
				first = count;
			scopes[count++] = scope;
		}
	}
	for (size_t i = first; i < count; i++)
		add_scope(names, &scopes[i], name, budget - 1, out);
	buffer_add_text(out, name);
}

static struct function_name read_name(struct function_names *names, Dwarf_Die *die)
{
	struct function_name name = { 0 };
	const char *linkage_name = linkage_name_of(names, *die);
	if (linkage_name) {
		name.shown = naming_show(names->naming, linkage_name);
		name.linkage = dictionary_add_string(names->naming->dict, linkage_name);
		name.linkage = name.linkage == name.shown ? 0 : name.linkage;
	} else {
		AUTO_BUFFER text = { 0 };
		add_qualified(names, *die, MOST_NESTING, &text);
		name.shown = naming_show_demangled(names->naming, buffer_text(&text));
	}
	name.declaration_line = die_inherited_number(names->image, *die, DW_AT_decl_line);
	return name;
}

struct function_name function_names_get(struct function_names *names, Dwarf_Die *die)
{
	/* Every inlined copy of a function refers to one entry. */
	Dwarf_Die origin = *die;
	die_follow(names->image, &origin, DW_AT_abstract_origin);
	uint64_t known = pairmap_get(&names->by_die, (uintptr_t)origin.addr, 0);
	if (known)
		return names->known.items[known - 1];
	struct function_name name = read_name(names, &origin);
	vec_push(&names->known, name);
	pairmap_put(&names->by_die, (uintptr_t)origin.addr, 0, names->known.count);
	return name;
}
