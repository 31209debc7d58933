/* A child process under ptrace. Only its first thread is followed. */
#ifndef PD_RECORDER_TRACEE_H
#define PD_RECORDER_TRACEE_H
#include <sys/types.h>
#include <sys/user.h>

#include "common/base/error.h"

struct tracee {
	pid_t pid;
	bool ended;
	struct user_regs_struct registers; /* at the latest stop */
	int memory; /* private */
};

enum step_result {
	STEP_DONE,
	STEP_ENTERED_HANDLER, /* a signal came first: the instruction has not run */
	STEP_EXITED,
	STEP_FAILED,
};

/* Stopped at its first instruction. Freeing a tracee that still runs kills it. */
struct tracee *tracee_start(char **command, struct error *err);
void tracee_free(struct tracee *tracee);
DEFINE_AUTO(tracee)

/* Death by a signal is a failure; any exit status is fine. */
enum step_result tracee_step(struct tracee *tracee, struct error *err);
/* Runs at full speed until `address` is reached with the stack pointer at `least_sp` or above. */
bool tracee_run_to(struct tracee *tracee, uint64_t address, uint64_t least_sp, struct error *err);
bool tracee_run_to_exit(struct tracee *tracee, struct error *err);

/* Returns how many bytes could be read. */
size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size);
uint64_t tracee_read_word(const struct tracee *tracee, uint64_t address);

/* The contents of /proc/PID/`name`, followed by a zero byte. The caller frees them. */
char *tracee_proc_file(const struct tracee *tracee, const char *name, size_t *size);
/* Where the program itself starts, after the dynamic loader. */
uint64_t tracee_entry_point(const struct tracee *tracee);

#endif
