/* Reads /proc/kallsyms in a thread. The kernel takes longer to print that list than a whole
 * pipeline takes on most recordings, so the reading starts before anyone knows that it is needed.
 */
#ifndef PD_LIVE_KALLSYMS_H
#define PD_LIVE_KALLSYMS_H
#include "cmd/pd-symbolize/kernel/kallsyms.h"

struct live_kallsyms;

/* Unless `eager`, the list is read only when somebody waits for it. */
struct live_kallsyms *live_kallsyms_new(bool eager);
/* Stops reading ahead, and keeps what has been read. */
void live_kallsyms_pause(struct live_kallsyms *live);
/* Waits for the list, which stays the reader's. It is empty if the file cannot be read. */
struct kallsyms *live_kallsyms_wait(struct live_kallsyms *live);
/* Abandons the reading if it is still going on. */
void live_kallsyms_free(struct live_kallsyms *live);

#endif
