#include "cmd/pd-decode/file/record_counts.h"

#include <inttypes.h>

#define UNKNOWN_TYPES_NAMED 8

void record_counts_add_other(struct record_counts *counts, const struct record *record)
{
	uint32_t type = record->type;
	if (type > counts->highest_type)
		counts->highest_type = type;
	if (type < RECORD_PERF_END)
		counts->by_type[type]++;
	else
		pairmap_put(&counts->by_high_type, type, 0,
			    record_counts_of_type(counts, type) + 1);
	if (type == RECORD_AUXTRACE)
		counts->trace_bytes += record->payload_size;
}

uint32_t record_counts_highest_type(const struct record_counts *counts)
{
	return counts->highest_type > RECORD_KERNEL_END ? counts->highest_type : RECORD_KERNEL_END;
}

uint64_t record_counts_of_type(const struct record_counts *counts, uint32_t type)
{
	return type < RECORD_PERF_END ? counts->by_type[type]
				      : pairmap_get(&counts->by_high_type, type, 0);
}

void record_counts_add_lost(struct record_counts *counts, const struct record *record,
			    bool has_time)
{
	struct cursor in = record_body(record);
	if (record->type == RECORD_LOST) {
		cursor_u64(&in); /* the event */
		counts->lost_in_ring += cursor_u64(&in);
	} else if (!(record->misc & MISC_LOST_BY_FILTER)) {
		*(has_time ? &counts->lost_in_hardware : &counts->lost_by_count) += cursor_u64(&in);
	}
}

/* When it stops, perf asks each event what it lost, which counts the ring's overflows again. */
uint64_t record_counts_lost(const struct record_counts *counts)
{
	uint64_t overflowed = counts->lost_by_count > counts->lost_in_ring ? counts->lost_by_count
									   : counts->lost_in_ring;
	return overflowed + counts->lost_in_hardware;
}

static void note_unknown_types(const struct record_counts *counts, struct dictionary *dict)
{
	AUTO_BUFFER list = { 0 };
	uint64_t records = 0, types = 0;

	for (uint32_t type = 0; type <= record_counts_highest_type(counts); type++) {
		if (record_type_is_known(type) || !record_counts_of_type(counts, type))
			continue;
		records += record_counts_of_type(counts, type);
		if (++types <= UNKNOWN_TYPES_NAMED)
			buffer_printf(&list, "%s%" PRIu32, list.size ? ", " : "", type);
	}
	if (records)
		dictionary_add_note(
			dict, "skipped", 0, records,
			"records of unknown type (%s%s) were skipped; a newer pd may read them",
			buffer_text(&list), types > UNKNOWN_TYPES_NAMED ? ", ..." : "");
}

static void note_if_any(struct dictionary *dict, const char *kind, uint64_t count, const char *text)
{
	if (count)
		dictionary_add_note(dict, kind, 0, count, "%s", text);
}

void record_counts_write_notes(const struct record_counts *counts, struct dictionary *dict)
{
	note_if_any(
		dict, NOTE_LOST, record_counts_lost(counts),
		"samples were lost while recording; record with a larger buffer (-m) or a lower rate (-F)");
	note_if_any(
		dict, "throttled", counts->by_type[RECORD_THROTTLE],
		"times the kernel throttled sampling, so busy moments are under-counted; record at a lower rate (-F) or a longer period (-c)");
	note_if_any(
		dict, "skipped", counts->trace_bytes,
		"bytes of hardware trace were skipped; perf inject --itrace turns them into samples");
	note_if_any(
		dict, "skipped", counts->by_type[RECORD_STAT],
		"counts of perf stat were skipped, since they are not samples; perf stat report shows them");
	note_unknown_types(counts, dict);
	note_if_any(
		dict, "maps", counts->maps_cut_short,
		"processes had more maps than perf had time to read, so some of their code is [unknown]; record with a longer --proc-map-timeout");
	note_if_any(dict, "deferred", counts->without_user_chain,
		    "samples lack their user frames, which the kernel put off and never wrote");
	note_if_any(
		dict, "order", counts->misplaced,
		"records are out of time order, since too many had to be held at once, so some samples may have the wrong thread name or file; record with a smaller buffer (-m)");
	if (counts->events_indistinct)
		dictionary_add_note(
			dict, "ambiguous", 0, 0,
			"the samples do not say which of several events they belong to, so all count as the first; record with --sample-identifier");
}

void record_counts_release(struct record_counts *counts)
{
	pairmap_release(&counts->by_high_type);
}
