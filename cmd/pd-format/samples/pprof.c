/* --pprof: profile.proto, as github.com/google/pprof defines it. Each event has two sample types,
 * and after those comes the one that go build -pgo looks for, "samples". */
#include <libdeflate.h>

#include "cmd/pd-format/samples/pprof_code.h"
#include "cmd/pd-format/shared/export.h"
#include "common/base/event_name.h"
#include "common/profile/stacks.h"

enum {
	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT
};
enum {
	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_STR,
	LABEL_NUM,
	LABEL_NUM_UNIT
};
/* What tells samples of one stack apart. */
struct group {
	uint32_t event, comm, pid, tid, labels;
};

struct pprof {
	struct export *export;
	struct stacks stacks;
	struct stack_sums sums;
	struct interner groups, labels;
	VEC(event_id) events; /* those with samples; each has two values */
	event_id counted_event; /* by the type "samples" */
	uint64_t first_time, last_time;
	struct pprof_code code;
	struct pprof_encoder out;
};

static void pprof_release(struct pprof *p)
{
	stacks_release(&p->stacks);
	stack_sums_release(&p->sums);
	interner_release(&p->groups);
	interner_release(&p->labels);
	vec_release(&p->events);
	pprof_code_release(&p->code);
	pprof_encoder_release(&p->out);
}

static void use_frame(void *code, frame_id frame, item_list *items)
{
	pprof_code_use_frame(code, frame);
	vec_push(items, frame);
}

static void add_sample(struct pprof *p, const struct sample *sample)
{
	const uint32_t labels =
		sample->labels.size
			? 1 + interner_add(&p->labels, sample->labels.bytes, sample->labels.size)
			: 0;
	const struct group group = { sample->event, sample->comm, sample->pid, sample->tid,
				     labels };
	stack_sums_add(&p->sums, stacks_add(&p->stacks, &sample->stack),
		       interner_add(&p->groups, &group, sizeof(group)), sample);
	pprof_code_count_sample(&p->code, sample);
	if (sample->time != NO_TIME) {
		p->first_time = sample->time < p->first_time ? sample->time : p->first_time;
		p->last_time = sample->time > p->last_time ? sample->time : p->last_time;
	}
}

static void add_value_type(struct pprof *p, unsigned field, const char *type, const char *unit)
{
	proto_add_number(&p->out.message, VALUE_TYPE_TYPE, pprof_string(&p->out, type));
	proto_add_number(&p->out.message, VALUE_TYPE_UNIT,
			 pprof_string(&p->out, unit ? unit + (*unit == '@') : "count"));
	proto_move_part(&p->out.profile, field, &p->out.message);
}

/* A compiler wants to know where the processor's time went, even if another event is busier. */
static event_id choose_counted_event(const struct pprof *p)
{
	event_id best = export_main_event(p->export);
	uint64_t most = 0;
	vec_each(&p->events, event) {
		const char *name = dictionary_event_name(p->export->dict, *event);
		const uint64_t samples = profile_total(p->export->profile, *event).samples;
		if (samples > most && (event_is_clock(name) || event_name_is(name, "cycles") ||
				       event_name_is(name, "cpu-cycles"))) {
			best = *event;
			most = samples;
		}
	}
	return best;
}

static bool add_sample_types(struct pprof *p, struct error *err)
{
	const struct export *export = p->export;
	const event_id main_event = export_main_event(export);
	for (event_id event = 0; event < export->dict->events.count; event++) {
		const struct total total = profile_total(export->profile, event);
		if (total.period > INT64_MAX || total.samples > INT64_MAX)
			return fail(err,
				    "the weight of %s is too large for pprof, which counts in "
				    "63 bits",
				    dictionary_event_name(export->dict, event));
		if (total.samples || event == main_event)
			vec_push(&p->events, event);
	}
	/* pprof compares and merges only profiles whose types are in the same order. */
	vec_sort(&p->events, compare_events_by_name, p->export->dict);
	vec_each(&p->events, event) {
		const char *name = dictionary_event_name(export->dict, *event);
		AUTO_FREE char *count_name = xasprintf("%s_samples", name);
		add_value_type(p, PROFILE_SAMPLE_TYPE, count_name, NULL);
		add_value_type(p, PROFILE_SAMPLE_TYPE, name, profile_unit(export->profile, *event));
	}
	add_value_type(p, PROFILE_SAMPLE_TYPE, "samples", NULL);
	p->counted_event = choose_counted_event(p);

	const char *name = dictionary_event_name(export->dict, main_event);
	const struct total total = profile_total(export->profile, main_event);
	proto_add_number(&p->out.profile, PROFILE_DEFAULT_SAMPLE_TYPE, pprof_string(&p->out, name));
	add_value_type(p, PROFILE_PERIOD_TYPE, name, profile_unit(export->profile, main_event));
	proto_add_number(&p->out.profile, PROFILE_PERIOD,
			 total.samples ? total.period / total.samples : 0);
	return true;
}

static void add_label(struct pprof *p, const char *key, unsigned field, uint64_t value)
{
	proto_add_number(&p->out.part, LABEL_KEY, pprof_string(&p->out, key));
	proto_add_number(&p->out.part, field, value);
	proto_move_part(&p->out.message, SAMPLE_LABEL, &p->out.part);
}

/* pprof's numbers are whole, and it drops a 0 that has no unit. It takes a name for its unit
 * anyway. */
static void add_own_label(struct pprof *p, struct label label)
{
	const bool is_taken = !strcmp(label.name, "comm") || !strcmp(label.name, "pid") ||
			      !strcmp(label.name, "tid");
	AUTO_FREE char *renamed = is_taken ? xasprintf("@%s", label.name) : NULL;
	const char *name = renamed ?: label.name;
	const long double number =
		label.is_number && is_plain_number(label.value) ? label_number(label.value) : 0.5;
	if (number < -0x1p63L || number >= 0x1p63L || number != (int64_t)number) {
		add_label(p, name, LABEL_STR, pprof_string(&p->out, label.value));
		return;
	}
	proto_add_number(&p->out.part, LABEL_NUM_UNIT, pprof_string(&p->out, name));
	add_label(p, name, LABEL_NUM, (int64_t)number);
}

static void encode_sample(struct pprof *p, const struct group *group, struct stack_items frames,
			  struct total total, uint64_t counted)
{
	for (size_t i = 0; i < frames.count; i++)
		proto_add_varint(&p->out.part, pprof_location_id(frames.items[i]));
	proto_move_part(&p->out.message, SAMPLE_LOCATION_ID, &p->out.part);

	vec_each(&p->events, event) {
		proto_add_varint(&p->out.part, *event == group->event ? total.samples : 0);
		proto_add_varint(&p->out.part, *event == group->event ? total.period : 0);
	}
	proto_add_varint(&p->out.part, counted);
	proto_move_part(&p->out.message, SAMPLE_VALUE, &p->out.part);

	add_label(p, "comm", LABEL_STR,
		  pprof_string(&p->out, comm_name(p->export->dict, group->comm)));
	if (group->pid != NO_ID)
		add_label(p, "pid", LABEL_NUM, group->pid);
	if (group->tid != NO_ID)
		add_label(p, "tid", LABEL_NUM, group->tid);
	const struct interned packed =
		group->labels ? p->labels.keys.items[group->labels - 1] : (struct interned){ 0 };
	struct labels labels = { packed.bytes, packed.size };
	for (struct label label; labels_next(&labels, &label);)
		add_own_label(p, label);
	proto_move_part(&p->out.profile, PROFILE_SAMPLE, &p->out.message);
}

/* How many of the innermost frames are the kernel's, working for a Go program. */
static uint32_t kernel_frames_over_go(const struct pprof *p, struct stack_items frames)
{
	uint32_t count = 0;
	while (count < frames.count &&
	       p->export->dict->frames.items[frames.items[count]].flags & FRAME_KERNEL)
		count++;
	return count < frames.count && pprof_code_is_go(&p->code, frames.items[count]) ? count : 0;
}

/* Go's compiler reads only a sample's two innermost frames. So in "samples", as in Go's own
 * profiles, the kernel's time counts where the program entered it. The other types keep all. */
static void encode_sum(struct pprof *p, const struct stack_sum *sum)
{
	const struct group *group = p->groups.keys.items[sum->group].bytes;
	const struct stack_items frames = stacks_get(&p->stacks, sum->stack);
	const uint64_t counted = group->event == p->counted_event ? sum->total.samples : 0;
	const uint32_t skipped = counted ? kernel_frames_over_go(p, frames) : 0;
	encode_sample(p, group, frames, sum->total, skipped ? 0 : counted);
	if (skipped)
		encode_sample(
			p, group,
			(struct stack_items){ frames.items + skipped, frames.count - skipped },
			(struct total){ 0 }, counted);
}

static void encode_tables(struct pprof *p)
{
	pprof_code_encode(&p->code, &p->out);
	vec_each(&p->export->profile->findings, finding)
		proto_add_number(&p->out.profile, PROFILE_COMMENT,
				 pprof_string(&p->out, finding->text));
	if (p->first_time < p->last_time && p->last_time - p->first_time <= INT64_MAX)
		proto_add_number(&p->out.profile, PROFILE_DURATION_NANOS,
				 p->last_time - p->first_time);
	vec_each(&p->out.strings.keys, string) {
		buffer_add(&p->out.message, string->bytes, string->size);
		proto_move_part(&p->out.profile, PROFILE_STRING_TABLE, &p->out.message);
	}
}

static void add_gzipped(struct buffer *out, const struct buffer *plain)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
	if (!compressor)
		out_of_memory();
	const size_t most = libdeflate_gzip_compress_bound(compressor, plain->size);
	char *room = buffer_room(out, most);
	out->size += libdeflate_gzip_compress(compressor, plain->bytes, plain->size, room, most);
	libdeflate_free_compressor(compressor);
}

static bool write_samples(struct export *export, struct error *err)
{
	__attribute__((cleanup(pprof_release))) struct pprof p = {
		.export = export,
		.stacks = { .expand = use_frame, .context = &p.code },
		.code = { .dict = export->dict },
		.first_time = NO_TIME,
	};
	struct sample sample;
	while (export_next(export, &sample, err))
		add_sample(&p, &sample);
	pprof_string(&p.out, ""); /* the format wants this first */
	if (error_is_set(err) || !add_sample_types(&p, err))
		return false;

	vec_each(&p.sums.all, sum)
		encode_sum(&p, sum);
	encode_tables(&p);
	output_expect_gzip(export->out);
	add_gzipped(output_buffer(export->out), &p.out.profile);
	return true;
}

const struct format format_pprof = { "pprof", "a gzipped profile.proto, for pprof",
				     .binary_file = "profile.pb.gz", .needs = NEEDS_STACKS,
				     .write_samples = write_samples };
