/* An error travels up to main(), which is the one place that reports it.
 * A zeroed struct error is "no error", and the first failure wins. */
#ifndef PD_ERROR_H
#define PD_ERROR_H
#include "common/base/alloc.h"

struct error {
	char message[1024];
	bool is_misuse; /* the options are at fault, not the input */
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the error and is false, for `return fail(err, ...)`. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), false)

/* The same for options that turn out not to suit the input. */
#define fail_misuse(err, ...) ((err)->is_misuse = true, fail(err, __VA_ARGS__))

static inline bool error_is_set(const struct error *err)
{
	return err->message[0] != '\0';
}

/* Something to be done at a time that the caller cannot see. `call` may be NULL. */
struct hook {
	bool (*call)(void *context, struct error *err);
	void *context;
};

static inline bool hook_run(struct hook hook, struct error *err)
{
	return !hook.call || hook.call(hook.context, err);
}

/* Prints "TOOL: message" on standard error as one line, with control bytes escaped, since
 * messages quote names from the input. */
void tell(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
