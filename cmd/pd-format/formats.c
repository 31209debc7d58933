#include "cmd/pd-format/formats.h"

/* clang-format off */
#define EACH_FORMAT(ROW) \
	ROW(aligned) \
	ROW(csv) \
	ROW(json_rows) \
	ROW(markdown) \
	ROW(separated) \
	ROW(flamegraph) \
	ROW(heatmap) \
	ROW(folded) \
	ROW(pprof) \
	ROW(speedscope) \
	ROW(firefox) \
	ROW(llvm_profile) \
	ROW(gcc_profile) \
	ROW(bolt_profile) \
	ROW(script) \
	ROW(json_samples)
/* clang-format on */

#define DECLARE(name) extern const struct format format_##name;
#define POINT_TO(name) &format_##name,

EACH_FORMAT(DECLARE)
const struct format *const FORMATS[] = { EACH_FORMAT(POINT_TO) NULL };
