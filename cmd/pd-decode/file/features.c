#include "cmd/pd-decode/file/features.h"

#include "common/base/text.h"
#include "common/io/files.h"

#define BUILD_ID_FIELD_SIZE 24
#define PMU_NAME_MOST 255

void build_id_to_hex(const uint8_t *id, size_t size, char hex[static 2 * BUILD_ID_MOST + 1])
{
	bool any = false;
	for (size_t i = 0; i < size; i++) {
		hex[2 * i] = "0123456789abcdef"[id[i] >> 4];
		hex[2 * i + 1] = "0123456789abcdef"[id[i] & 15];
		any |= id[i];
	}
	hex[any ? 2 * size : 0] = '\0';
}

bool is_kernel_module_path(const char *path)
{
	if (*path == '[')
		return strncmp(path, "[kernel.", 8) && strncmp(path, "[guest.", 7);
	const char *name = path_base_name(path);
	size_t length = strlen(name);
	return strstr(name, ".ko.") || (length > 3 && !strcmp(name + length - 3, ".ko"));
}

static void list_build_id(struct features *features, const char *path,
			  const struct listed_build_id *id)
{
	uint32_t number = interner_add(&features->paths, path, strlen(path));
	struct listed_build_id *listed = vec_at(&features->build_ids, number);
	if (!*listed->hex) {
		*listed = *id;
		return;
	}
	listed->repeated = features->any_path_repeated = true;
	listed->contradicted |= strcmp(listed->hex, id->hex) != 0;
}

const char *features_add_build_id(struct features *features, const struct record *record)
{
	struct cursor in = record_body(record);
	cursor_u32(&in); /* the machine */
	const uint8_t *field = cursor_take(&in, BUILD_ID_FIELD_SIZE);
	const char *path = cursor_text(&in);
	if (!field || !path)
		return NULL;
	size_t size = record->misc & MISC_BUILD_ID_SIZE ? field[BUILD_ID_MOST] : BUILD_ID_MOST;
	if (size > BUILD_ID_MOST)
		return NULL;

	enum cpu_mode mode = record->misc & MODE_MASK;
	/* A recorder that had found a vmlinux lists the kernel under that file's path. */
	if (mode == MODE_KERNEL && !is_kernel_module_path(path) &&
	    (*path == '[' || strstr(path_base_name(path), "vmlinu")))
		path = KERNEL_NAME;
	struct listed_build_id id = { 0 };
	build_id_to_hex(field, size, id.hex);
	if (*id.hex && mode != MODE_GUEST_KERNEL && mode != MODE_GUEST_USER)
		list_build_id(features, path, &id);
	return path;
}

const struct listed_build_id *features_build_id(const struct features *features, const char *path)
{
	uint32_t number = interner_find(&features->paths, path, strlen(path));
	return number == INTERNER_ABSENT ? NULL : &features->build_ids.items[number];
}

static void parse_build_ids(struct features *features, struct cursor *in)
{
	while (in->left >= RECORD_HEADER_SIZE) {
		struct record record = record_at(in->at, in->big_endian);
		if (record.size < RECORD_HEADER_SIZE || !cursor_take(in, record.size) ||
		    !features_add_build_id(features, &record))
			break;
	}
	in->overran |= in->left > 0;
}

struct text {
	const char *bytes;
	size_t size;
};

/* A length, then that many bytes padded with zeros. */
static struct text take_text(struct cursor *in)
{
	uint32_t size = cursor_u32(in);
	const char *bytes = (const char *)cursor_take(in, size);
	return bytes ? (struct text){ bytes, strnlen(bytes, size) } : (struct text){ "", 0 };
}

static void set_text(char **field, struct text text)
{
	free(*field);
	*field = text.size ? xstrndup(text.bytes, text.size) : NULL;
}

static void parse_command_line(struct features *features, struct cursor *in)
{
	AUTO_BUFFER line = { 0 };
	for (uint32_t count = cursor_u32(in); count && !in->overran; count--) {
		struct text word = take_text(in);
		if (line.size)
			buffer_add_char(&line, ' ');
		buffer_add(&line, word.bytes, word.size);
	}
	set_text(&features->command_line, (struct text){ line.bytes, line.size });
}

static void parse_event_descriptions(struct events *events, struct cursor *in)
{
	uint32_t count = cursor_u32(in), attr_size = cursor_u32(in);
	for (uint32_t i = 0; i < count && !in->overran; i++) {
		cursor_take(in, attr_size);
		uint32_t id_count = cursor_u32(in);
		struct text name = take_text(in);
		const uint8_t *ids = cursor_take_array(in, id_count, sizeof(uint64_t));
		if (in->overran)
			return;
		uint32_t event = id_count ? events_find_id(events, word_at(ids, 0, in->big_endian))
					  : NO_EVENT;
		if (event == NO_EVENT && count == events->list.count)
			event = i;
		events_set_name(events, event, name.bytes, name.size);
	}
}

static void parse_pmu_mappings(struct features *features, struct cursor *in)
{
	for (uint32_t count = cursor_u32(in); count && !in->overran; count--) {
		uint32_t type = cursor_u32(in);
		struct text name = take_text(in);
		/* It becomes part of any number of event names. */
		if (name.size && name.size <= PMU_NAME_MOST)
			pairmap_put(&features->pmu_by_type, type, 0,
				    interner_add(&features->pmu_names, name.bytes, name.size) +
					    1ULL);
	}
}

const char *features_pmu_name(const struct features *features, uint32_t type)
{
	uint64_t number = pairmap_get(&features->pmu_by_type, type, 0);
	return number ? features->pmu_names.keys.items[number - 1].bytes : NULL;
}

static void parse_capabilities(struct features *features, struct cursor *in)
{
	for (uint32_t count = cursor_u32(in); count && !in->overran; count--) {
		struct text name = take_text(in), value = take_text(in);
		if (name.size != strlen("branches") || memcmp(name.bytes, "branches", name.size))
			continue;
		AUTO_FREE char *digits = xstrndup(value.bytes, value.size);
		uint64_t depth;
		if (parse_u64(digits, &depth) && depth <= UINT16_MAX)
			features->branch_depth = depth;
	}
}

static void parse_pmu_capabilities(struct features *features, struct cursor *in)
{
	for (uint32_t count = cursor_u32(in); count && !in->overran; count--) {
		parse_capabilities(features, in);
		take_text(in);
	}
}

/* Lines of "name,type,config". */
static void name_simpleperf_events(struct events *events, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);
	char *rest = copy;
	for (uint32_t i = 0; rest; i++) {
		char *line = strsep(&rest, "\n");
		const char *name = strsep(&line, ","), *type_text = strsep(&line, ",");
		uint64_t type, config;
		if (!line || !parse_u64(type_text, &type) || !parse_u64(line, &config))
			continue;
		if (i < events->list.count && events->list.items[i].attr.type == type &&
		    events->list.items[i].attr.config == config)
			events_set_name(events, i, name, strlen(name));
		else
			events_suggest_name(events, type, config, name, strlen(name));
	}
}

static void parse_simpleperf_meta(struct features *features, struct events *events,
				  struct cursor *in)
{
	while (in->left) {
		const char *key = cursor_text(in), *value = cursor_text(in);
		if (!key || !value)
			return;
		if (!strcmp(key, "event_type_info"))
			name_simpleperf_events(events, value);
		else if (!strcmp(key, "simpleperf_version"))
			set_text(&features->version, (struct text){ value, strlen(value) });
	}
}

static char **text_field(struct features *features, uint32_t id)
{
	switch (id) {
	case FEATURE_HOSTNAME:
		return &features->hostname;
	case FEATURE_OS_RELEASE:
		return &features->release;
	case FEATURE_VERSION:
		return &features->version;
	case FEATURE_ARCH:
		return &features->arch;
	case FEATURE_CPU_DESCRIPTION:
		return &features->cpu_description;
	case FEATURE_CPU_ID:
		return &features->cpu_id;
	default:
		return NULL;
	}
}

bool feature_is_used(uint32_t id)
{
	return (id >= FEATURE_TRACING_DATA && id <= FEATURE_EVENT_DESCRIPTION) ||
	       id == FEATURE_PMU_MAPPINGS || id == FEATURE_CPU_PMU_CAPS || id == FEATURE_PMU_CAPS ||
	       id == FEATURE_SIMPLEPERF_META;
}

bool features_parse(struct features *features, struct events *events, uint32_t id, struct cursor in)
{
	/* perf leaves a section empty when it had nothing to say. */
	if (!in.left)
		return true;
	char **text = text_field(features, id);
	if (text)
		set_text(text, take_text(&in));
	switch (id) {
	case FEATURE_TRACING_DATA:
		tracepoints_read(&features->tracepoints, events, in);
		break;
	case FEATURE_BUILD_ID:
		parse_build_ids(features, &in);
		break;
	case FEATURE_CPU_COUNT:
		features->cpus_available = cursor_u32(&in);
		features->cpus_online = cursor_u32(&in);
		break;
	case FEATURE_TOTAL_MEMORY:
		features->memory_kilobytes = cursor_u64(&in);
		break;
	case FEATURE_COMMAND_LINE:
		parse_command_line(features, &in);
		break;
	case FEATURE_EVENT_DESCRIPTION:
		parse_event_descriptions(events, &in);
		break;
	case FEATURE_PMU_MAPPINGS:
		parse_pmu_mappings(features, &in);
		break;
	case FEATURE_CPU_PMU_CAPS:
		parse_capabilities(features, &in);
		break;
	case FEATURE_PMU_CAPS:
		parse_pmu_capabilities(features, &in);
		break;
	case FEATURE_SIMPLEPERF_META:
		features->by_simpleperf = true;
		parse_simpleperf_meta(features, events, &in);
		break;
	default:
		break;
	}
	return !in.overran;
}

void features_add_mapped_build_id(struct features *features, const struct map_record *map)
{
	char hex[2 * BUILD_ID_MOST + 1];
	build_id_to_hex(map->build_id, map->build_id_size, hex);
	if (!*hex)
		return;
	const struct listed_build_id *listed = features_build_id(features, map->path);
	if (listed && !strncmp(listed->hex, hex, strlen(hex)))
		return;
	AUTO_FREE char *key = xasprintf("%s %s", hex, map->path);
	interner_add(&features->mapped_build_ids, key, strlen(key));
}

void features_release(struct features *features)
{
	tracepoints_release(&features->tracepoints);
	interner_release(&features->mapped_build_ids);
	for (uint32_t id = 0; id < FEATURE_COMMAND_LINE; id++)
		if (text_field(features, id))
			free(*text_field(features, id));
	free(features->command_line);
	interner_release(&features->paths);
	vec_release(&features->build_ids);
	interner_release(&features->pmu_names);
	pairmap_release(&features->pmu_by_type);
}
