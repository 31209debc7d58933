#include <linux/perf_event.h>

#include "common/sample/dictionary.h"

void remarks_release(struct remarks *remarks)
{
	vec_release(&remarks->notes);
	interner_release(&remarks->origins);
	vec_release(&remarks->branch_filters);
	pairmap_release(&remarks->note_index);
	vec_each(&remarks->listings, listing)
		free(listing->text);
	vec_release(&remarks->listings);
	interner_release(&remarks->listing_keys);
}

bool branch_filter_is_partial(uint64_t filter)
{
	const uint64_t kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_IND_CALL |
			       PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_CALL_STACK |
			       BRANCH_KINDS_BUT_CALLS;
	return !(filter & PERF_SAMPLE_BRANCH_ANY) && (filter & kinds);
}

/* Positions count from 1, and 0 removes the note from the index. */
static void index_note(struct remarks *remarks, const struct note *note, uint64_t position)
{
	pairmap_put(&remarks->note_index, (uint64_t)note->kind << 32 | note->text, note->module,
		    position);
}

void remarks_add_note(struct remarks *remarks, struct dictionary *dict, struct note note)
{
	const uint64_t position = pairmap_get(&remarks->note_index,
					      (uint64_t)note.kind << 32 | note.text, note.module);
	if (position) {
		remarks->notes.items[position - 1].count += note.count;
		return;
	}
	pool_keep(&dict->strings, note.kind);
	pool_keep(&dict->strings, note.text);
	dictionary_keep_module(dict, note.module);
	vec_push(&remarks->notes, note);
	index_note(remarks, &note, remarks->notes.count);
}

static PRINTF_LIKE(5, 0) void word_note(struct remarks *remarks, struct dictionary *dict,
					struct note note, const char *kind, const char *format,
					va_list args)
{
	AUTO_FREE char *text = xvasprintf(format, args);
	note.kind = dictionary_add_string(dict, kind);
	note.text = dictionary_add_string(dict, text);
	remarks_add_note(remarks, dict, note);
}

void remarks_say(struct remarks *remarks, struct dictionary *dict, const char *kind, uint64_t count,
		 const char *format, ...)
{
	va_list args;
	va_start(args, format);
	word_note(remarks, dict, (struct note){ .count = count }, kind, format, args);
	va_end(args);
}

void dictionary_add_note(struct dictionary *dict, const char *kind, module_id module,
			 uint64_t count, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	word_note(&dict->remarks, dict, (struct note){ .module = module, .count = count }, kind,
		  format, args);
	va_end(args);
}

void dictionary_drop_notes(struct dictionary *dict, const char *kind,
			   bool (*applies)(const void *context, module_id module),
			   const void *context)
{
	struct remarks *remarks = &dict->remarks;
	const string_id dropped = dictionary_add_string(dict, kind);
	size_t kept = 0;
	vec_each(&remarks->notes, note) {
		const bool drop = (!kind || note->kind == dropped) &&
				  (!applies || applies(context, note->module));
		if (!drop)
			remarks->notes.items[kept++] = *note;
		index_note(remarks, note, drop ? 0 : kept);
	}
	remarks->notes.count = kept;
}

event_id remarks_add_event(struct remarks *remarks, struct dictionary *dict,
			   const struct event *event)
{
	const event_id id = dictionary_add_event(dict, event);
	if (event->branch_filter)
		*vec_at(&remarks->branch_filters, id) = event->branch_filter;
	return id;
}
