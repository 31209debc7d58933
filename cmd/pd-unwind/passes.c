#include "cmd/pd-unwind/passes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/stream/filter.h"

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

bool run_one_pass(struct unwinder *unwinder, const struct cli *cli, struct dictionary *dict,
		  struct error *err)
{
	const struct filter filter = {
		.state = unwinder,
		.stack_bytes = STACK_BYTES_READ,
		.apply = apply,
		.finish = finish,
	};
	return filter_run(&filter, cli, dict, err);
}

static void stitch(void *unwinder, struct sample *sample)
{
	unwinder_stitch(unwinder, sample);
}

static int open_spool(struct error *err)
{
	const char *folder = getenv("TMPDIR");
	if (!folder || !*folder)
		folder = "/tmp";
	AUTO_FREE char *path = xasprintf("%s/pd-unwind.XXXXXX", folder);
	const int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		error_set(err, "--stitch cannot make a temporary file in %s: %s; set TMPDIR",
			  folder, strerror(errno));
	else
		unlink(path);
	return fd;
}

/* They will be read again, and their counts would double. */
static void forget_notes(struct dictionary *dict)
{
	while (dict->notes.count) {
		const struct note note = dict->notes.items[0];
		dictionary_drop_notes(dict, dictionary_string(dict, note.kind), note.module);
	}
}

static bool run_through(const char *spool, struct unwinder *unwinder, const struct cli *cli,
			struct dictionary *dict, struct error *err)
{
	struct cli first = *cli;
	first.output = spool;
	first.text = false;
	if (!run_one_pass(unwinder, &first, dict, err))
		return false;
	forget_notes(dict);

	struct cli second = *cli;
	second.inputs.items = &spool;
	second.inputs.count = 1;
	second.selection = NULL;
	const struct filter filter = {
		.state = unwinder,
		.stack_bytes = STACK_BYTES_READ,
		.apply = stitch,
	};
	return filter_run(&filter, &second, dict, err);
}

bool run_two_passes(struct unwinder *unwinder, const struct cli *cli, struct dictionary *dict,
		    struct error *err)
{
	const int fd = open_spool(err);
	if (fd < 0)
		return false;
	AUTO_FREE char *spool = xasprintf("/dev/fd/%d", fd);
	const bool done = run_through(spool, unwinder, cli, dict, err);
	close(fd);
	return done;
}
