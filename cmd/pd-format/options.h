/* pd-format's command line. These exit on misuse, which includes a flag that the format has no use
 * for. */
#ifndef PD_FORMAT_OPTIONS_H
#define PD_FORMAT_OPTIONS_H
#include "cmd/pd-format/formats.h"
#include "common/cli/cli.h"

struct cli *options_parse(struct plan *plan, int argc, char **argv);
/* The format that was asked for, once it is known what the input holds. */
const struct format *options_format(const struct plan *plan, const struct input *in);

#endif
