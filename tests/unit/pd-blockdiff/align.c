#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cmd/pd-blockdiff/align.h"
#include "common/base/buffer.h"

/* Sites are written as a letter for the signature, a line, @ and an offset: "a3@16 b4@20".
 * A letter's two cases share the loose signature. */
static struct site_list parse_sites(const char *text)
{
	VEC(struct branch_site) sites = { 0 };
	for (char *end; *text; text = end + (*end == ' ')) {
		struct branch_site site = { .signature = *text, .loose_signature = *text | 0x20 };
		site.lines[0] = strtoul(text + 1, &end, 10);
		site.offset = strtoul(end + 1, &end, 10);
		vec_push(&sites, site);
	}
	return (struct site_list){ sites.items, sites.count };
}

/* `expected` has each old site's partner: its number, with ? if in doubt, or - for none. */
static void check(const char *old_text, const char *new_text, const char *expected)
{
	const struct site_list old = parse_sites(old_text), new = parse_sites(new_text);
	align_sites(old, new);
	AUTO_BUFFER actual = { 0 };
	for (const struct branch_site *site = old.sites; site < old.sites + old.count; site++) {
		if (site->partner)
			buffer_printf(&actual, " %td%s", site->partner - new.sites,
				      site->doubtful ? "?" : "");
		else
			buffer_add_text(&actual, " -");
	}
	free(old.sites);
	free(new.sites);
	assert_string_equal(buffer_text(&actual) + 1, expected);
}

static void an_inserted_line_shifts_look_alikes_without_confusing_them(void **state)
{
	(void)state;
	check("a1@10 a2@20 a3@30 a4@40", "a2@17 a3@27 a4@37 a5@47", "0 1 2 3");
	check("a1@10 a2@20 a3@30 a4@40", "a1@10 a2@20 a4@37 a5@47", "0 1 2 3");
	check("a1@10 a2@20 a3@30 a4@40", "a2@10 a3@20 a4@30 a5@40", "0 1 2 3");
}

static void sites_that_one_side_missed_do_not_pull_the_rest_out_of_step(void **state)
{
	(void)state;
	check("a1@10 a2@20 a3@30 a4@40", "a2@20 a3@30 a4@40 a5@50", "- 0 1 2");
}

static void an_inserted_branch_stays_alone(void **state)
{
	(void)state;
	check("a1@10 b2@20 a3@30", "a1@10 c2@15 b3@28 a4@38", "0 2 3");
}

static void code_that_the_compiler_moved_is_found_by_its_lines(void **state)
{
	(void)state;
	check("a1@10 b2@20 c3@30 d4@40", "a2@10 c4@20 d5@30 b3@40", "0 3 1 2");
}

static void a_site_whose_column_changed_pairs_by_its_line(void **state)
{
	(void)state;
	check("a1@10 b2@20 c3@30", "a1@10 B2@20 c3@30", "0 1 2");
	check("a1@10 b2@20 c3@30", "a1@10 B7@20 c3@30", "0 1? 2");
}

static void two_equally_good_partners_leave_a_doubt(void **state)
{
	(void)state;
	check("x1@4 a2@10 y3@30", "x1@4 a2@12 a2@24 y3@50", "0 1? 3");
}

static void a_huge_function_aligns_whole(void **state)
{
	(void)state;
	enum {
		COUNT = 3000
	};
	AUTO_FREE struct branch_site *old = xcalloc(COUNT, sizeof(*old));
	AUTO_FREE struct branch_site *new = xcalloc(COUNT, sizeof(*new));
	for (uint32_t i = 0; i < COUNT; i++) {
		const uint32_t edits = i / 500;
		old[i] = (struct branch_site){ .signature = i % 3,
					       .offset = 10 * i,
					       .lines = { i } };
		new[i] = (struct branch_site){ .signature = i % 3,
					       .offset = 10 * i + 7 * edits,
					       .lines = { i + edits } };
	}
	align_sites((struct site_list){ old, COUNT }, (struct site_list){ new, COUNT });
	for (size_t i = 0; i < COUNT; i++)
		assert_true(old[i].partner == &new[i] && !old[i].doubtful);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_inserted_line_shifts_look_alikes_without_confusing_them),
		cmocka_unit_test(sites_that_one_side_missed_do_not_pull_the_rest_out_of_step),
		cmocka_unit_test(an_inserted_branch_stays_alone),
		cmocka_unit_test(code_that_the_compiler_moved_is_found_by_its_lines),
		cmocka_unit_test(a_site_whose_column_changed_pairs_by_its_line),
		cmocka_unit_test(two_equally_good_partners_leave_a_doubt),
		cmocka_unit_test(a_huge_function_aligns_whole),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
