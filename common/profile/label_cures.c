#include "common/profile/label_cures.h"

#include <string.h>

#include "common/base/vec.h"

#define BY_PERF_MEM "record with perf mem record, on a processor that tells this"
#define BY_WAKING                                                                                  \
	"give pd-decode --off-cpu a recording made with -e sched:sched_waking, best with -a"

static const struct {
	const char *label, *cure;
} CURES[] = {
	{ "addr", "record with perf record -d" },
	{ "data_src", "record with perf record -d" },
	{ "weight", "record with perf record -W" },
	{ "data_dso",
	  "record with perf mem record, or with perf record -d and an event that has data addresses, such as page-faults" },
	{ "data_sym",
	  "it needs a recording made with perf mem record or perf record -d, and pd-symbolize with the symbols of the files that --sort @data_dso lists" },
	{ "mem_op", BY_PERF_MEM },
	{ "mem_level", BY_PERF_MEM },
	{ "mem_snoop", BY_PERF_MEM },
	{ "mem_tlb", BY_PERF_MEM },
	{ "mem_lock", BY_PERF_MEM },
	{ "mem_latency", BY_PERF_MEM },
	{ "ins_latency", BY_PERF_MEM },
	{ "phys_addr",
	  "record with perf record -d --phys-data, and an event that has data addresses" },
	{ "data_page_size",
	  "record with perf record -d --data-page-size, and an event that has data addresses" },
	{ "code_page_size", "record with perf record --code-page-size" },
	{ "cgroup", "record with perf record --all-cgroups" },
	{ "state", "give pd-decode --off-cpu or --wall" },
	{ "waker", BY_WAKING },
	{ "waker_tid", BY_WAKING },
	{ "runqueue", BY_WAKING },
	{ "duration", "give pd-decode --span ENTER,EXIT" },
};

char *label_absence(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(CURES); i++)
		if (!strcmp(name, CURES[i].label))
			return xasprintf("no sample has the label @%s; %s", name, CURES[i].cure);
	return xasprintf(
		"no sample has the label @%s; in text, that is a field @%s=VALUE after a tab", name,
		name);
}
