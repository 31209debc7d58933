#include "common/profile/weight.h"

#include "common/base/text.h"

bool weight_parse(struct weight *weight, const char *text, struct error *err)
{
	weight->kind = *text == '@'		 ? WEIGHT_LABEL
		       : strcmp(text, "samples") ? WEIGHT_PERIOD
						 : WEIGHT_SAMPLES;
	if (weight->kind == WEIGHT_LABEL)
		return key_parse(&weight->label, text, err) &&
		       (!weight->label.log2 ||
			fail(err, "a weight is not grouped, so leave out :log2"));
	return weight->kind == WEIGHT_SAMPLES || !strcmp(text, "period") ||
	       fail(err, "'%s' is neither a label, as @NAME, nor one of period, samples", text);
}

const char *weight_unit(const struct weight *weight)
{
	return weight->kind == WEIGHT_LABEL ? weight->label.name : weight->kind ? "samples" : NULL;
}

void weight_apply(const struct weight *weight, struct sample *sample, struct weight_faults *faults)
{
	if (weight->kind == WEIGHT_SAMPLES)
		sample->period = sample->count;
	if (weight->kind != WEIGHT_LABEL)
		return;
	struct label label;
	sample->period = 0;
	if (!sample_find_label(sample, weight->label.label, &label, &faults->room)) {
		faults->missing += sample->count;
		return;
	}
	/* Samples that were combined all had this value. */
	uint64_t whole;
	if (likely(label.is_number && sample->count == 1 && parse_u64(label.value, &whole))) {
		sample->period = whole;
		return;
	}
	const long double period = label.is_number ? label_number(label.value) * sample->count : -1;
	if (period < 0 || period >= 0x1p64L) {
		faults->unusable += sample->count;
		return;
	}
	whole = period;
	sample->period = whole + (period - whole >= 0.5);
	faults->rounded += period != whole ? sample->count : 0;
}

void weight_add_notes(const struct weight *weight, const struct weight_faults *faults,
		      struct remarks *remarks, struct dictionary *dict)
{
	const char *name = weight->label.name;
	if (faults->missing)
		remarks_say(
			remarks, dict, "weight", faults->missing,
			"samples lack the label %s, so they weigh nothing; --where '%s != -' leaves them out",
			name, name);
	if (faults->unusable)
		remarks_say(remarks, dict, "weight", faults->unusable,
			    "samples weigh nothing, since their %s is text, negative or too large",
			    name);
	if (faults->rounded)
		remarks_say(
			remarks, dict, "weight", faults->rounded,
			"samples had their %s rounded, since periods are whole numbers; give it in a smaller unit",
			name);
}
