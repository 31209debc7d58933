/* pipeline-cases CASE: spends its time in inner(), under a stack that is known by construction. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static volatile unsigned long sink;

/* By CPU time, so that a slow or busy machine gives as many samples as a fast one. */
FRAME void inner(int milliseconds)
{
	const clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);
	while (clock() < end)
		for (int i = 0; i < 500000; i++)
			sink = sink * 3 + 1;
}

FRAME void outer(void)
{
	inner(200);
}

FRAME void down(int depth)
{
	if (depth)
		down(depth - 1);
	else
		inner(200);
}

FRAME void big(void)
{
	volatile char pad[16384];
	/* The kernel's copy would stop at a page that was never touched. */
	for (size_t at = 0; at < sizeof(pad); at += 1024)
		pad[at] = 1;
	inner(200);
	sink += pad[0];
}

FRAME void touch(void)
{
	const size_t size = 16 << 20;
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pages == MAP_FAILED)
		abort();
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += 4096)
		pages[at] = 1;
}

FRAME void ask_the_time(void)
{
	struct timespec now;
	for (const clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;)
		for (int i = 0; i < 20000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

FRAME void unheard(void)
{
	inner(200);
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	/* The cases that signal the parent are only for running under perf record. */
	const pid_t recorder = getppid();
	if (!strcmp(name, "comm"))
		prctl(PR_SET_NAME, "a;b 12\t3.4:\nc");
	if (!strcmp(name, "deep"))
		down(299);
	if (!strcmp(name, "truncated"))
		big();
	if (!strcmp(name, "faults"))
		touch();
	if (!strcmp(name, "vdso"))
		ask_the_time();
	if (!strcmp(name, "lost")) {
		kill(recorder, SIGSTOP);
		unheard();
		kill(recorder, SIGCONT);
	}
	outer();
	if (!strcmp(name, "killed") && getppid() == recorder)
		kill(recorder, SIGKILL);
	return 0;
}
