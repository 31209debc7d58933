#include "common/sample/perf_keys.h"

#include "common/base/vec.h"

#define BY_DSO "sort by dso, in which the kernel is [kernel.kallsyms]"
#define BY_LATENCY "give pd-decode --latency, which weighs each sample so"

struct pair {
	const char *perfs, *ours;
};

static const struct pair NAMES[] = {
	{ "sample", "samples" },
	{ "overhead_children", "children" },
	{ "symbol", "sym" },
	{ "sym_from", "symbol_from" },
	{ "sym_to", "symbol_to" },
	{ "symbol_iaddr", "symoff" },
	{ "tgid", "pid" },
	{ "cgroup", "@cgroup" },
	{ "symbol_daddr", "@data_sym" },
	{ "dso_daddr", "@data_dso" },
	{ "phys_daddr", "@phys_addr" },
	{ "data_page_size", "@data_page_size" },
	{ "code_page_size", "@code_page_size" },
	{ "mem", "@mem_level" },
	{ "snoop", "@mem_snoop" },
	{ "tlb", "@mem_tlb" },
	{ "locked", "@mem_lock" },
	{ "local_weight", "@mem_latency" },
	{ "local_ins_lat", "@ins_latency" },
};

static const struct pair ADVICE[] = {
	{ "samples", "order the rows by their samples with --weight samples" },
	{ "parent", "see a function's callers with --peek REGEX, or keep its stacks with --focus" },
	{ "socket", "sort by cpu, or choose a socket's CPUs with --cpu" },
	{ "trace", "each field of a tracepoint is a key, as in @fd" },
	{ "weight", "add it up with --weight @mem_latency" },
	{ "ins_lat", "add it up with --weight @ins_latency" },
	{ "cgroup_id", "sort by cgroup" },
	{ "dcacheline", "sort by @data_sym or @addr" },
	{ "overhead_sys", BY_DSO },
	{ "overhead_us", BY_DSO },
	{ "latency", BY_LATENCY },
	{ "latency_children", BY_LATENCY },
	{ "parallelism", BY_LATENCY },
};

static const char *look_up(const struct pair *pairs, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(pairs[i].perfs, name))
			return pairs[i].ours;
	return NULL;
}

const char *perf_key_translate(const char *name)
{
	return look_up(NAMES, ARRAY_SIZE(NAMES), name) ?: name;
}

const char *perf_key_advice(const char *name)
{
	return look_up(ADVICE, ARRAY_SIZE(ADVICE), name);
}
