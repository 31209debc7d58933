/* The formats for samples. Each reads its source to the end, and leaves the output uncommitted. */
#ifndef PD_FORMAT_EXPORT_H
#define PD_FORMAT_EXPORT_H
#include "cmd/pd-format/samples/source.h"
#include "common/io/output.h"

typedef bool export_samples(struct source *source, const struct options *options,
			    struct output *out, struct error *err);

export_samples export_folded;
export_samples export_flamegraph;
export_samples export_pprof;
export_samples export_speedscope;
export_samples export_script;
export_samples export_json;

#endif
