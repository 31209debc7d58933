/* Makes the labels that say which memory a sample touched, how long that took, and in which cgroup
 * it ran. Set `recording`, `modules` and `kernel`, and zero the rest. */
#ifndef PD_DECODE_MEMORY_LABELS_H
#define PD_DECODE_MEMORY_LABELS_H
#include "cmd/pd-decode/file/sample_fields.h"
#include "cmd/pd-decode/state/kernel_maps.h"
#include "cmd/pd-decode/state/tasks.h"
#include "common/sample/sample.h"

#define SOURCE_CACHE_SLOTS 256

struct source_slot {
	uint64_t word;
	struct buffer labels;
};

struct memory_labels {
	const struct recording *recording;
	struct modules *modules;
	struct kernel_maps *kernel;
	/* Private. */
	size_t events_seen;
	bool data_requested, has_tagged_addresses;
	struct pairmap cgroups; /* id -> its path */
	struct source_slot *sources; /* a processor uses few data_src words */
	struct buffer own;
};

void memory_labels_review(struct memory_labels *labels);

/* Whether data addresses get labels, and so need the processes' data maps. */
static inline bool memory_labels_want_data(struct memory_labels *labels)
{
	if (unlikely(labels->events_seen != labels->recording->events.list.count))
		memory_labels_review(labels);
	return labels->data_requested;
}

/* Which fields of an event's sample_type give labels. */
uint64_t memory_labels_fields(struct memory_labels *labels, uint64_t sample_type);

void memory_labels_name_cgroup(struct memory_labels *labels, const struct cgroup_record *cgroup);

/* Appends the labels of the fields in `type`, but for names that `packed` has already. Gives the
 * sample its data place, if pd-symbolize may find a variable there. */
void memory_labels_add(struct memory_labels *labels, uint64_t type,
		       const struct sample_fields *fields, const struct process *process,
		       struct buffer *packed, struct sample *sample);
void memory_labels_release(struct memory_labels *labels);

#endif
