/* Reads the arguments of a `print fmt` line: C's expressions without side effects, and the kernel's
 * helpers such as __get_str() and __print_flags(). The text is untrusted. */
#ifndef PD_FORMAT_PARSER_H
#define PD_FORMAT_PARSER_H
#include "cmd/pd-format/fields/node_tree.h"

/* Adds the argument that starts the text to the tree, and moves the text on to what follows it.
 * 0 if it is malformed, too large, or more of C than that. */
node_id parse_argument(struct tree *tree, const char **text);

#endif
