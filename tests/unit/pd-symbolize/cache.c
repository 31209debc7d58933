/* The cache between runs. Each test works in a new folder, which is also the cache. */
#include "common/binaries/cache.h"

#include <glob.h>
#include <sys/resource.h>

#include "tests/support/scratch.h"

#define KIND "test-1"
#define SMALL 100
#define THIRD_OF_LIMIT 340000

static int enter_folder(void **state)
{
	return scratch_enter(state) || setenv("PD_CACHE_DIR", ".", 1) ||
	       setenv("PD_CACHE_SIZE", "1", 1);
}

/* The name of the one entry, or NULL if there is none. */
static char *only_entry(void)
{
	glob_t files = { 0 };
	glob(KIND "*", 0, NULL, &files);
	assert_true(files.gl_pathc <= 1);
	char *name = files.gl_pathc ? xstrdup(files.gl_pathv[0]) : NULL;
	globfree(&files);
	return name;
}

/* The contents repeat the key's first letter. */
static void put(const struct cache *cache, const char *key, size_t size)
{
	AUTO(cache_entry) *draft = cache_draft(cache, KIND, key, size);
	assert_non_null(draft);
	memset(cache_entry_bytes(draft), *key, size);
	cache_publish(cache, draft);
}

static bool has(const struct cache *cache, const char *key)
{
	AUTO(cache_entry) *entry = cache_find(cache, KIND, key);
	for (size_t i = 0; entry && i < cache_entry_size(entry); i++)
		assert_int_equal(((const char *)cache_entry_bytes(entry))[i], *key);
	return entry;
}

TEST(is_off_unless_a_private_folder_is_named)
{
	chmod(".", 0770);
	assert_null(cache_open());
	chmod(".", 0700);
	setenv("PD_CACHE_SIZE", "1G", 1);
	assert_null(cache_open());
	unsetenv("PD_CACHE_SIZE");
	setenv("PD_CACHE_DIR", "", 1);
	assert_null(cache_open());
	assert_null(cache_find(NULL, KIND, "a"));
	assert_null(cache_draft(NULL, KIND, "a", 1));
	cache_publish(NULL, NULL);
}

TEST(a_draft_is_unseen_until_it_is_published)
{
	AUTO(cache) *cache = cache_open();
	AUTO(cache_entry) *draft = cache_draft(cache, KIND, "a", SMALL);
	assert_int_equal((uintptr_t)cache_entry_bytes(draft) % getpagesize(), 0);
	assert_memory_equal(cache_entry_bytes(draft), (char[SMALL]){ 0 }, SMALL);
	memset(cache_entry_bytes(draft), 'a', SMALL);
	assert_null(only_entry());
	cache_publish(cache, draft);
	assert_true(has(cache, "a"));
	assert_false(has(cache, "ab"));
	assert_null(cache_find(cache, "test-2", "a"));
	put(cache, "empty", 0);
	assert_true(has(cache, "empty"));
}

TEST(a_found_entry_is_a_private_copy)
{
	AUTO(cache) *cache = cache_open();
	put(cache, "a", SMALL);
	AUTO(cache_entry) *entry = cache_find(cache, KIND, "a");
	assert_int_equal(cache_entry_size(entry), SMALL);
	*(char *)cache_entry_bytes(entry) = 'x';
	assert_true(has(cache, "a"));
	put(cache, "a", 1);
	assert_int_equal(((char *)cache_entry_bytes(entry))[SMALL - 1], 'a');
}

TEST(every_cut_and_every_flipped_byte_is_noticed)
{
	AUTO(cache) *cache = cache_open();
	put(cache, "a", SMALL);
	AUTO_FREE char *name = only_entry();
	AUTO_BUFFER file = { 0 };
	assert_true(read_regular_file(name, &file));
	for (size_t i = 0; i < file.size; i++) {
		write_file(name, file.bytes, i);
		assert_false(has(cache, "a"));
		file.bytes[i] ^= 1;
		write_file(name, file.bytes, file.size);
		assert_false(has(cache, "a"));
		file.bytes[i] ^= 1;
	}
	put(cache, "a", SMALL);
	assert_true(has(cache, "a"));
}

static void assert_rebuilt(const struct cache *cache, const char *key)
{
	assert_false(has(cache, key));
	put(cache, key, SMALL);
	assert_true(has(cache, key));
}

TEST(whatever_else_has_the_name_is_replaced)
{
	AUTO(cache) *cache = cache_open();
	put(cache, "b", SMALL);
	AUTO_FREE char *other = only_entry();
	assert_int_equal(rename(other, "other"), 0);
	put(cache, "a", SMALL);
	AUTO_FREE char *name = only_entry();

	assert_int_equal(rename("other", name), 0);
	assert_rebuilt(cache, "a");
	assert_int_equal(rename(name, "target") || symlink("target", name), 0);
	assert_rebuilt(cache, "a");
	assert_true(is_regular_file("target"));
	assert_int_equal(unlink(name) || mkfifo(name, 0600), 0);
	assert_rebuilt(cache, "a");
	assert_int_equal(chmod(name, 0620), 0);
	assert_rebuilt(cache, "a");
}

TEST(what_another_user_owns_is_not_used)
{
	AUTO(cache) *cache = cache_open();
	put(cache, "a", SMALL);
	AUTO_FREE char *name = only_entry();
	if (chown(name, geteuid() + 1, -1)) {
		print_message("only root can give a file away\n");
		cache_free(TAKE(cache));
		free(TAKE(name));
		skip();
	}
	assert_rebuilt(cache, "a");
	assert_int_equal(chown(".", geteuid() + 1, -1), 0);
	assert_null(cache_open());
}

TEST(the_least_recently_used_go_first_and_other_files_stay)
{
	static const char *const others[] = { "notes", "a.pdcache", "a-0123456789abcdef.pdcache~" };
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		write_file(others[i], "x", 1);
	AUTO(cache) *cache = cache_open();
	put(cache, "a", THIRD_OF_LIMIT);
	put(cache, "b", THIRD_OF_LIMIT);
	put(cache, "c", THIRD_OF_LIMIT);
	assert_true(has(cache, "a"));
	put(cache, "d", THIRD_OF_LIMIT);
	assert_false(has(cache, "b"));
	assert_true(has(cache, "a") && has(cache, "c") && has(cache, "d"));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_true(is_regular_file(others[i]));
}

TEST(there_is_no_draft_beyond_a_limit)
{
	AUTO(cache) *cache = cache_open();
	assert_null(cache_draft(cache, KIND, "a", 1 << 20));
	assert_null(cache_draft(cache, KIND, "a", SIZE_MAX));
	struct rlimit before;
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ SMALL, before.rlim_max });
	const struct cache_entry *draft = cache_draft(cache, KIND, "a", SMALL);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_null(draft);
}

#define IN_FOLDER(test) IN_SCRATCH(test, enter_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_FOLDER(is_off_unless_a_private_folder_is_named),
		IN_FOLDER(a_draft_is_unseen_until_it_is_published),
		IN_FOLDER(a_found_entry_is_a_private_copy),
		IN_FOLDER(every_cut_and_every_flipped_byte_is_noticed),
		IN_FOLDER(whatever_else_has_the_name_is_replaced),
		IN_FOLDER(what_another_user_owns_is_not_used),
		IN_FOLDER(the_least_recently_used_go_first_and_other_files_stay),
		IN_FOLDER(there_is_no_draft_beyond_a_limit),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
