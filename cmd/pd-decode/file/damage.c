#include "cmd/pd-decode/file/damage.h"

#include <inttypes.h>

#define CAUSES_TOLD 3

void damage_add(struct damage *damage, uint64_t lost_bytes, const char *cause, ...)
{
	if (!damage)
		return;
	damage->lost_bytes += lost_bytes;
	if (++damage->faults > CAUSES_TOLD)
		return;
	va_list args;
	va_start(args, cause);
	AUTO_FREE char *text = xvasprintf(cause, args);
	va_end(args);
	buffer_printf(&damage->causes, "%s%s", damage->causes.size ? "; " : "", text);
}

char *damage_describe(const struct damage *damage, const char *name)
{
	struct buffer text = { 0 };
	buffer_printf(&text, "%s is damaged: ", name);
	buffer_add(&text, damage->causes.bytes, damage->causes.size);
	if (damage->faults > CAUSES_TOLD)
		buffer_printf(&text, "; and %" PRIu64 " more", damage->faults - CAUSES_TOLD);
	if (damage->lost_bytes)
		buffer_printf(&text, "; %" PRIu64 " bytes of records could not be read",
			      damage->lost_bytes);
	return buffer_text(&text);
}

void damage_release(struct damage *damage)
{
	buffer_release(&damage->causes);
}
