/* Seeded streams, with every field and with awkward names, survive both encodings. */
#include "tests/support/unit.h"

#include <inttypes.h>

#include "common/stream/held_samples.h"
#include "tests/support/streams.h"

struct maker {
	struct buffer labels;
	uint64_t seed;
	struct dictionary *dict;
	struct addrspace *spaces[3];
	frame_id frames[600];
	struct branch branches[4];
	uint64_t registers[64];
	uint8_t bytes[9000];
};

static uint64_t any(struct maker *maker, uint64_t bound)
{
	return draw(&maker->seed, bound);
}

static string_id any_name(struct maker *maker)
{
	static const char *const NAMES[] = {
		"main",		"-",	       "a;b",	  "x>y",      "operator|",
		"tab\there",	"line\nbreak", "back\\t", "\xff\xfe", "#end",
		"f(int, char)", "prog+0x10",   " ",	  "count=3",  "火\r",
	};
	return dictionary_add_string(maker->dict, NAMES[any(maker, ARRAY_SIZE(NAMES))]);
}

static string_id any_string(struct maker *maker)
{
	return any(maker, 4) ? any_name(maker) : 0;
}

static module_id any_module(struct maker *maker)
{
	/* Few enough to recur. */
	struct maker fixed = { .seed = 1000 * any(maker, 8), .dict = maker->dict };
	struct module module = { .kind = any(&fixed, MODULE_KIND_COUNT) };
	string_id *const strings[] = { &module.name, &module.path, &module.build_id, &module.anchor,
				       &module.release };
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		*strings[i] = any_string(&fixed);
	module.inode = module.base = any(&fixed, UINT64_MAX);
	module.pid = module.device_major = any(&fixed, 100);
	module.device_minor = module.inode_generation = any(&fixed, 100);
	return any(maker, 10) ? dictionary_add_module(maker->dict, &module) : 0;
}

static frame_id any_frame(struct maker *maker)
{
	struct location levels[3];
	struct frame frame = { .module = any_module(maker), .symbol.levels = levels };
	frame.flags = any(maker, 16);
	frame.offset = any(maker, 2) ? any(maker, 4) : any(maker, UINT64_MAX);
	frame.symbol.level_count = any(maker, 4);
	frame.symbol.twin = any_string(maker);
	frame.symbol.start = any(maker, 1000);
	for (uint32_t i = 0; i < frame.symbol.level_count; i++) {
		levels[i].function = any_name(maker);
		levels[i].file = any_string(maker);
		levels[i].linkage_name = any_string(maker);
		levels[i].line = any(maker, 3);
		levels[i].column = any(maker, 2);
		levels[i].discriminator = any(maker, 2);
		levels[i].declaration_line = any(maker, 2);
	}
	return dictionary_add_frame(maker->dict, &frame);
}

static void make_user_state(struct maker *maker, struct user_state *user)
{
	struct addrspace **space = &maker->spaces[any(maker, ARRAY_SIZE(maker->spaces))];
	struct mapping map = { .start = any(maker, 100), .module = any_module(maker) };
	map.end = any(maker, 100);
	map.offset = any(maker, 100);
	map.executable = any(maker, 2);
	addrspace_map(space, &map);
	*user = (struct user_state){ .space = *space, .registers = maker->registers };
	user->arch = any(maker, ARCH_COUNT);
	user->register_mask = any(maker, UINT64_MAX);
	user->stack = maker->bytes + any(maker, 100);
	user->stack_size = any(maker, 4) ? any(maker, 8192) : 0;
	user->stack_limit = any(maker, 65528);
	user->stack_in_file = !any(maker, 30);
}

static struct labels any_labels(struct maker *maker)
{
	static const char *const NAMES[] = { "a", "b=\t", "-" };
	maker->labels.size = 0;
	for (size_t i = any(maker, 4); i < ARRAY_SIZE(NAMES); i++) {
		const char *text = dictionary_string(maker->dict, any_name(maker));
		const uint64_t kind = any(maker, 3);
		labels_add(&maker->labels,
			   (struct label){ NAMES[i], kind ? "-1.5" : text, kind == 1 });
	}
	return labels_in(&maker->labels);
}

/* Passing, so that other formats take their numbers once the dictionary has forgotten. */
static string_id any_format(struct maker *maker)
{
	AUTO_FREE char *text =
		xasprintf("format\t%s\n", dictionary_string(maker->dict, any_name(maker)));
	return any(maker, 3) ? dictionary_add_passing(maker->dict, text, strlen(text)) : 0;
}

static struct sample any_sample(struct maker *maker)
{
	struct event event = { .name = any_name(maker) };
	event.branch_filter = strlen(dictionary_string(maker->dict, event.name));
	event.unit = event.name;
	struct sample sample = { .event = dictionary_add_event(maker->dict, &event) };
	sample.time = any(maker, 5) ? any(maker, UINT64_MAX) : NO_TIME;
	sample.period = any(maker, UINT64_MAX);
	sample.count = 1 + any(maker, 2);
	sample.cpu = any(maker, 3) - 1;
	sample.pid = any(maker, 3) - 1;
	sample.tid = any(maker, 3) - 1;
	sample.comm = any_string(maker);
	sample.stack = (struct stack){ .frames = maker->frames, .depth = 1 + any(maker, 5) };
	for (uint32_t i = 0; i < sample.stack.depth; i++)
		maker->frames[i] = any_frame(maker);
	sample.ip = any(maker, 5) ? maker->frames[0] : any_frame(maker);
	sample.stop = any(maker, STOP_REASON_COUNT);
	sample.stack_needed = any(maker, 3);
	sample.branches = maker->branches;
	sample.branch_count = any(maker, ARRAY_SIZE(maker->branches));
	for (struct branch *branch = maker->branches;
	     branch < maker->branches + sample.branch_count; branch++) {
		struct jump jump;
		jump.from = any_frame(maker);
		jump.to = any_frame(maker);
		jump.flags = any(maker, 16);
		jump.type = any(maker, 256);
		branch->jump = dictionary_add_jump(maker->dict, &jump);
		/* Half of them lie about the limit of the short form. */
		branch->cycles = any(maker, 2)	 ? 4093 + any(maker, 4)
				 : any(maker, 2) ? any(maker, 300)
						 : any(maker, MOST_CYCLES + 1);
	}
	sample.has = any(maker, 16) | (any(maker, 2) ? SAMPLE_HAS_DATA_PLACE : 0);
	sample.data_module = any_module(maker);
	sample.data_offset = any(maker, UINT64_MAX);
	sample.address = any(maker, UINT64_MAX);
	sample.weight = any(maker, 2);
	sample.data_source = any(maker, UINT64_MAX);
	sample.raw = maker->bytes;
	sample.raw_size = any(maker, 10);
	sample.raw_format = any_format(maker);
	sample.labels = any_labels(maker);
	make_user_state(maker, &sample.user);
	return sample;
}

/* Few frames in ever new orders, enough to make the writer forget its stacks. */
static struct sample deep_sample(struct maker *maker)
{
	struct sample sample = any_sample(maker);
	sample.has = 0;
	sample.stack.depth = ARRAY_SIZE(maker->frames);
	for (uint32_t i = 1; i < sample.stack.depth; i++)
		maker->frames[i] = dictionary_add_address(maker->dict, 0, any(maker, 9), 0);
	return sample;
}

struct recipe {
	uint64_t seed;
	size_t samples;
	struct sample (*make)(struct maker *maker);
	bool forgets_frames;
	struct buffer *listed; /* if set, gets list_format_and_place() of each sample */
};

static void list_format_and_place(const struct dictionary *dict, const struct sample *sample,
				  struct buffer *list)
{
	buffer_printf(list, "%s\n", dictionary_string(dict, sample->raw_format));
	if (sample->has & SAMPLE_HAS_DATA_PLACE)
		buffer_printf(list, "%s %" PRIu64 " %" PRIu64 "\n",
			      dictionary_module_name(dict, sample->data_module),
			      dict->modules.items[sample->data_module].inode, sample->data_offset);
}

static void make_stream(const struct recipe *recipe, bool text, struct buffer *stream)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct maker maker = { .seed = recipe->seed << 32, .dict = dict };
	for (size_t i = 0; i < ARRAY_SIZE(maker.spaces); i++)
		maker.spaces[i] = addrspace_new(dict);
	for (size_t i = 0; i < ARRAY_SIZE(maker.bytes); i++)
		maker.bytes[i] = maker.registers[i % 64] = any(&maker, UINT64_MAX);

	struct error err = { 0 };
	AUTO(memory_file) *file = memory_file_new(NULL, 0);
	AUTO(output) *output = output_open(file->path, &err);
	AUTO(writer) *out = writer_new(dict, output, text);
	for (size_t i = 0; i < recipe->samples; i++) {
		if (recipe->forgets_frames && i % 50 == 49)
			dictionary_forget(dict);
		struct sample sample = recipe->make(&maker);
		if (recipe->listed)
			list_format_and_place(dict, &sample, recipe->listed);
		assert_true(writer_put(out, &sample, &err));
	}
	dictionary_add_note(dict, NOTE_LOST, 0, 7, "were\tlost");
	dictionary_add_note(dict, NOTE_NO_BINARY, any_module(&maker), 0, "gone");
	assert_true(writer_finish(out, &err));
	memory_file_read(file, stream);
	buffer_release(&maker.labels);
	for (size_t i = 0; i < ARRAY_SIZE(maker.spaces); i++)
		addrspace_free(maker.spaces[i]);
}

/* Slots are numbered afresh on the way, so this lists the samples with their spaces spelled out. */
static void describe(const struct buffer *stream, struct buffer *text)
{
	AUTO(memory_file) *from = memory_file_new(stream->bytes, stream->size);
	AUTO(memory_file) *to = memory_file_new(NULL, 0);
	AUTO(dictionary) *dict = dictionary_new();
	struct error err = { 0 };
	AUTO(output) *output = output_open(to->path, &err);
	struct reader_options options = { .inputs = { .paths = (const char *[]){ from->path },
						      .count = 1 },
					  .stack_bytes = STACK_BYTES_READ };
	AUTO(reader) *in = reader_new(dict, &options);
	for (struct sample sample; reader_next(in, &sample, &err);) {
		AUTO(addrspace) *space = addrspace_new(dict);
		for (const struct mapping *map = &(struct mapping){ 0 };
		     sample.user.space && (map = addrspace_next(sample.user.space, map->end));)
			addrspace_map(&space, map);
		sample.user.space = space;
		AUTO(writer) *out = writer_new(dict, output, true);
		assert_true(writer_put(out, &sample, &err));
	}
	assert_string_equal(err.message, "");
	AUTO(writer) *out = writer_new(dict, output, true);
	assert_true(writer_finish(out, &err));
	memory_file_read(to, text);
}

static void assert_same(const struct buffer *a, const struct buffer *b)
{
	assert_int_equal(a->size, b->size);
	assert_true(a->bytes && b->bytes && !memcmp(a->bytes, b->bytes, a->size));
}

static void check_round_trips(const struct recipe *recipe)
{
	AUTO_BUFFER binary = { 0 }, text = { 0 }, converted = { 0 }, expected = { 0 }, got = { 0 };
	make_stream(recipe, false, &binary);
	make_stream(recipe, true, &text);
	describe(&binary, &expected);
	describe(&text, &got);
	assert_same(&got, &expected);

	const struct buffer *const sources[] = { &binary, &text };
	for (int way = 0; way < 8; way++) {
		struct error err = { 0 };
		stream_convert(sources[way & 1], way & 2,
			       way & 4 ? STACK_BYTES_FORWARD : STACK_BYTES_READ, &converted, &err);
		assert_string_equal(err.message, "");
		describe(&converted, &got);
		assert_same(&got, &expected);
	}
}

TEST(every_field_survives_every_conversion)
{
	for (uint64_t seed = 1; seed <= 8; seed++)
		check_round_trips(&(struct recipe){ seed, 300, any_sample, seed % 2, NULL });
}

/* Comparing texts would miss a field that both encodings lose. */
TEST(formats_and_data_places_come_back_from_being_held)
{
	for (int text = 0; text < 2; text++) {
		AUTO_BUFFER stream = { 0 }, expected = { 0 }, got = { 0 };
		make_stream(&(struct recipe){ 11, 200, any_sample, true, &expected }, text,
			    &stream);
		AUTO(memory_file) *file = memory_file_new(stream.bytes, stream.size);
		AUTO(dictionary) *dict = dictionary_new();
		struct reader_options options = {
			.inputs = { .paths = (const char *[]){ file->path }, .count = 1 }
		};
		AUTO(reader) *in = reader_new(dict, &options);
		struct error err = { 0 };
		struct held_samples held = { 0 };
		for (struct sample sample; reader_next(in, &sample, &err);)
			assert_true(held_samples_add(&held, &sample));
		for (struct sample sample; held_samples_take(&held, &sample);)
			list_format_and_place(dict, &sample, &got);
		buffer_release(&held.bytes);
		assert_same(&got, &expected);
	}
}

TEST(stacks_survive_being_forgotten)
{
	const struct recipe recipe = { 9, 2500, deep_sample, false, NULL };
	AUTO_BUFFER binary = { 0 }, text = { 0 }, passed_on = { 0 }, got = { 0 };
	struct error err = { 0 };
	make_stream(&recipe, false, &binary);
	make_stream(&recipe, true, &text);
	assert_true(stream_convert(&binary, false, STACK_BYTES_FORWARD, &passed_on, &err));
	assert_true(stream_convert(&passed_on, true, STACK_BYTES_READ, &got, &err));
	assert_same(&got, &text);
}

/* A stage that is not streaming never forgets its jumps, so their numbers can outgrow a word. */
TEST(more_jumps_than_the_short_form_can_number_survive)
{
	enum {
		ENDS = 1030
	};
	struct error err = { 0 };
	AUTO(memory_file) *file = memory_file_new(NULL, 0);
	AUTO(dictionary) *written = dictionary_new();
	AUTO(output) *output = output_open(file->path, &err);
	AUTO(writer) *out = writer_new(written, output, false);
	struct maker maker = { .dict = written };
	struct branch branches[ENDS];
	struct sample sample = { .count = 1, .branches = branches, .branch_count = ENDS };
	sample.event = dictionary_add_event(written, &(struct event){ .name = any_name(&maker) });
	sample.stack = (struct stack){ .frames = &sample.ip, .depth = 1 };
	for (uint32_t from = 0; from < ENDS; from++) {
		sample.ip = dictionary_add_address(written, 0, from, 0);
		for (uint32_t to = 0; to < ENDS; to++) {
			struct jump jump = { sample.ip, dictionary_add_address(written, 0, to, 0),
					     0, 0 };
			branches[to] = (struct branch){ dictionary_add_jump(written, &jump), to };
		}
		assert_true(writer_put(out, &sample, &err));
	}
	assert_true(writer_finish(out, &err));

	AUTO(dictionary) *dict = dictionary_new();
	struct reader_options options = { .inputs = { .paths = (const char *[]){ file->path },
						      .count = 1 } };
	AUTO(reader) *in = reader_new(dict, &options);
	size_t right = 0;
	for (uint32_t from = 0; reader_next(in, &sample, &err); from++)
		for (uint32_t to = 0; to < sample.branch_count; to++) {
			const struct jump *jump = &dict->jumps.items[sample.branches[to].jump];
			right += dict->frames.items[jump->from].offset == from &&
				 dict->frames.items[jump->to].offset == to &&
				 sample.branches[to].cycles == to;
		}
	assert_string_equal(err.message, "");
	assert_int_equal(right, ENDS * ENDS);
}

TEST(a_binary_stream_cut_anywhere_is_an_error)
{
	AUTO_BUFFER binary = { 0 }, converted = { 0 };
	make_stream(&(struct recipe){ 10, 3, any_sample, false, NULL }, false, &binary);
	for (size_t size = 0; size < binary.size;
	     size += size < 2000 || binary.size - size < 99 ? 1 : 37) {
		struct error err = { 0 };
		struct buffer cut = { binary.bytes, size, size };
		assert_false(stream_convert(&cut, false, size % 3, &converted, &err));
		assert_true(error_is_set(&err));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_survives_every_conversion),
		cmocka_unit_test(formats_and_data_places_come_back_from_being_held),
		cmocka_unit_test(stacks_survive_being_forgotten),
		cmocka_unit_test(more_jumps_than_the_short_form_can_number_survive),
		cmocka_unit_test(a_binary_stream_cut_anywhere_is_an_error),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
