#include "cmd/pd-decode/file/sample_times.h"

#include "cmd/pd-decode/file/record_reader.h"
#include "cmd/pd-decode/file/sample_fields.h"

static void add_sample(const struct recording *recording, const struct record *record,
		       struct time_range *times)
{
	uint32_t event = events_place(&recording->events, record).event;
	/* simpleperf gives some ids only among the records, but all its events have one layout. */
	if (event == NO_EVENT && recording->features.by_simpleperf && recording->events.list.count)
		event = 0;
	struct sample_fields fields;
	if (event != NO_EVENT &&
	    fields_parse(&recording->events, event, record, &fields) != FIELDS_MALFORMED &&
	    fields.time < FIRST_MADE_UP_TIME)
		time_range_add(times, fields.time);
}

static bool scan_part(struct recording *described, const struct part *part,
		      struct time_range *times, struct error *err)
{
	AUTO(record_reader) *reader = record_reader_new(part, &described->events, NULL);
	for (struct record record; record_reader_next(reader, &record);) {
		if (likely(record.type == RECORD_SAMPLE))
			add_sample(described, &record, times);
		else if (record.type == RECORD_ATTR && described->piped &&
			 !recording_learn(described, &record, err))
			return false;
	}
	return true;
}

bool recording_find_sample_times(struct recording *recording, struct time_range *times,
				 struct error *err)
{
	*times = NO_TIMES;
	if (recording_is_live(recording) &&
	    !data_file_spool(recording->parts.items->file, SIZE_UNKNOWN, err))
		return false;
	/* A pipe describes its events among its records, and the next pass must find them new. */
	AUTO(recording) *scratch = xmalloc(sizeof(*scratch));
	*scratch = (struct recording){ .name = xstrdup(recording->name), .piped = true };
	vec_each(&recording->parts, part)
		if (!scan_part(recording->piped ? scratch : recording, part, times, err))
			return false;
	return true;
}
