/* A compiler's profile describes one build of one binary. This finds which the user means. */
#ifndef PD_FORMAT_CHOOSE_BINARY_H
#define PD_FORMAT_CHOOSE_BINARY_H
#include "cmd/pd-format/shared/export.h"
#include "common/profile/code_profile.h"

typedef VEC(const struct code_function *) function_list;

/* Lists the event's functions that --dsos and --symbols let through. Fails, naming the candidates,
 * unless there are some and all are of one build. */
bool choose_binary(const struct export *export, const struct code_profile *code, event_id event,
		   function_list *functions, struct error *err);

#endif
