#include "cmd/pd-unwind/passes.h"

#include <errno.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/io/files.h"

static void apply(void *unwinder, struct sample *sample)
{
	unwinder_apply(unwinder, sample);
}

static bool finish(void *unwinder, struct error *err)
{
	(void)err;
	unwinder_finish(unwinder);
	return true;
}

bool run_one_pass(struct unwinder *unwinder, const struct filter_files *files,
		  struct dictionary *dict, struct error *err)
{
	const struct filter filter = {
		.state = unwinder,
		.stack_bytes = STACK_BYTES_READ,
		.apply = apply,
		.finish = finish,
		.guard = unwinder_guard(unwinder),
	};
	return filter_run(&filter, files, dict, err);
}

static void stitch(void *unwinder, struct sample *sample)
{
	unwinder_stitch(unwinder, sample);
}

static bool no_room(struct error *err, const char *cause)
{
	return fail(
		err,
		"--stitch cannot keep its temporary file in %s: %s; set TMPDIR to a folder with room",
		temporary_folder(), cause);
}

/* A failure to write the spool is worded as any output's is, and would name only a descriptor. */
static bool fill_spool(const char *spool, struct unwinder *unwinder,
		       const struct filter_files *files, struct dictionary *dict, struct error *err)
{
	struct filter_files first = *files;
	first.output = spool;
	first.text = false;
	first.inputs.conditions = NULL; /* they are about the stitched stacks */
	struct error fault = { 0 };
	if (run_one_pass(unwinder, &first, dict, &fault))
		return true;
	AUTO_FREE char *about_spool = xasprintf("cannot write %s: ", spool);
	if (starts_with(fault.message, about_spool))
		return no_room(err, fault.message + strlen(about_spool));
	return fail(err, "%s", fault.message);
}

static bool run_through(const char *spool, struct unwinder *unwinder,
			const struct filter_files *files, struct dictionary *dict,
			struct error *err)
{
	if (!fill_spool(spool, unwinder, files, dict, err))
		return false;
	/* They will be read again, and their counts would double. */
	dictionary_drop_notes(dict, NULL, NULL, NULL);

	struct filter_files second = *files;
	second.inputs.paths = &spool;
	second.inputs.count = 1;
	second.inputs.selection = NULL;
	const struct filter filter = {
		.state = unwinder,
		.stack_bytes = STACK_BYTES_READ,
		.apply = stitch,
	};
	return filter_run(&filter, &second, dict, err);
}

bool run_two_passes(struct unwinder *unwinder, const struct filter_files *files,
		    struct dictionary *dict, struct error *err)
{
	const int fd = open_temporary_file();
	if (fd < 0)
		return no_room(err, strerror(errno));
	AUTO_FREE char *spool = xasprintf("/dev/fd/%d", fd);
	const bool done = run_through(spool, unwinder, files, dict, err);
	close(fd);
	return done;
}
