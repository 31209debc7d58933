#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cmd/pd-symbolize/symbols/naming.h"

static void expect_shown(enum name_style style, const char *mangled, const char *expected)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct naming naming = { dict, style };
	assert_string_equal(dictionary_string(dict, naming_show(&naming, mangled)), expected);
}

static void expect(const char *mangled, const char *whole, const char *shortened)
{
	expect_shown(NAMES_WHOLE, mangled, whole);
	expect_shown(NAMES_SHORT, mangled, shortened);
	expect_shown(NAMES_MANGLED, mangled, mangled);
}

static void plain_names_stay(void **state)
{
	(void)state;
	static const char *const names[] = { "f",     "d",	"_",
					     "_Z",    "_Zone",	"_DYNAMIC",
					     "_Read", "f.cold", "JS:*<anonymous> (a.js:1)" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		expect(names[i], names[i], names[i]);
}

static void cxx(void **state)
{
	(void)state;
	expect("_Z4worki", "work(int)", "work");
	expect("_Z4workd.cold", "work(double) [clone .cold]", "work");
	expect("_Z3maxIiET_S0_S0_", "int max<int>(int, int)", "max");
	expect("_ZNKSt6vectorIiSaIiEE4sizeEv",
	       "std::vector<int, std::allocator<int> >::size() const", "std::vector::size");
	expect("_ZN12_GLOBAL__N_12FnIFiiiEEclEl",
	       "(anonymous namespace)::Fn<int (int, int)>::operator()(long)",
	       "(anonymous namespace)::Fn::operator()");
	expect("_ZltIiEbT_1A", "bool operator< <int>(int, A)", "operator<");
	expect("_ZN1AIiElsEi", "A<int>::operator<<(int)", "A::operator<<");
	expect("_ZN1AIiEptEv", "A<int>::operator->()", "A::operator->");
	expect("_ZZNK1A1fEiENKUlvE_clEv", "A::f(int) const::{lambda()#1}::operator()() const",
	       "A::f::{lambda#1}::operator()");
}

static void ocaml(void **state)
{
	(void)state;
	expect("camlStdlib__List__map_123", "Stdlib.List.map_123", "Stdlib.List.map");
	expect("camlStdlib__List.rev_map_45", "Stdlib.List.rev_map_45", "Stdlib.List.rev_map");
	expect("camlProg$run_7", "Prog.run_7", "Prog.run");
	expect("camlProg__$2b$21_81", "Prog.+!_81", "Prog.+!");
	expect("camlProg__entry", "Prog.entry", "Prog.entry");
	expect("caml_alloc__small", "caml_alloc__small", "caml_alloc__small");
	expect("camlCase", "camlCase", "camlCase");
}

static void rust(void **state)
{
	(void)state;
	expect("_ZN4prog5outer17h0123456789abcdefE", "prog::outer", "prog::outer");
	expect("_ZN4prog5outer17h0123456789abcdefE.llvm.123", "prog::outer", "prog::outer");
	expect("_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE",
	       "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop",
	       "<alloc::vec::Vec as core::ops::drop::Drop>::drop");
	expect("_RINvCs1234_4prog5innerAhj4_EB2_", "prog::inner::<[u8; 4]>", "prog::inner");
}

static void d(void **state)
{
	(void)state;
	expect("_D4prog5innerFlZv", "prog.inner(long)", "prog.inner");
	expect("_D4prog__T3maxTiZQhFiZi", "prog.max!(int).max(int)", "prog.max.max");
}

static void long_names_are_demangled(void **state)
{
	(void)state;
	AUTO_BUFFER mangled = { 0 };
	buffer_add_text(&mangled, "_Z1f");
	for (int i = 0; i < 200; i++)
		buffer_printf(&mangled, "11argument%03d", i);
	expect_shown(NAMES_SHORT, buffer_text(&mangled), "f");
	AUTO(dictionary) *dict = dictionary_new();
	struct naming naming = { dict, NAMES_WHOLE };
	assert_memory_equal(dictionary_string(dict, naming_show(&naming, mangled.bytes)),
			    "f(argument000, ", 15);
}

/* Each type holds the one before it twice, so the last would take gigabytes. */
static void a_name_that_explodes_stays_mangled(void **state)
{
	(void)state;
	AUTO_BUFFER mangled = { 0 };
	buffer_add_text(&mangled, "_Z1f1AIiiE");
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUV"; *digit; digit++)
		buffer_printf(&mangled, "S_IS%c_S%c_E", *digit, *digit);
	expect_shown(NAMES_WHOLE, buffer_text(&mangled), buffer_text(&mangled));
}

static void a_d_name_that_explodes_stays_mangled(void **state)
{
	(void)state;
	AUTO_BUFFER mangled = { 0 };
	buffer_add_text(&mangled, "_D3app4growFHiiHQeQg");
	for (int i = 0; i < 3; i++)
		buffer_add_text(&mangled, "HQgQi");
	AUTO_FREE char *modest = xasprintf("%sZv", buffer_text(&mangled));
	expect_shown(NAMES_SHORT, modest, "app.grow");
	for (int i = 0; i < 40; i++)
		buffer_add_text(&mangled, "HQgQi");
	buffer_add_text(&mangled, "Zv");
	expect_shown(NAMES_WHOLE, buffer_text(&mangled), buffer_text(&mangled));
}

static void a_go_receiver_is_no_argument_list(void **state)
{
	(void)state;
	AUTO(dictionary) *dict = dictionary_new();
	const string_id shown =
		naming_show_demangled(&(struct naming){ dict, NAMES_SHORT }, "main.(*T).f");
	assert_string_equal(dictionary_string(dict, shown), "main.(*T).f");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_names_stay),
		cmocka_unit_test(cxx),
		cmocka_unit_test(ocaml),
		cmocka_unit_test(rust),
		cmocka_unit_test(d),
		cmocka_unit_test(long_names_are_demangled),
		cmocka_unit_test(a_name_that_explodes_stays_mangled),
		cmocka_unit_test(a_d_name_that_explodes_stays_mangled),
		cmocka_unit_test(a_go_receiver_is_no_argument_list),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
