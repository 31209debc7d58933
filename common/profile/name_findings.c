/* The findings about frames without names. */
#include "common/profile/findings.h"

#define STRIPPED_PERCENT_KEPT 1.0
#define MOST_FILES_TOLD 10

/* Modules with the same complaint, such as one missing file under several inodes, are one entry. */
struct complaint {
	struct weighed worst; /* among the events */
	uint64_t period, own_period;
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
		     (place = pairmap_get(&complaints->of_module, modules[i] & ~OWN_ADDRESS, rank));
		     rank++) {
			struct complaint *complaint = vec_at(&complaints->all, place - 1);
			complaint->own_period += modules[i] & OWN_ADDRESS ? period : 0;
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
			double percent = findings_percent(health, event, complaint->period);
			if (percent > complaint->worst.percent)
				complaint->worst =
					(struct weighed){ complaint->worst.text, percent, event,
							  findings_percent(health, event,
									   complaint->own_period) };
			complaint->period = complaint->own_period = 0;
		}
	}
	vec_each(&complaints.all, complaint)
		if (complaint->worst.percent > 0)
			vec_push(weighed, complaint->worst);
	vec_sort(weighed, weighed_heaviest_first, NULL);
	vec_release(&complaints.all);
	pairmap_release(&complaints.of_module);
}

/* One unnamed frame near the root is in every stack, and costs a table of functions nothing. */
static void add_unnamed_shares(const struct health *health, struct buffer *text,
			       const struct weighed *file)
{
	const double passing = file->percent - file->own_percent;
	if (!(file->own_percent > 0)) {
		findings_add_share(health, text, file->event, passing);
		buffer_add_text(
			text, " passes through code without names, though none was sampled in it");
		return;
	}
	findings_add_share(health, text, file->event, file->own_percent);
	buffer_add_text(text, " was sampled in code without names");
	if (passing > 0) {
		buffer_add_text(text, ", and ");
		findings_add_percent(text, passing);
		buffer_add_text(text, " more passes through it");
	}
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
			findings_add_share(health, &text, file->event, file->percent);
			findings_add(health, kind, &text);
			break;
		}
		add_unnamed_shares(health, &text, file);
		buffer_printf(&text, ": %s", file->text);
		findings_add(health, kind, &text);
	}
	vec_release(&files);
}

void find_missing_names(struct health *health)
{
	find_unnamed(health, NOTE_NO_BINARY, 0);
	find_unnamed(health, NOTE_STRIPPED, STRIPPED_PERCENT_KEPT);
}
