/* What concerns a stage as a process: its standard descriptors, Ctrl-C, and sudden ends. */
#ifndef PD_PROCESS_H
#define PD_PROCESS_H
#include <stdbool.h>
#include <stddef.h>

/* Call first, before any file is opened. */
void process_prepare(void);

/* Call for each input. If it is a pipe or a socket, Ctrl-C stops whatever feeds it, so this process
 * survives the first Ctrl-C and reads to the end. */
void process_outlive_feeder(int input_fd);
/* Whether it has survived one. */
bool process_was_interrupted(void);
/* For an input that stops early: if Ctrl-C explains that, dies of it too, without a message. */
void process_end_if_interrupted(void);

/* Tells the cause and exits with 1. Safe in a signal handler, and needs no memory. */
_Noreturn void process_die(const char *cause);
/* Has process_die() write a line, which it borrows, to `fd` first. NULL withdraws it. */
void process_set_dying_line(int fd, const char *line);

/* After a read or write has failed: true if it is worth another try, for which this has waited.
 * `event` is POLLIN or POLLOUT. */
bool wait_to_retry(int fd, short event);
/* False, with errno set, if not all could be written. */
bool write_all(int fd, const void *bytes, size_t size);

#endif
