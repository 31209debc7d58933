#include "cmd/pd-format/compilers/choose_binary.h"

#define MOST_LISTED 5

/* One build. Recordings may know it by several modules. */
struct candidate {
	const char *name, *path, *build_id;
	uint64_t samples;
};

struct candidates {
	VEC(struct candidate) list;
	struct interner index;
};

static void candidates_release(struct candidates *candidates)
{
	vec_release(&candidates->list);
	interner_release(&candidates->index);
}

#define AUTO_CANDIDATES __attribute__((cleanup(candidates_release))) struct candidates

static bool can_be_rebuilt(const struct module *module)
{
	return module->kind == MODULE_FILE || module->kind == MODULE_KERNEL ||
	       module->kind == MODULE_KERNEL_MODULE;
}

static void add_candidate(struct candidates *candidates, struct dictionary *dict,
			  const struct code_function *function)
{
	const struct frame *frame = &dict->frames.items[function->frame];
	const struct code_key code = code_key_of(dict, frame);
	const uint32_t key[] = { code.dso, code.build, code.module };
	struct candidate *candidate =
		vec_at(&candidates->list, interner_add(&candidates->index, key, sizeof(key)));
	const char *path = dictionary_string(dict, dict->modules.items[frame->module].path);
	candidate->name = dictionary_module_name(dict, frame->module);
	candidate->path = candidate->path ?: path;
	candidate->build_id = dictionary_string(dict, code.build);
	candidate->samples += function->self.samples;
}

static int hottest_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct candidate *a = left, *b = right;
	return COMPARE(b->samples, a->samples)
		       ?: strcmp(a->name, b->name) ?: strcmp(a->build_id, b->build_id);
}

static const char *list_candidates(struct candidates *candidates, bool as_builds, uint64_t samples,
				   struct buffer *text)
{
	vec_sort(&candidates->list, hottest_first, NULL);
	for (size_t i = 0; i < candidates->list.count && i < MOST_LISTED; i++) {
		const struct candidate *each = &candidates->list.items[i];
		buffer_printf(text, "%s%.100s (", i ? ", " : "",
			      as_builds ? each->path : each->name);
		if (as_builds)
			buffer_printf(text, "%s%.12s, ",
				      *each->build_id ? "build-id " : "no build-id",
				      each->build_id);
		buffer_printf(text, "%.1f%%)", samples ? 100.0 * each->samples / samples : 0);
	}
	if (candidates->list.count > MOST_LISTED)
		buffer_printf(text, " and %zu more", candidates->list.count - MOST_LISTED);
	return buffer_text(text);
}

static bool refuse_several(const char *format, struct candidates *shown, uint64_t samples,
			   struct error *err)
{
	const char *name = shown->list.items[0].name;
	bool one_name = true, all_have_ids = true;
	vec_each(&shown->list, each) {
		one_name &= !strcmp(each->name, name);
		all_have_ids &= *each->build_id != '\0';
	}
	AUTO_BUFFER text = { 0 };
	const char *list = list_candidates(shown, one_name, samples, &text);
	if (!one_name)
		return fail_misuse(err, "--%s is for one binary; choose with --dsos among %s",
				   format, list);
	return fail(
		err,
		"--%s is for one build, but the samples are of %zu files called %.100s: %s; give only the recordings of one, or its path to --dsos%s",
		format, shown->list.count, name, list,
		all_have_ids
			? ""
			: "; to have copies count as one, link with -Wl,--build-id and record with --buildid-mmap");
}

bool choose_binary(const struct export *export, const struct code_profile *code, event_id event,
		   function_list *functions, struct error *err)
{
	struct dictionary *dict = export->dict;
	AUTO_CANDIDATES all = { 0 };
	AUTO_CANDIDATES shown = { 0 };
	vec_each(&code->functions, function) {
		const module_id module = dict->frames.items[function->frame].module;
		if (function->event != event || !can_be_rebuilt(&dict->modules.items[module]))
			continue;
		add_candidate(&all, dict, function);
		if (profile_shows(export->profile, function->frame)) {
			add_candidate(&shown, dict, function);
			vec_push(functions, function);
		}
	}

	const char *format = export->plan->format_name;
	const uint64_t samples = profile_total(export->profile, event).samples;
	if (shown.list.count)
		return shown.list.count == 1 || refuse_several(format, &shown, samples, err);
	if (!all.list.count)
		return fail(
			err,
			"--%s needs samples in a program or library, and there are none; record for longer, or select more of the samples",
			format);
	AUTO_BUFFER text = { 0 };
	return fail(err,
		    "--%s: no sample is in the code that was chosen; choose with --dsos among %s",
		    format, list_candidates(&all, false, samples, &text));
}
