#include "cmd/pd-decode/file/recording.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/pd-decode/file/header.h"
#include "common/base/text.h"
#include "common/io/files.h"
#include "common/io/sniff.h"

#define UPDATE_NAME 2

static bool is_directory(const char *path)
{
	struct stat status;
	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool starts_as(struct cursor start, const char *magic)
{
	return start.left >= strlen(magic) && !memcmp(start.at, magic, strlen(magic));
}

/* What to do about a file that is something else. */
static const char *advice_for(struct cursor start)
{
	if (starts_as(start, "\177ELF"))
		return "; it is an ELF file, and perf record makes a recording of one";
	if (starts_as(start, "#pd-") || starts_as(start, BINARY_STREAM_MAGIC))
		return "; it is already decoded, so give it to a later stage";
	if (starts_as(start, "SIMPLEPERF"))
		return "; it is a report of simpleperf's, so give the recording that it was made from";
	return "; make one with perf record";
}

static bool read_magic(struct recording *recording, struct data_file *file, struct error *err)
{
	const char *name = recording->name;
	struct cursor in = data_file_view(file, 0, PIPE_HEADER_SIZE), start = in;
	if (error_is_set(&file->failure))
		return fail(err, "%s", file->failure.message);
	if (file->fault && in.left < PIPE_HEADER_SIZE)
		return fail(err, "%s: %s", name, file->fault);
	if (!in.left)
		return fail(err, "%s is empty; was perf record able to start?", name);

	size_t size = in.left < sizeof(uint64_t) ? in.left : sizeof(uint64_t);
	const uint8_t *magic = cursor_take(&in, size);
	bool first_version = !memcmp(magic, "PERFFILE", size);
	in.big_endian = !memcmp(magic, "2ELIFREP", size);
	if (!first_version && !in.big_endian && memcmp(magic, "PERFILE2", size))
		return fail(err, "%s is not a perf.data recording%s", name, advice_for(start));
	uint64_t header_size = cursor_u64(&in);
	if (in.overran)
		return fail(err, "%s is cut short inside its header, so nothing can be read", name);
	/* The first version's magic reads the same in both byte orders. */
	if (first_version && header_size > UINT32_MAX) {
		in.big_endian = true;
		header_size = __builtin_bswap64(header_size);
	}
	recording->big_endian = in.big_endian;
	recording->piped = header_size == PIPE_HEADER_SIZE;
	return true;
}

static struct part *add_part(struct recording *recording, const char *path, size_t sharers,
			     struct wait_hook on_wait, struct error *err)
{
	struct data_file *file = data_file_open(path, sharers, on_wait, err);
	if (!file)
		return NULL;
	vec_push(&recording->parts, (struct part){ .file = file,
						   .end = SIZE_UNKNOWN,
						   .big_endian = recording->big_endian,
						   .named = recording->parts.count > 0 });
	return &recording->parts.items[recording->parts.count - 1];
}

/* One more than the highest N of the files data.N. */
static uint64_t count_thread_files(const char *folder)
{
	DIR *listing = opendir(folder);
	if (!listing)
		return 0;
	uint64_t count = 0, number;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!strncmp(entry->d_name, "data.", 5) && parse_u64(entry->d_name + 5, &number) &&
		    number >= count && number < UINT32_MAX)
			count = number + 1;
	closedir(listing);
	return count;
}

static bool add_thread_files(struct recording *recording, const char *folder, struct error *err)
{
	uint64_t count = folder ? count_thread_files(folder) : 0;
	if (count > PARTS_MOST)
		return fail(err, "%s has more than %d data files, which is the limit",
			    recording->name, PARTS_MOST);
	if (!count)
		damage_add(
			&recording->damage, 0,
			"it was recorded with --threads, and the data.N files that hold its samples are not with it");
	for (uint64_t i = 0; i < count; i++) {
		AUTO_FREE char *path = xasprintf("%s/data.%" PRIu64, folder, i);
		if (access(path, F_OK)) {
			damage_add(&recording->damage, 0, "%s is missing", path);
			continue;
		}
		struct part *part = add_part(recording, path, count, (struct wait_hook){ 0 }, err);
		if (!part ||
		    (part->file->size == SIZE_UNKNOWN && !data_file_spool(part->file, 0, err)))
			return false;
	}
	return true;
}

/* The folder of a directory's header file that was named by itself, or NULL. */
static char *folder_of_header(const char *path)
{
	const char *name = path_base_name(path);
	return strcmp(name, "data") ? NULL : xasprintf("%.*s.", (int)(name - path), path);
}

static bool is_sample_stream(struct data_file *file)
{
	const size_t enough = (size_t)64 << 10;
	struct cursor start = data_file_view(file, 0, PIPE_HEADER_SIZE);
	/* A live recorder's pipe must not be waited for. */
	if (starts_as(start, "PERF") || starts_as(start, "2ELIFREP"))
		return false;
	start = data_file_view(file, 0, enough);
	enum input_kind kind;
	return sniff((const char *)start.at, start.left < enough ? start.left : enough, true,
		     file->name, &kind, &(struct error){ 0 }) == SNIFF_KNOWN &&
	       kind != INPUT_TABLE;
}

struct recording *recording_open(const char *path, struct wait_hook on_wait, bool may_be_stream,
				 struct error *err)
{
	AUTO(recording) *recording = xcalloc(1, sizeof(*recording));
	bool directory = is_directory(path);
	AUTO_FREE char *first = directory ? xasprintf("%s/data", path) : xstrdup(path);
	if (directory && access(first, F_OK)) {
		error_set(err,
			  "%s is a directory, and has no file called data as a recording would",
			  path);
		return NULL;
	}
	struct part *part = add_part(recording, first, 1, on_wait, err);
	if (!part)
		return NULL;
	recording->name = xstrdup(directory ? path : part->file->name);
	if (may_be_stream && is_sample_stream(part->file)) {
		recording->stream = data_file_as_input(part->file, err);
		return recording->stream ? TAKE(recording) : NULL;
	}
	if (!read_magic(recording, part->file, err))
		return NULL;
	part->big_endian = recording->big_endian;
	if (recording->piped) {
		part->start = PIPE_HEADER_SIZE;
		return TAKE(recording);
	}

	if (part->file->size == SIZE_UNKNOWN &&
	    !data_file_spool(part->file, header_declared_end(recording), err))
		return NULL;
	if (!header_read(recording, err))
		return NULL;
	AUTO_FREE char *folder = directory ? xstrdup(path) : folder_of_header(path);
	AUTO_FREE char *kallsyms = folder ? xasprintf("%s/kcore_dir/kallsyms", folder) : NULL;
	if (kallsyms && is_regular_file(kallsyms))
		recording->kallsyms = realpath(kallsyms, NULL);
	if ((recording->features.directory || (directory && count_thread_files(path))) &&
	    !add_thread_files(recording, folder, err))
		return NULL;
	return TAKE(recording);
}

void recording_free(struct recording *recording)
{
	if (!recording)
		return;
	input_free(recording->stream);
	vec_each(&recording->parts, part)
		data_file_free(part->file);
	vec_release(&recording->parts);
	events_release(&recording->events);
	features_release(&recording->features);
	damage_release(&recording->damage);
	free(recording->name);
	free(recording->kallsyms);
	free(recording);
}

static void learn_attr(struct events *events, struct cursor *in, struct error *limit)
{
	struct attr attr;
	if (!attr_parse(in, &attr)) {
		in->overran = true;
		return;
	}
	bool room = events_add(events, &attr, limit);
	while (room && in->left >= sizeof(uint64_t))
		room = events_add_id(events, events->list.count - 1, cursor_u64(in), limit);
}

static void learn_simpleperf_ids(struct events *events, struct cursor *in, struct error *limit)
{
	for (uint64_t count = cursor_u64(in); count && !in->overran; count--) {
		uint64_t event = cursor_u64(in), id = cursor_u64(in);
		if (in->overran || event >= events->list.count)
			in->overran = true;
		else if (!events_add_id(events, event, id, limit))
			return;
	}
}

static void learn_update(struct events *events, struct cursor *in)
{
	uint64_t what = cursor_u64(in), id = cursor_u64(in);
	if (what == UPDATE_NAME)
		events_set_name(events, events->list.count == 1 ? 0 : events_find_id(events, id),
				(const char *)in->at, in->left);
}

bool recording_learn(struct recording *recording, const struct record *record, struct error *err)
{
	struct events *events = &recording->events;
	struct cursor in = record_body(record);
	struct error limit;
	limit.message[0] = '\0';
	uint64_t feature;
	switch (record->type) {
	case RECORD_ATTR:
		learn_attr(events, &in, &limit);
		break;
	case RECORD_SIMPLEPERF_EVENT_ID:
		learn_simpleperf_ids(events, &in, &limit);
		break;
	case RECORD_EVENT_TYPE:
		header_name_by_config(events, in);
		break;
	case RECORD_EVENT_UPDATE:
		learn_update(events, &in);
		break;
	case RECORD_TRACING_DATA:
		if (record->payload_size <= in.left &&
		    cursor_take(&in, in.left - record->payload_size))
			features_parse(&recording->features, events, FEATURE_TRACING_DATA, in);
		break;
	case RECORD_SIMPLEPERF_TRACING_DATA:
		cursor_u32(&in); /* its size */
		features_parse(&recording->features, events, FEATURE_TRACING_DATA, in);
		break;
	case RECORD_FEATURE:
		feature = cursor_u64(&in);
		if (feature < FEATURE_COUNT)
			in.overran = !features_parse(&recording->features, events, feature, in);
		break;
	default:
		break;
	}
	if (in.overran)
		damage_add(&recording->damage, record->size,
			   "a record of type %s is malformed at byte %" PRIu64,
			   record_type_name(record->type), record->offset);
	return !error_is_set(&limit) || fail(err, "%s: %s", recording->name, limit.message);
}

bool recording_check_unchanged(const struct recording *recording, struct error *err)
{
	vec_each(&recording->parts, part) {
		const enum data_file_change change = data_file_change(part->file);
		if (change != DATA_FILE_SHRUNK && change != DATA_FILE_REWRITTEN)
			continue;
		*err = (struct error){ 0 };
		return fail(err, "%s %s while it was being read, so no sample can be trusted",
			    part->file->name,
			    change == DATA_FILE_SHRUNK ? "shrank" : "was rewritten");
	}
	return true;
}

bool recording_finish(struct recording *recording, struct error *err)
{
	if (!recording_check_unchanged(recording, err))
		return false;
	vec_each(&recording->parts, part) {
		struct data_file *file = part->file;
		if (data_file_change(file) == DATA_FILE_GROWN)
			damage_add(
				&recording->damage, 0,
				"it grew while it was being read, and was read up to byte %" PRIu64,
				file->size);
		if (error_is_set(&file->failure))
			return fail(err, "%s", file->failure.message);
		if (file->fault)
			damage_add(&recording->damage, 0, "%s after %" PRIu64 " expanded bytes",
				   file->fault, file->fault_offset);
	}
	if (recording->events.list.count)
		return true;
	if (!recording->damage.faults)
		return fail(err, "%s ends before it describes any event; did perf record fail?",
			    recording->name);
	AUTO_FREE char *description = damage_describe(&recording->damage, recording->name);
	return fail(err, "%s; no event is described, so nothing can be read", description);
}
