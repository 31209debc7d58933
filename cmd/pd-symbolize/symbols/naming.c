#include "cmd/pd-symbolize/symbols/naming.h"

#include <ctype.h>
#include <setjmp.h>

#include "cmd/pd-symbolize/symbols/demanglers.h"
#include "cmd/pd-symbolize/symbols/ocaml_names.h"
#include "common/base/short_names.h"
#include "common/base/text.h"

/* The demanglers work on the stack, and back references let a short name expand without end. */
#define LONGEST_MANGLED 8192
#define LONGEST_MANGLED_D 2048
#define MOST_WORK_D ((uint64_t)16 << 20)
#define LONGEST_DEMANGLED ((size_t)256 << 10)

/* The D demangler calls this. libiberty's own would bring a second xmalloc() with it. */
void *xrealloc(void *old, size_t size)
{
	return xreallocarray(old, size, 1);
}

struct sink {
	struct buffer *text;
	jmp_buf too_long;
};

static void collect(const char *piece, size_t size, void *opaque)
{
	struct sink *sink = opaque;
	if (sink->text->size + size > LONGEST_DEMANGLED)
		longjmp(sink->too_long, 1);
	buffer_add(sink->text, piece, size);
}

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *opaque);

static bool run_demangler(demangler *demangle, const char *name, int options, struct buffer *out)
{
	struct sink sink = { .text = out };
	out->size = 0;
	if (setjmp(sink.too_long))
		return false;
	return demangle(name, options, collect, &sink) && out->size;
}

/* How far back a D name's Q at `at` refers, in base 26 with the last digit in lower case; or 0. */
static size_t d_back_reference(const char *name, size_t at)
{
	size_t distance = 0;
	const char *digit = name + at + 1;
	for (; *digit >= 'A' && *digit <= 'Z' && distance <= at; digit++)
		distance = distance * 26 + (*digit - 'A');
	distance = distance * 26 + (*digit - 'a');
	return *digit >= 'a' && *digit <= 'z' && distance <= at ? distance : 0;
}

/* The D demangler cannot be stopped, so its work is bounded beforehand. A reference to a type has
 * it read, at worst, all from there up to the reference again. One to an identifier, which starts
 * with its length, leads no further. */
static bool is_safe_to_demangle_d(const char *name, size_t size)
{
	if (size > LONGEST_MANGLED_D)
		return false;
	uint64_t work_before[LONGEST_MANGLED_D + 1] = { 0 };
	for (size_t at = 0; at < size; at++) {
		const size_t target = at - (name[at] == 'Q' ? d_back_reference(name, at) : 0);
		const uint64_t again = isdigit((unsigned char)name[target])
					       ? at - target
					       : work_before[at] - work_before[target];
		work_before[at + 1] = work_before[at] + 1 + again;
		if (work_before[at + 1] > MOST_WORK_D)
			return false;
	}
	return true;
}

static bool demangle(const char *name, bool with_parameters, struct buffer *out)
{
	if (ocaml_demangle(name, with_parameters, out))
		return true;
	if (name[0] != '_' || !name[1] || !strchr("ZRD", name[1]))
		return false;
	size_t size = strlen(name);
	if (size > LONGEST_MANGLED)
		return false;
	if (name[1] == 'D') {
		AUTO_FREE char *text =
			is_safe_to_demangle_d(name, size) ? dlang_demangle(name, DMGL_DLANG) : NULL;
		if (text)
			buffer_add_text(out, text);
		return text;
	}
	/* Legacy Rust names are valid C++ names too, so Rust goes first. */
	if (run_demangler(rust_demangle_callback, name, 0, out))
		return true;
	/* Without the last flag, every name of over 1,024 bytes is refused. */
	int options = (with_parameters ? DMGL_PARAMS : 0) | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
	return name[1] == 'Z' && run_demangler(cplus_demangle_v3_callback, name, options, out);
}

static const char *as_styled(const struct naming *naming, const char *name, struct buffer *room)
{
	if (naming->style != NAMES_SHORT)
		return name;
	short_name(room, name);
	return buffer_text(room);
}

string_id naming_show_demangled(const struct naming *naming, const char *name)
{
	AUTO_BUFFER room = { 0 };
	return dictionary_add_string(naming->dict, as_styled(naming, name, &room));
}

static string_id show(const struct naming *naming, const char *name, enum lifetime lifetime)
{
	AUTO_BUFFER text = { 0 };
	AUTO_BUFFER room = { 0 };
	if (naming->style != NAMES_MANGLED && demangle(name, naming->style == NAMES_WHOLE, &text))
		name = as_styled(naming, buffer_text(&text), &room);
	return pool_add(&naming->dict->strings, name, strlen(name), lifetime);
}

string_id naming_show(const struct naming *naming, const char *linkage_name)
{
	return show(naming, linkage_name, LASTING);
}

string_id naming_show_passing(const struct naming *naming, string_id linkage_name)
{
	return show(naming, dictionary_string(naming->dict, linkage_name), PASSING);
}
