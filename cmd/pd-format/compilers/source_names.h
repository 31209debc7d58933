/* The names under which a compiler looks its functions up, which are not always their symbols. */
#ifndef PD_FORMAT_SOURCE_NAMES_H
#define PD_FORMAT_SOURCE_NAMES_H
#include "common/sample/listing.h"

/* Of the function that a place lies in. `symbol` is that of the code that holds the place. */
const char *source_name(const struct dictionary *dict, const struct source_place *place,
			const char *symbol);

/* Whether the symbol is a piece that the compiler cut out of the function of that name. */
bool is_piece_of(const char *symbol, const char *name);

/* Whether the name is GCC's for all the forms of a destructor, which no symbol has. */
bool is_abstract_destructor(const char *name);

#endif
