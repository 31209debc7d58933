#include "tests/support/unit.h"

#include "common/stream/space_slots.h"

#define ADDRESSES 300

/* What is at each address; module 0 is unmapped. */
struct model {
	module_id module[ADDRESSES];
	uint64_t offset[ADDRESSES];
};

static void map_at_random(struct addrspace **space, struct model *model, uint64_t *seed)
{
	struct mapping map = { .start = draw(seed, ADDRESSES - 40), .offset = draw(seed, 1000) };
	map.end = map.start + draw(seed, 40);
	map.module = 1 + draw(seed, 1000);
	addrspace_map(space, &map);
	for (uint64_t address = map.start; address < map.end; address++) {
		model->module[address] = map.module;
		model->offset[address] = address - map.start + map.offset;
	}
}

static void check(const struct addrspace *space, const struct model *model)
{
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct mapping *map = addrspace_find(space, address);
		assert_int_equal(map ? map->module : 0, model->module[address]);
		if (map)
			assert_int_equal(address - map->start + map->offset,
					 model->offset[address]);
	}
}

TEST(new_mappings_cut_old_ones_and_spare_a_forked_space)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(addrspace) *space = addrspace_new(dict);
	struct model model = { 0 };
	uint64_t seed = 1;
	for (int round = 0; round < 40; round++) {
		AUTO(addrspace) *child = addrspace_share(space);
		struct model forked = model;
		for (int i = 0; i < round * 5; i++) {
			map_at_random(&space, &model, &seed);
			check(space, &model);
		}
		check(child, &forked);
		assert_int_equal(addrspace_version(child) == addrspace_version(space), round == 0);
	}
}

TEST(updates_rebuild_more_spaces_than_there_are_slots)
{
	enum {
		SPACES = USUAL_SPACE_SLOTS + 100
	};
	AUTO(dictionary) *dict = dictionary_new();
	AUTO_FREE struct model *models = xcalloc(SPACES, sizeof(*models));
	struct addrspace *spaces[SPACES];
	for (size_t i = 0; i < SPACES; i++)
		spaces[i] = addrspace_new(dict);
	struct sent_spaces sent = { 0 };
	struct received_spaces received = { 0 };
	uint64_t seed = 2;
	for (int step = 0; step < 10000; step++) {
		size_t which = draw(&seed, step % 2 ? SPACES : 3);
		map_at_random(&spaces[which], &models[which], &seed);
		struct space_update update = sent_spaces_update(&sent, spaces[which]);
		if (update.clear_first)
			assert_true(received_spaces_clear(&received, dict, update.slot));
		struct addrspace **copy = received_spaces_at(&received, update.slot);
		for (size_t i = 0; i < update.count; i++)
			addrspace_map(copy, &update.maps[i]);
		check(*copy, &models[which]);
	}
	sent_spaces_release(&sent);
	received_spaces_release(&received);
	for (size_t i = 0; i < SPACES; i++)
		addrspace_free(spaces[i]);
}

/* How many maps are sent for so many spaces of one map each, sampled in turn. */
static size_t maps_sent_for(size_t count, int rounds, size_t *slots)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO_FREE struct addrspace **spaces = xcalloc(count, sizeof(struct addrspace *));
	for (size_t i = 0; i < count; i++) {
		spaces[i] = addrspace_new(dict);
		addrspace_map(&spaces[i], &(struct mapping){ .start = 1, .end = 2 });
	}
	struct sent_spaces sent = { 0 };
	size_t maps = 0;
	for (size_t i = 0; i < count * rounds; i++)
		maps += sent_spaces_update(&sent, spaces[i % count]).count;
	*slots = sent.slots.count;
	sent_spaces_release(&sent);
	for (size_t i = 0; i < count; i++)
		addrspace_free(spaces[i]);
	return maps;
}

TEST(slots_grow_with_live_processes_and_not_with_past_ones)
{
	size_t slots;
	assert_in_range(maps_sent_for(1100, 100, &slots), 1100, 3 * 1100);
	assert_in_range(maps_sent_for(5000, 100, &slots), 5000, 3 * 5000);
	assert_int_equal(maps_sent_for(5000, 1, &slots), 5000);
	assert_int_equal(slots, USUAL_SPACE_SLOTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(new_mappings_cut_old_ones_and_spare_a_forked_space),
		cmocka_unit_test(updates_rebuild_more_spaces_than_there_are_slots),
		cmocka_unit_test(slots_grow_with_live_processes_and_not_with_past_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
