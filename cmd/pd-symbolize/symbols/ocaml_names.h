/* OCaml's linker names: camlStdlib__List__map_123, or since version 5 camlStdlib__List.map_123. */
#ifndef PD_OCAML_NAMES_H
#define PD_OCAML_NAMES_H
#include "common/base/buffer.h"

/* Appends Stdlib.List.map_123, or is false if the name is not OCaml's. The number tells apart a
 * module's functions of one name, and changes from build to build. */
bool ocaml_demangle(const char *name, bool with_number, struct buffer *out);

#endif
