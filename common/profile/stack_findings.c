/* The findings about stacks that are broken, skip a caller or were never unwound. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/profile/findings.h"

#define BROKEN_PERCENT_TOLD 1.0
#define MOST_PERCENT 50.0
#define NEARLY_ALL_PERCENT 90.0
#define MOST_BINARIES_BLAMED 3
/* A sample is a record of at most 64 KiB. */
#define LARGEST_STACK_COPY 65528

static void index_cures(struct health *health)
{
	vec_each(&health->remarks->notes, note) {
		const char *kind = dictionary_string(health->dict, note->kind);
		for (enum stop_reason stop = STOP_TRUNCATED;
		     stop < STOP_REASON_COUNT && starts_with(kind, NOTE_CURE); stop++)
			if (!strcmp(kind + strlen(NOTE_CURE), stop_reason_name(stop)))
				pairmap_put(&health->cures, note->module, stop, note->text);
	}
}

/* Sums the weight of one cause by binary name, and returns the whole. It takes the modules that
 * have that cure of their own, or with 0 those that have none. */
static double blame(const struct health *health, event_id event, enum stop_reason stop,
		    string_id cure, weighed_list *binaries)
{
	struct pairmap period_of = { 0 };
	for (size_t i = 0; i < health->broken.capacity; i++) {
		const struct pairmap_slot *slot = &health->broken.slots[i];
		if (!slot->value || slot->a != ((uint64_t)event << 32 | stop) ||
		    pairmap_get(&health->cures, slot->b, stop) != cure)
			continue;
		string_id name = health->dict->modules.items[slot->b].name;
		pairmap_add(&period_of, name, 0, slot->value);
	}
	uint64_t whole = 0;
	binaries->count = 0;
	for (size_t i = 0; i < period_of.capacity; i++) {
		const struct pairmap_slot *slot = &period_of.slots[i];
		if (!slot->value)
			continue;
		const char *name = slot->a ? dictionary_string(health->dict, slot->a) : "[unknown]";
		vec_push(binaries,
			 (struct weighed){ name, findings_percent(health, event, slot->value),
					   event, 0 });
		whole += slot->value;
	}
	pairmap_release(&period_of);
	vec_sort(binaries, weighed_heaviest_first, NULL);
	return findings_percent(health, event, whole);
}

static void add_truncation_cure(const struct event_counts *counts, struct buffer *text)
{
	uint64_t by_size = 0, by_depth = counts->truncated_period[0];
	for (size_t bits = 1; bits < SIZE_CLASSES; bits++)
		by_size += counts->truncated_period[bits];
	if (counts->unreachable_period >= by_size && counts->unreachable_period >= by_depth) {
		buffer_add_text(
			text,
			"the rest lies on another stack or beyond an untouched page, where no copy reaches: build with frame pointers and record with `--call-graph fp`");
		return;
	}
	if (by_depth > by_size) {
		buffer_add_text(
			text,
			"a depth limit ran out: raise kernel.perf_event_max_stack before recording, or pd-unwind's --max-stack");
		return;
	}
	/* Enough for nine tenths of the frames that did not fit. */
	size_t bits = 0;
	for (uint64_t held = 0; held < by_size - by_size / 10;)
		held += counts->truncated_period[++bits];
	uint64_t size = (uint64_t)1 << bits;
	if (size > LARGEST_STACK_COPY + 8)
		buffer_printf(
			text,
			"the copy of the stack ran out, and even `--call-graph dwarf,%d` is too small: build with frame pointers and record with `--call-graph fp`",
			LARGEST_STACK_COPY);
	else
		buffer_printf(
			text,
			"the copy of the stack ran out: record with `--call-graph dwarf,%" PRIu64
			"` or more, or try `pd-unwind --stitch`",
			size < LARGEST_STACK_COPY ? size : LARGEST_STACK_COPY);
}

static void add_binaries(struct buffer *text, const weighed_list *binaries)
{
	for (size_t i = 0; i < binaries->count && i < MOST_BINARIES_BLAMED; i++) {
		buffer_printf(text, "%s %s", i ? "," : "", binaries->items[i].text);
		if (binaries->count == 1)
			break;
		buffer_add_text(text, " (");
		findings_add_percent(text, binaries->items[i].percent);
		buffer_add_char(text, ')');
	}
	buffer_add_text(text, binaries->count > MOST_BINARIES_BLAMED ? " and others; " : "; ");
}

static void add_blame(const struct health *health, struct buffer *text, event_id event,
		      enum stop_reason stop, double percent, const weighed_list *binaries)
{
	findings_add_share(health, text, event, percent);
	if (stop == STOP_HIDDEN_CALLER)
		buffer_add_text(
			text,
			" has stacks that may skip a caller (hidden-caller), above frameless functions in");
	else
		buffer_printf(text, " has broken stacks (%s), ending in", stop_reason_name(stop));
	add_binaries(text, binaries);
}

static bool is_language_runtime(const char *name)
{
	static const char *const STARTS[] = { "libc.", "libc-",	     "libc++",	  "libm.",
					      "libm-", "libpthread", "libstdc++", "libgcc_s",
					      "ld-",   "[vdso" };
	for (size_t i = 0; i < ARRAY_SIZE(STARTS); i++)
		if (starts_with(name, STARTS[i]))
			return true;
	return false;
}

/* Nobody rebuilds libc for a profile, so stacks that end there have another cure, and are no
 * reproach to a program that was built rightly. */
static void find_missing_frame_pointers(struct health *health, event_id event)
{
	weighed_list binaries = { 0 }, runtimes = { 0 };
	const double percent = blame(health, event, STOP_NO_FRAME_POINTER, 0, &binaries);
	double in_runtimes = 0;
	vec_each(&binaries, binary) {
		if (!is_language_runtime(binary->text))
			continue;
		vec_push(&runtimes, *binary);
		in_runtimes += binary->percent;
	}
	AUTO_BUFFER text = { 0 };
	if (percent - in_runtimes > BROKEN_PERCENT_TOLD || percent > NEARLY_ALL_PERCENT) {
		add_blame(health, &text, event, STOP_NO_FRAME_POINTER, percent, &binaries);
		buffer_add_text(
			&text,
			"that code or its caller keeps no frame pointer, which `perf record -g` needs: build it with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes), or record with `--call-graph dwarf`");
	} else if (health->expects_stacks && in_runtimes > BROKEN_PERCENT_TOLD) {
		findings_add_share(health, &text, event, in_runtimes);
		buffer_add_text(
			&text,
			" lacks its callers, since `perf record -g` cannot see past this system's");
		add_binaries(&text, &runtimes);
		buffer_add_text(&text, "record with `--call-graph dwarf` to see them");
	}
	if (text.size)
		findings_add(health, "broken-stacks", &text);
	vec_release(&binaries);
	vec_release(&runtimes);
}

/* For a cause with a threshold of its own. `cure` is as for blame(), and `advice` is its text. */
static void find_cause(struct health *health, event_id event, enum stop_reason stop, string_id cure,
		       const char *advice)
{
	weighed_list binaries = { 0 };
	const double percent = blame(health, event, stop, cure, &binaries);
	const bool is_usual = stop == STOP_HIDDEN_CALLER || stop == STOP_STACK_SWITCH;
	if (percent > BROKEN_PERCENT_TOLD && (health->expects_stacks || !is_usual)) {
		AUTO_BUFFER text = { 0 };
		add_blame(health, &text, event, stop, percent, &binaries);
		buffer_add_text(&text, advice);
		findings_add(health,
			     stop == STOP_HIDDEN_CALLER ? "hidden-callers" : "broken-stacks",
			     &text);
	}
	vec_release(&binaries);
}

static void find_causes_with_cures(struct health *health, event_id event)
{
	struct pairmap told = { 0 };
	for (enum stop_reason stop = STOP_TRUNCATED; stop < STOP_REASON_COUNT; stop++)
		vec_each(&health->remarks->notes, note) {
			if (pairmap_get(&health->cures, note->module, stop) != note->text ||
			    !note->text || pairmap_get(&told, note->text, stop))
				continue;
			pairmap_put(&told, note->text, stop, true);
			find_cause(health, event, stop, note->text,
				   dictionary_string(health->dict, note->text));
		}
	pairmap_release(&told);
}

static void find_broken_stacks(struct health *health, event_id event)
{
	static const char *const CURES[STOP_REASON_COUNT] = {
		[STOP_NO_UNWIND_INFO] =
			"there is no unwind table for that code: install its debug file, or build it with -fasynchronous-unwind-tables or frame pointers",
		[STOP_NO_BINARY] =
			"the file was not found: give pd-unwind its folder with --search or --symfs",
		[STOP_BAD_FRAME] =
			"the unwind table and the stack disagree, as in hand-written assembly or after a switch of stacks: try recording with `--call-graph fp`",
	};
	weighed_list binaries = { 0 };
	AUTO_BUFFER text = { 0 };
	for (enum stop_reason stop = STOP_TRUNCATED; stop <= STOP_BAD_FRAME; stop++) {
		double percent = blame(health, event, stop, 0, &binaries);
		if (percent < BROKEN_PERCENT_TOLD / 10)
			continue;
		add_blame(health, &text, event, stop, percent, &binaries);
		if (stop == STOP_TRUNCATED)
			add_truncation_cure(&health->events.items[event], &text);
		else
			buffer_add_text(&text, CURES[stop]);
		findings_add(health, "broken-stacks", &text);
	}
	vec_release(&binaries);
}

static void find_unchecked_chains(struct health *health, event_id event)
{
	const double percent =
		findings_percent(health, event, health->events.items[event].unchecked_period);
	if (!health->expects_stacks || percent <= MOST_PERCENT)
		return;
	AUTO_BUFFER text = { 0 };
	findings_add_share(health, &text, event, percent);
	buffer_add_text(
		&text,
		" has call chains without a real user caller, as from code without frame pointers; to have them checked, put pd-unwind after pd-decode and let it find the binaries");
	findings_add(health, NOTE_NO_CALLERS, &text);
}

static void find_stacks_not_unwound(struct health *health, event_id event)
{
	double percent =
		findings_percent(health, event, health->events.items[event].not_unwound_period);
	if (!health->expects_stacks || percent <= BROKEN_PERCENT_TOLD)
		return;
	AUTO_BUFFER text = { 0 };
	findings_add_share(health, &text, event, percent);
	buffer_add_text(
		&text,
		" lacks its user callers, since its stacks were not unwound; put pd-unwind after pd-decode");
	findings_add(health, NOTE_NO_CALLERS, &text);
}

void find_stack_troubles(struct health *health)
{
	index_cures(health);
	for (event_id event = 0; event < health->events.count; event++) {
		find_stacks_not_unwound(health, event);
		find_unchecked_chains(health, event);
		if (findings_percent(health, event, health->events.items[event].broken_period) >
		    BROKEN_PERCENT_TOLD)
			find_broken_stacks(health, event);
		find_missing_frame_pointers(health, event);
		find_cause(health, event, STOP_HIDDEN_CALLER, 0,
			   "record with `--call-graph dwarf` to see who calls them");
		find_cause(
			health, event, STOP_STACK_SWITCH, 0,
			"Go runs its scheduler, its collector and C code on stacks of their own: `perf record -g` leads back to the goroutine, where there is one");
		find_causes_with_cures(health, event);
	}
}
