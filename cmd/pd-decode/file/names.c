#include "cmd/pd-decode/file/names.h"

#include <inttypes.h>

#define PMU_SHIFT 32

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static bool add_cache_name(struct buffer *name, uint32_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const operations[][2] = { { "loads", "load-misses" },
						     { "stores", "store-misses" },
						     { "prefetches", "prefetch-misses" } };
	uint32_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;
	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(operations) || result > 1)
		return false;
	buffer_printf(name, "%s-%s", caches[cache], operations[operation][result]);
	return true;
}

static void add_plain_name(struct buffer *name, const struct attr *attr,
			   const struct features *features)
{
	uint32_t low = attr->config;
	const char *pmu = features_pmu_name(features, attr->type);
	if (attr->type == EVENT_HARDWARE && low < ARRAY_SIZE(hardware_names))
		buffer_add_text(name, hardware_names[low]);
	else if (attr->type == EVENT_SOFTWARE && attr->config < ARRAY_SIZE(software_names))
		buffer_add_text(name, software_names[low]);
	else if (attr->type == EVENT_CACHE && add_cache_name(name, low))
		return;
	else if (attr->type == EVENT_TRACEPOINT)
		buffer_printf(name, "tracepoint:%" PRIu64, attr->config);
	else if (attr->type == EVENT_RAW)
		buffer_printf(name, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == EVENT_BREAKPOINT)
		buffer_printf(name, "mem:0x%" PRIx64 ":%s%s%s", attr->breakpoint_address,
			      attr->breakpoint_type & 1 ? "r" : "",
			      attr->breakpoint_type & 2 ? "w" : "",
			      attr->breakpoint_type & 4 ? "x" : "");
	else if (pmu)
		buffer_printf(name, "%s/config=0x%" PRIx64 "/", pmu, attr->config);
	else
		buffer_printf(name, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type,
			      attr->config);
}

static void add_modifiers(struct buffer *name, const struct attr *attr)
{
	size_t bare_size = name->size;
	buffer_add_char(name, ':');
	if (attr->exclude_kernel || attr->exclude_user || attr->exclude_hypervisor)
		buffer_printf(name, "%s%s%s", attr->exclude_kernel ? "" : "k",
			      attr->exclude_user ? "" : "u", attr->exclude_hypervisor ? "" : "h");
	buffer_add(name, "ppp", attr->precise);
	if (attr->exclude_host)
		buffer_add_char(name, 'G');
	if (name->size == bare_size + 1)
		name->size = bare_size;
}

/* On a hybrid processor, a generic event says in its top half which kind of core counts it. */
static char *core_name(const struct attr *attr, const struct features *features)
{
	uint32_t type = attr->config >> PMU_SHIFT;
	if (!type || (attr->type != EVENT_HARDWARE && attr->type != EVENT_CACHE))
		return NULL;
	const char *pmu = features_pmu_name(features, type);
	return pmu ? xstrdup(pmu) : xasprintf("pmu%" PRIu32, type);
}

static char *name_of(const struct recorded_event *event, const struct features *features)
{
	AUTO_BUFFER name = { 0 };
	if (event->name) {
		buffer_add_text(&name, event->name);
	} else {
		add_plain_name(&name, &event->attr, features);
		add_modifiers(&name, &event->attr);
	}
	AUTO_FREE char *core = core_name(&event->attr, features);
	if (core && !strchr(buffer_text(&name), '/'))
		return xasprintf("%s/%s/", core, buffer_text(&name));
	return xstrdup(buffer_text(&name));
}

/* Takes over `name`. The second "cycles" is "cycles#2". */
static char *make_unique(struct event_names *names, char *name)
{
	for (;;) {
		uint32_t *uses =
			vec_at(&names->uses, interner_add(&names->taken, name, strlen(name)));
		if (++*uses == 1)
			return name;
		AUTO_FREE char *taken = name;
		name = xasprintf("%s#%" PRIu32, taken, *uses);
	}
}

const char *event_names_get(struct event_names *names, const struct recording *recording,
			    uint32_t event)
{
	while (names->given.count <= event) {
		char *name = name_of(&recording->events.list.items[names->given.count],
				     &recording->features);
		vec_push(&names->given, make_unique(names, name));
	}
	return names->given.items[event];
}

void event_names_release(struct event_names *names)
{
	vec_each(&names->given, name)
		free(*name);
	vec_release(&names->given);
	interner_release(&names->taken);
	vec_release(&names->uses);
}
