#include "tests/recorder/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/buffer.h"

#ifndef __x86_64__
#error "the recorder steps through x86-64 programs, on an x86-64 host"
#endif

#define BREAKPOINT 0xcc
#define USER_CODE_SEGMENT_64 0x33

static int open_proc_file(const struct tracee *tracee, const char *name, int mode)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/%s", tracee->pid, name);
	return open(path, mode | O_CLOEXEC);
}

char *tracee_proc_file(const struct tracee *tracee, const char *name, size_t *size)
{
	struct buffer contents = { 0 };
	int fd = open_proc_file(tracee, name, O_RDONLY);
	if (fd >= 0) {
		for (ssize_t got; (got = read(fd, buffer_room(&contents, 4096), 4096)) > 0;)
			contents.size += got;
		close(fd);
	}
	if (size)
		*size = contents.size;
	return buffer_text(&contents);
}

uint64_t tracee_entry_point(const struct tracee *tracee)
{
	size_t size;
	AUTO_FREE Elf64_auxv_t *vector = (void *)tracee_proc_file(tracee, "auxv", &size);
	for (size_t i = 0; i < size / sizeof(*vector); i++)
		if (vector[i].a_type == AT_ENTRY)
			return vector[i].a_un.a_val;
	return 0;
}

size_t tracee_read(const struct tracee *tracee, uint64_t address, void *bytes, size_t size)
{
	ssize_t got = pread(tracee->memory, bytes, size, (off_t)address);
	return got < 0 ? 0 : got;
}

uint64_t tracee_read_word(const struct tracee *tracee, uint64_t address)
{
	uint64_t word = 0;
	tracee_read(tracee, address, &word, sizeof(word));
	return word;
}

/* The signal that stopped it; 0 if it has exited, -1 on failure. */
static int wait_for_stop(struct tracee *tracee, struct error *err)
{
	int status;
	if (waitpid(tracee->pid, &status, 0) < 0) {
		error_set(err, "cannot wait for the program: %s", strerror(errno));
		return -1;
	}
	tracee->ended = !WIFSTOPPED(status);
	if (WIFEXITED(status))
		return 0;
	if (WIFSIGNALED(status))
		error_set(err, "the program died: %s", strsignal(WTERMSIG(status)));
	else if (status >> 16 == PTRACE_EVENT_EXEC)
		error_set(err, "the program called exec, which cannot be followed");
	else if (ptrace(PTRACE_GETREGS, tracee->pid, NULL, &tracee->registers) < 0)
		error_set(err, "cannot read registers: %s", strerror(errno));
	else
		return WSTOPSIG(status);
	return -1;
}

static int resume(struct tracee *tracee, int request, int signal, struct error *err)
{
	if (ptrace(request, tracee->pid, NULL, (long)signal) == 0)
		return wait_for_stop(tracee, err);
	error_set(err, "cannot resume the program: %s", strerror(errno));
	return -1;
}

/* Tracer and tracee take turns, and waking another processor costs more than a step does. */
static void stay_on_this_cpu(void)
{
	const int cpu = sched_getcpu();
	if (cpu < 0)
		return;
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static _Noreturn void become(char **command)
{
	char *environment[] = { NULL };
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0) {
		tell("ptrace is not allowed here: %s", strerror(errno));
	} else {
		execvpe(command[0], command, environment);
		tell("%s: %s", command[0], strerror(errno));
	}
	_exit(EXIT_FAILURE);
}

static bool take_hold(struct tracee *tracee, const char *name, struct error *err)
{
	if (wait_for_stop(tracee, err) != SIGTRAP)
		return fail(err, "%s did not start", name);
	if (tracee->registers.cs != USER_CODE_SEGMENT_64)
		return fail(err, "%s is not an x86-64 program", name);
	const long options = PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC;
	tracee->memory = open_proc_file(tracee, "mem", O_RDWR);
	if (tracee->memory < 0 || ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, options) < 0)
		return fail(err, "cannot trace %s: %s", name, strerror(errno));
	return true;
}

struct tracee *tracee_start(char **command, struct error *err)
{
	stay_on_this_cpu();
	const pid_t pid = fork();
	if (pid == 0)
		become(command);
	if (pid < 0) {
		error_set(err, "cannot fork: %s", strerror(errno));
		return NULL;
	}
	AUTO(tracee) *tracee = xmalloc(sizeof(*tracee));
	*tracee = (struct tracee){ .pid = pid, .memory = -1 };
	return take_hold(tracee, command[0], err) ? TAKE(tracee) : NULL;
}

void tracee_free(struct tracee *tracee)
{
	if (!tracee)
		return;
	if (!tracee->ended) {
		kill(tracee->pid, SIGKILL);
		waitpid(tracee->pid, NULL, 0);
	}
	if (tracee->memory >= 0)
		close(tracee->memory);
	free(tracee);
}

static bool has_handler(const struct tracee *tracee, int signal)
{
	static const char label[] = "\nSigCgt:";
	AUTO_FREE char *status = tracee_proc_file(tracee, "status", NULL);
	const char *line = strstr(status, label);
	return line && (strtoull(line + strlen(label), NULL, 16) >> (signal - 1) & 1);
}

enum step_result tracee_step(struct tracee *tracee, struct error *err)
{
	bool handled = false;
	int signal = resume(tracee, PTRACE_SINGLESTEP, 0, err);
	while (signal > 0 && signal != SIGTRAP) {
		handled = has_handler(tracee, signal);
		signal = resume(tracee, PTRACE_SINGLESTEP, signal, err);
	}
	if (signal <= 0)
		return signal ? STEP_FAILED : STEP_EXITED;
	return handled ? STEP_ENTERED_HANDLER : STEP_DONE;
}

static int run_to_trap(struct tracee *tracee, struct error *err)
{
	int signal = 0;
	do
		signal = resume(tracee, PTRACE_CONT, signal, err);
	while (signal > 0 && signal != SIGTRAP);
	return signal;
}

static bool run_to_breakpoint(struct tracee *tracee, uint64_t address, struct error *err)
{
	const uint8_t breakpoint = BREAKPOINT;
	uint8_t original;
	if (!tracee_read(tracee, address, &original, 1) ||
	    pwrite(tracee->memory, &breakpoint, 1, (off_t)address) != 1)
		return fail(err, "cannot set a breakpoint: %s", strerror(errno));
	if (run_to_trap(tracee, err) != SIGTRAP || tracee->registers.rip != address + 1)
		return fail(err, "the program did not come back from running at full speed");
	tracee->registers.rip = address;
	if (pwrite(tracee->memory, &original, 1, (off_t)address) != 1 ||
	    ptrace(PTRACE_SETREGS, tracee->pid, NULL, &tracee->registers) < 0)
		return fail(err, "cannot remove a breakpoint: %s", strerror(errno));
	return true;
}

bool tracee_run_to(struct tracee *tracee, uint64_t address, uint64_t least_sp, struct error *err)
{
	while (run_to_breakpoint(tracee, address, err)) {
		if (tracee->registers.rsp >= least_sp)
			return true;
		/* A deeper, recursive call came by. */
		if (tracee_step(tracee, err) == STEP_FAILED)
			break;
	}
	return false;
}

bool tracee_run_to_exit(struct tracee *tracee, struct error *err)
{
	while (!tracee->ended)
		if (run_to_trap(tracee, err) < 0)
			return false;
	return true;
}
