/* The symbols of the running kernel. It takes longer to print /proc/kallsyms than a whole pipeline
 * takes on most recordings, so that file is the last resort, is read no further than is needed,
 * and may be started on in a thread before anyone knows that it is needed. */
#ifndef PD_LIVE_KALLSYMS_H
#define PD_LIVE_KALLSYMS_H
#include "cmd/pd-symbolize/kernel/kallsyms.h"

struct live_kallsyms;

/* /proc and /sys are under `root`, which is borrowed, as the cache is. `copy` is the path of a list
 * from some boot of this very build, or NULL. */
struct live_kallsyms *live_kallsyms_new(const char *root, const char *copy,
					const struct cache *cache);
/* Abandons the reading if it is still going on. */
void live_kallsyms_free(struct live_kallsyms *live);
DEFINE_AUTO(live_kallsyms)

/* Starts a thread on live_kallsyms_core(). Call it first or not at all. */
void live_kallsyms_read_ahead(struct live_kallsyms *live);
/* Whether that thread is still at work. */
bool live_kallsyms_is_reading(const struct live_kallsyms *live);
/* Stops reading ahead, and keeps what has been read. */
void live_kallsyms_pause(struct live_kallsyms *live);

/* These wait for a list, which stays the reader's. It is empty if the file cannot be read.
 * The first is good only for the kernel itself, whose addresses may all be off by one amount. */
struct kallsyms *live_kallsyms_core(struct live_kallsyms *live);
/* The kernel where it is in this boot, and the named module if that is loaded. */
struct kallsyms *live_kallsyms_with(struct live_kallsyms *live, const char *module);

#endif
