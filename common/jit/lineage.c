#include "common/jit/lineage.h"

#include <inttypes.h>

#include "common/base/text.h"

struct lineage lineage_extend(const struct lineage *lineage, struct ancestor parent)
{
	struct lineage longer = { { parent }, 1 };
	for (uint32_t i = 0; i < lineage->count && longer.count < MOST_ANCESTORS; i++)
		longer.ancestors[longer.count++] = lineage->ancestors[i];
	return longer;
}

string_id lineage_encode(const struct lineage *lineage, bool is_sure, struct dictionary *dict)
{
	AUTO_BUFFER text = { 0 };
	for (uint32_t i = 0; i < lineage->count; i++) {
		const struct ancestor *each = &lineage->ancestors[i];
		buffer_printf(&text, "%s%" PRIu32 ":%" PRIu64 ":",
			      i		? ","
			      : is_sure ? ""
					: "?",
			      each->pid, each->forked);
		text_escape(&text, dictionary_string(dict, each->jitdump), ",");
	}
	return dictionary_add_bytes(dict, text.bytes, text.size);
}

struct lineage lineage_decode(string_id text, bool *is_sure, struct dictionary *dict)
{
	struct lineage lineage = { 0 };
	AUTO_FREE char *copy = xstrdup(dictionary_string(dict, text));
	*is_sure = *copy != '?';
	char *rest = copy + !*is_sure;
	for (char *parts; lineage.count < MOST_ANCESTORS && (parts = strsep(&rest, ","));) {
		const char *pid_text = strsep(&parts, ":"), *time_text = strsep(&parts, ":");
		uint64_t pid, time;
		if (!parts || !parse_u64(pid_text, &pid) || pid > UINT32_MAX ||
		    !parse_u64(time_text, &time))
			break;
		lineage.ancestors[lineage.count++] =
			(struct ancestor){ pid, dictionary_add_string(dict, text_unescape(parts)),
					   time };
	}
	return lineage;
}
