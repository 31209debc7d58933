#include "common/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/base/heap.h"

/* The one static variable in pd: neither a signal handler nor the allocator has an argument that
 * could carry it. */
static struct {
	int fd;
	const char *volatile text;
} dying_line;

/* A signal handler may use errno and system calls, which the linter does not know. */
/* NOLINTBEGIN(bugprone-signal-handler) */
bool wait_to_retry(int fd, short event)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ .fd = fd, .events = event }, 1, -1);
	return true;
}

bool write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = write(fd, (const char *)bytes + done, size - done);
		if (written >= 0)
			done += written;
		else if (!wait_to_retry(fd, POLLOUT))
			return false;
	}
	return true;
}

void process_set_dying_line(int fd, const char *line)
{
	dying_line.fd = fd;
	dying_line.text = line;
}

static struct iovec part(const char *text)
{
	return (struct iovec){ (void *)text, strlen(text) };
}

_Noreturn void process_die(const char *cause)
{
	const struct iovec message[] = { part(program_invocation_short_name), part(": "),
					 part(cause), part("\n") };
	(void)!writev(STDERR_FILENO, message, sizeof(message) / sizeof(*message));
	if (dying_line.text)
		write_all(dying_line.fd, dying_line.text, strlen(dying_line.text));
	_exit(EXIT_FAILURE);
}
/* NOLINTEND(bugprone-signal-handler) */

static void on_bus_error(int signal_number)
{
	(void)signal_number;
	process_die("a recording or a binary shrank, or its disk failed, while it was being read");
}

/* Or the next file to be opened would take the place of a closed one, and get its messages. The
 * stand-in faces the wrong way, so that using it still fails. */
static void fill_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			process_die("a standard descriptor is closed, and /dev/null is missing");
}

void process_prepare(void)
{
	heap_prepare();
	fill_closed_descriptors();
	signal(SIGBUS, on_bus_error);
}

/* Which of these two handlers is installed tells whether Ctrl-C has been pressed. */
static void on_second_interrupt(int signal_number)
{
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void on_first_interrupt(int signal_number)
{
	signal(signal_number, on_second_interrupt);
}

static bool interrupt_handler_is(void (*handler)(int))
{
	struct sigaction current;
	return !sigaction(SIGINT, NULL, &current) && current.sa_handler == handler;
}

void process_outlive_feeder(int input_fd)
{
	struct stat status;
	if (!fstat(input_fd, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) &&
	    interrupt_handler_is(SIG_DFL))
		signal(SIGINT, on_first_interrupt);
}

bool process_was_interrupted(void)
{
	return interrupt_handler_is(on_second_interrupt);
}

void process_end_if_interrupted(void)
{
	if (process_was_interrupted())
		raise(SIGINT);
}
