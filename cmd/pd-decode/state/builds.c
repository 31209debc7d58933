#include "cmd/pd-decode/state/builds.h"

#include "cmd/pd-decode/file/record_reader.h"

/* One file can be seen on two devices, through an overlay; and maps that were there before the
 * recording began have no generation. Neither is evidence. */
static bool are_different(const struct file_identity *a, const struct file_identity *b)
{
	if (a->device_major != b->device_major || a->device_minor != b->device_minor || !a->inode ||
	    !b->inode)
		return false;
	return a->inode != b->inode ||
	       (a->generation && b->generation && a->generation != b->generation);
}

static struct path_history *history_of(struct builds *builds, const struct listed_build_id *listed)
{
	return vec_at(&builds->history, listed - builds->recording->features.build_ids.items);
}

static void see(struct path_history *history, const struct file_identity *file)
{
	history->replaced |= history->seen && are_different(&history->last, file);
	history->last = *file;
	history->seen = true;
}

static void survey_part(struct builds *builds, const struct part *part, struct pairmap *times)
{
	const struct recording *recording = builds->recording;
	AUTO(record_reader) *reader = record_reader_new(part, &recording->events, NULL);
	struct record record;
	struct map_record map;
	while (record_reader_next(reader, &record)) {
		if (record.type != RECORD_MMAP2 || !record_parse_map(&record, &map) ||
		    !map.file.inode)
			continue;
		const struct listed_build_id *listed =
			features_build_id(&recording->features, map.path);
		if (!listed)
			continue;
		uint64_t number = listed - recording->features.build_ids.items;
		uint64_t time = events_place(&recording->events, &record).time + 1;
		struct path_history *history = history_of(builds, listed);
		struct file_identity last = history->last;
		see(history, &map.file);
		if (time >= pairmap_get(times, number, 0))
			pairmap_put(times, number, 0, time);
		else
			history->last = last;
	}
}

void builds_survey(struct builds *builds)
{
	const struct recording *recording = builds->recording;
	if (!recording->features.any_path_repeated || recording->piped)
		return;
	struct pairmap times = { 0 };
	vec_each(&recording->parts, part)
		survey_part(builds, part, &times);
	pairmap_release(&times);
	builds->surveyed = true;
}

struct build_verdict builds_identify(struct builds *builds, const char *path,
				     const struct file_identity *file)
{
	const struct listed_build_id *listed =
		features_build_id(&builds->recording->features, path);
	if (!listed)
		return (struct build_verdict){ 0 };
	if (listed->contradicted)
		return (struct build_verdict){ .doubtful = true };
	struct path_history *history = history_of(builds, listed);
	if (builds->surveyed)
		return (struct build_verdict){ .build_id = are_different(&history->last, file)
								   ? NULL
								   : listed->hex };
	see(history, file);
	return (struct build_verdict){ .build_id = listed->hex, .doubtful = history->replaced };
}

void builds_release(struct builds *builds)
{
	vec_release(&builds->history);
}
