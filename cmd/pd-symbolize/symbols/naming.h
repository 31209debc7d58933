/* Turns the names that linkers use into the names that are shown: C++, Rust, D and OCaml. */
#ifndef PD_NAMING_H
#define PD_NAMING_H
#include "common/sample/dictionary.h"

enum name_style {
	NAMES_WHOLE,
	NAMES_SHORT, /* without parameters and template arguments */
	NAMES_MANGLED,
};

struct naming {
	struct dictionary *dict;
	enum name_style style;
};

/* A name that is not mangled, or cannot be demangled, is shown as it is. */
string_id naming_show(const struct naming *naming, const char *linkage_name);
/* The same for a name that came in the stream, which is kept only as long as that one is. */
string_id naming_show_passing(const struct naming *naming, string_id linkage_name);
/* For a name that is already as the source spells it. */
string_id naming_show_demangled(const struct naming *naming, const char *name);

#endif
