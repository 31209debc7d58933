/* Shares are worked out here, from the samples that reached the report, so they stay right after
 * any selection, merge or second try at unwinding. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/profile/health_counts.h"

#define BROKEN_PERCENT_TOLD 1.0
#define MOST_PERCENT 50.0
#define NEARLY_ALL_PERCENT 90.0
#define STRIPPED_PERCENT_KEPT 1.0
#define MOST_FILES_TOLD 10
#define MOST_BINARIES_BLAMED 3
/* A sample is a record of at most 64 KiB. */
#define LARGEST_STACK_COPY 65528

struct weighed {
	const char *text;
	double percent;
	event_id event;
};

typedef VEC(struct weighed) weighed_list;

static int heaviest_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct weighed *a = left, *b = right;
	return a->percent != b->percent ? COMPARE(b->percent, a->percent)
					: strcmp(a->text, b->text);
}

static void add_finding(struct health *health, const char *kind, struct buffer *text)
{
	string_id kept = dictionary_add_bytes(health->dict, text->bytes, text->size);
	vec_push(health->findings, (struct finding){ kind, dictionary_string(health->dict, kept) });
	text->size = 0;
}

static double percent_of(const struct health *health, event_id event, uint64_t period)
{
	uint64_t total = health->events.items[event].total.period;
	return total ? 100.0 * period / total : 0;
}

static void add_percent(struct buffer *text, double percent)
{
	if (percent < 0.05)
		buffer_add_text(text, "under 0.1%");
	else
		buffer_printf(text, "%.1f%%", percent);
}

static void add_share(const struct health *health, struct buffer *text, event_id event,
		      double percent)
{
	size_t events = 0;
	vec_each(&health->events, counts)
		events += counts->total.samples > 0;
	add_percent(text, percent);
	buffer_add_text(text, " of the weight");
	if (events > 1)
		buffer_printf(text, " of %s", dictionary_event_name(health->dict, event));
}

static bool is_about_names(const char *kind)
{
	return !strcmp(kind, NOTE_NO_BINARY) || !strcmp(kind, NOTE_STRIPPED);
}

static int by_kind_and_text(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct finding *a = left, *b = right;
	int order = strcmp(a->kind, b->kind);
	return order ? order : strcmp(a->text, b->text);
}

static void find_plain_notes(struct health *health)
{
	double samples = 0;
	vec_each(&health->events, counts)
		samples += counts->total.samples;
	AUTO_BUFFER text = { 0 };
	vec_each(&health->remarks->notes, note) {
		const char *kind = dictionary_string(health->dict, note->kind);
		if ((note->module && is_about_names(kind)) || !strcmp(kind, NOTE_TOLD) ||
		    (!health->expects_stacks && !strcmp(kind, NOTE_NO_CALLERS)))
			continue;
		if (note->count)
			buffer_printf(&text, "%" PRIu64 " ", note->count);
		buffer_add_text(&text, dictionary_string(health->dict, note->text));
		if (note->count && !strcmp(kind, NOTE_LOST)) {
			buffer_add_text(&text, " (");
			add_percent(&text, 100.0 * note->count / (samples + note->count));
			buffer_add_text(&text, " of these and the reported samples together)");
		}
		add_finding(health, kind, &text);
	}
	if (health->overflowed) {
		buffer_add_text(
			&text,
			"the periods add up to more than 64 bits hold, so the totals are wrong; the input is probably damaged");
		add_finding(health, NOTE_DAMAGE, &text);
	}
	vec_sort(health->findings, by_kind_and_text, NULL);
	/* Several modules may be one file, and have the same note. */
	size_t kept = 0;
	vec_each(health->findings, finding)
		if (!kept || by_kind_and_text(finding, &health->findings->items[kept - 1], NULL))
			health->findings->items[kept++] = *finding;
	health->findings->count = kept;
}

/* Sums the weight of one cause by binary name, and returns the whole. */
static double blame(const struct health *health, event_id event, enum stop_reason stop,
		    weighed_list *binaries)
{
	struct pairmap period_of = { 0 };
	for (size_t i = 0; i < health->broken.capacity; i++) {
		const struct pairmap_slot *slot = &health->broken.slots[i];
		if (!slot->value || slot->a != ((uint64_t)event << 32 | stop))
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
			 (struct weighed){ name, percent_of(health, event, slot->value), event });
		whole += slot->value;
	}
	pairmap_release(&period_of);
	vec_sort(binaries, heaviest_first, NULL);
	return percent_of(health, event, whole);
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
		add_percent(text, binaries->items[i].percent);
		buffer_add_char(text, ')');
	}
	buffer_add_text(text, binaries->count > MOST_BINARIES_BLAMED ? " and others; " : "; ");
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
	const double percent = blame(health, event, STOP_NO_FRAME_POINTER, &binaries);
	double in_runtimes = 0;
	vec_each(&binaries, binary) {
		if (!is_language_runtime(binary->text))
			continue;
		vec_push(&runtimes, *binary);
		in_runtimes += binary->percent;
	}
	AUTO_BUFFER text = { 0 };
	if (percent - in_runtimes > BROKEN_PERCENT_TOLD || percent > NEARLY_ALL_PERCENT) {
		add_share(health, &text, event, percent);
		buffer_add_text(&text, " has broken stacks (no-frame-pointer), ending in");
		add_binaries(&text, &binaries);
		buffer_add_text(
			&text,
			"that code or its caller keeps no frame pointer, which `perf record -g` needs: build it with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes), or record with `--call-graph dwarf`");
	} else if (health->expects_stacks && in_runtimes > BROKEN_PERCENT_TOLD) {
		add_share(health, &text, event, in_runtimes);
		buffer_add_text(
			&text,
			" lacks its callers, since `perf record -g` cannot see past this system's");
		add_binaries(&text, &runtimes);
		buffer_add_text(&text, "record with `--call-graph dwarf` to see them");
	}
	if (text.size)
		add_finding(health, "broken-stacks", &text);
	vec_release(&binaries);
	vec_release(&runtimes);
}

static void find_hidden_callers(struct health *health, event_id event)
{
	weighed_list binaries = { 0 };
	const double percent = blame(health, event, STOP_HIDDEN_CALLER, &binaries);
	if (health->expects_stacks && percent > BROKEN_PERCENT_TOLD) {
		AUTO_BUFFER text = { 0 };
		add_share(health, &text, event, percent);
		buffer_add_text(
			&text,
			" has stacks that skip a caller (hidden-caller), above frameless leaf functions in");
		add_binaries(&text, &binaries);
		buffer_add_text(&text, "record with `--call-graph dwarf` to see who calls them");
		add_finding(health, "hidden-callers", &text);
	}
	vec_release(&binaries);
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
		double percent = blame(health, event, stop, &binaries);
		if (percent < BROKEN_PERCENT_TOLD / 10)
			continue;
		add_share(health, &text, event, percent);
		buffer_printf(&text, " has broken stacks (%s), ending in", stop_reason_name(stop));
		add_binaries(&text, &binaries);
		if (stop == STOP_TRUNCATED)
			add_truncation_cure(&health->events.items[event], &text);
		else
			buffer_add_text(&text, CURES[stop]);
		add_finding(health, "broken-stacks", &text);
	}
	vec_release(&binaries);
}

static void find_unchecked_chains(struct health *health, event_id event)
{
	const double percent =
		percent_of(health, event, health->events.items[event].unchecked_period);
	if (!health->expects_stacks || percent <= MOST_PERCENT)
		return;
	AUTO_BUFFER text = { 0 };
	add_share(health, &text, event, percent);
	buffer_add_text(
		&text,
		" has call chains without a real user caller, as from code without frame pointers; to have them checked, put pd-unwind after pd-decode and let it find the binaries");
	add_finding(health, NOTE_NO_CALLERS, &text);
}

static void find_stacks_not_unwound(struct health *health, event_id event)
{
	double percent = percent_of(health, event, health->events.items[event].not_unwound_period);
	if (!health->expects_stacks || percent <= BROKEN_PERCENT_TOLD)
		return;
	AUTO_BUFFER text = { 0 };
	add_share(health, &text, event, percent);
	buffer_add_text(
		&text,
		" lacks its user callers, since its stacks were not unwound; put pd-unwind after pd-decode");
	add_finding(health, NOTE_NO_CALLERS, &text);
}

/* Modules with the same complaint, such as one missing file under several inodes, are one entry. */
struct complaint {
	struct weighed worst; /* among the events */
	uint64_t period;
	uint64_t last_set;
};

struct complaints {
	VEC(struct complaint) all;
	struct pairmap of_module; /* (module, 0, 1, ...) -> place in `all`, from 1 */
};

static void list_complaints(const struct health *health, const char *kind,
			    struct complaints *complaints)
{
	const struct dictionary *dict = health->dict;
	struct pairmap place_of_text = { 0 }, count_of_module = { 0 };
	vec_each(&health->remarks->notes, note) {
		if (!note->module || strcmp(dictionary_string(dict, note->kind), kind))
			continue;
		if (!pairmap_get(&place_of_text, note->text, 0)) {
			vec_push(&complaints->all,
				 (struct complaint){ .worst.text =
							     dictionary_string(dict, note->text) });
			pairmap_put(&place_of_text, note->text, 0, complaints->all.count);
		}
		uint64_t rank = pairmap_get(&count_of_module, note->module, 0);
		pairmap_put(&count_of_module, note->module, 0, rank + 1);
		pairmap_put(&complaints->of_module, note->module, rank,
			    pairmap_get(&place_of_text, note->text, 0));
	}
	pairmap_release(&place_of_text);
	pairmap_release(&count_of_module);
}

static void charge_set(struct complaints *complaints, struct interned set, uint64_t visit,
		       uint64_t period)
{
	const module_id *modules = set.bytes;
	for (size_t i = 0; i < set.size / sizeof(*modules); i++) {
		uint64_t place;
		for (uint64_t rank = 0;
		     (place = pairmap_get(&complaints->of_module, modules[i], rank)); rank++) {
			struct complaint *complaint = vec_at(&complaints->all, place - 1);
			complaint->period += complaint->last_set != visit ? period : 0;
			complaint->last_set = visit;
		}
	}
}

static void weigh_complaints(const struct health *health, const char *kind, weighed_list *weighed)
{
	struct complaints complaints = { 0 };
	list_complaints(health, kind, &complaints);
	uint64_t visit = 0;
	for (event_id event = 0; event < health->events.count; event++) {
		const struct event_counts *counts = &health->events.items[event];
		for (size_t set = 0; set < counts->period_by_unnamed.count; set++)
			charge_set(&complaints, health->unnamed_sets.keys.items[set], ++visit,
				   counts->period_by_unnamed.items[set]);
		vec_each(&complaints.all, complaint) {
			double percent = percent_of(health, event, complaint->period);
			if (percent > complaint->worst.percent)
				complaint->worst =
					(struct weighed){ complaint->worst.text, percent, event };
			complaint->period = 0;
		}
	}
	vec_each(&complaints.all, complaint)
		if (complaint->worst.percent > 0)
			vec_push(weighed, complaint->worst);
	vec_sort(weighed, heaviest_first, NULL);
	vec_release(&complaints.all);
	pairmap_release(&complaints.of_module);
}

static void find_unnamed(struct health *health, const char *kind, double least_percent)
{
	weighed_list files = { 0 };
	weigh_complaints(health, kind, &files);
	AUTO_BUFFER text = { 0 };
	for (size_t i = 0; i < files.count && files.items[i].percent >= least_percent; i++) {
		const struct weighed *file = &files.items[i];
		if (i == MOST_FILES_TOLD && files.count > i + 1) {
			buffer_printf(&text,
				      "%zu more files leave frames without names, the worst in ",
				      files.count - i);
			add_share(health, &text, file->event, file->percent);
			add_finding(health, kind, &text);
			break;
		}
		add_share(health, &text, file->event, file->percent);
		buffer_printf(&text, " has frames without names: %s", file->text);
		add_finding(health, kind, &text);
	}
	vec_release(&files);
}

void health_find(struct health *health, const struct remarks *remarks, bool shows_callers,
		 finding_list *findings)
{
	health_settle(health);
	health->remarks = remarks;
	health->expects_stacks = shows_callers;
	health->findings = findings;
	find_plain_notes(health);
	/* Where pd-unwind ran and could not do it, its own note says why. */
	vec_each(health->findings, finding)
		health->expects_stacks &= strcmp(finding->kind, NOTE_NOT_UNWOUND) != 0;
	for (event_id event = 0; event < health->events.count; event++) {
		find_stacks_not_unwound(health, event);
		find_unchecked_chains(health, event);
		if (percent_of(health, event, health->events.items[event].broken_period) >
		    BROKEN_PERCENT_TOLD)
			find_broken_stacks(health, event);
		find_missing_frame_pointers(health, event);
		find_hidden_callers(health, event);
	}
	find_unnamed(health, NOTE_NO_BINARY, 0);
	find_unnamed(health, NOTE_STRIPPED, STRIPPED_PERCENT_KEPT);
}
