/* Writes a file-mode perf.data of one event and one thread, as perf record would. */
#ifndef PD_RECORDER_PERF_FILE_H
#define PD_RECORDER_PERF_FILE_H
#include "tests/recorder/model.h"

struct perf_file;

/* The moment of a sample: `model` is about to run `step`. */
struct moment {
	size_t step;
	uint64_t period;
	const struct model *model;
	const struct snapshot *snapshot; /* with --stack */
};

/* `options` says what samples hold. It and `trace` must outlive the file. */
struct perf_file *perf_file_create(const char *path, const struct options *options,
				   const struct trace *trace, struct error *err);
void perf_file_free(struct perf_file *file);
DEFINE_AUTO(perf_file)

void perf_file_add_mapping(struct perf_file *file, const struct mapping_event *map,
			   uint64_t cycles);
void perf_file_add_sample(struct perf_file *file, const struct moment *moment);
/* Also reports what went wrong while adding. */
bool perf_file_finish(struct perf_file *file, struct error *err);

#endif
