#include "cmd/pd-unwind/cures.h"

#include "cmd/pd-unwind/runtimes/go_frames.h"

void cures_see(struct cures *cures, const struct dictionary *dict, const struct sample *sample)
{
	const frame_id *at = sample->stack.frames, *root = at + sample->stack.depth - 1;
	if (sample->stop != STOP_HIDDEN_CALLER)
		at = root;
	while (at < root && dict->frames.items[*at].flags & FRAME_KERNEL)
		at++;
	*vec_at(&cures->stops, dict->frames.items[*at].module) |= 1 << sample->stop;
}

/* The caller frees the result. NULL if the usual advice is right. */
static char *cure_for(const struct dictionary *dict, struct images *images, module_id module,
		      enum stop_reason stop)
{
	const struct jit_process *process = images_jit(images, module);
	const struct runtime *runtime =
		process ? process->runtime : runtime_of_file(dictionary_module_name(dict, module));
	const struct image *image = images_find_any(images, module);
	if (stop == STOP_NO_FRAME_POINTER && image && image->go)
		return xstrdup(GO_CHAIN_CURE);
	if (stop == STOP_HIDDEN_CALLER && process)
		return xasprintf(
			"only their instructions can tell: %s, and record with `-k mono --call-graph dwarf`",
			runtime->for_times);
	if (stop == STOP_NO_FRAME_POINTER && process)
		return xasprintf(
			"that code keeps no frame pointer, which `perf record -g` needs: %s",
			runtime->for_chains ?: "record with `--call-graph dwarf`");
	if (stop == STOP_NO_UNWIND_INFO && runtime)
		return xasprintf("nothing describes the frames of that generated code: %s",
				 runtime->for_stacks);
	return NULL;
}

void cures_write_notes(const struct cures *cures, struct dictionary *dict, struct images *images)
{
	static const enum stop_reason STOPS[] = { STOP_NO_UNWIND_INFO, STOP_NO_FRAME_POINTER,
						  STOP_HIDDEN_CALLER };
	for (module_id module = 0; module < cures->stops.count; module++)
		for (size_t i = 0; i < ARRAY_SIZE(STOPS); i++) {
			AUTO_FREE char *cure = cures->stops.items[module] >> STOPS[i] & 1
						       ? cure_for(dict, images, module, STOPS[i])
						       : NULL;
			AUTO_FREE char *kind =
				cure ? xasprintf(NOTE_CURE "%s", stop_reason_name(STOPS[i])) : NULL;
			if (cure)
				dictionary_add_note(dict, kind, module, 0, "%s", cure);
		}
}

void cures_release(struct cures *cures)
{
	vec_release(&cures->stops);
}
