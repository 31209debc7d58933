#include "common/io/spool.h"

#include <errno.h>
#include <sys/statvfs.h>

#include "common/base/process.h"
#include "common/io/files.h"

static bool fail_to_spool(const struct spool *spool, const char *cause, struct error *err)
{
	return fail(err, "cannot keep a copy of %s in %s: %s; set TMPDIR to a folder with room",
		    spool->name, temporary_folder(), cause);
}

/* Others need the temporary folder too, so a tenth of its room is left to them. */
static uint64_t room_for_spool(int fd)
{
	struct statvfs volume;
	if (fstatvfs(fd, &volume) || !volume.f_blocks)
		return UINT64_MAX;
	return (uint64_t)volume.f_bavail * volume.f_frsize / 10 * 9;
}

bool spool_open(struct spool *spool, const char *name, struct error *err)
{
	*spool = (struct spool){ .fd = open_temporary_file(), .name = name };
	if (spool->fd < 0)
		return fail_to_spool(spool, strerror(errno), err);
	spool->room = room_for_spool(spool->fd);
	return true;
}

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err)
{
	spool->size += size;
	if (spool->size > spool->room)
		return fail_to_spool(spool, "it would take nearly all the free space", err);
	return write_all(spool->fd, bytes, size) || fail_to_spool(spool, strerror(errno), err);
}
