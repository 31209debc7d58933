/* Every way of changing the stack that the recorder must follow. Each calls a marker function of
 * its own, whose true stack the tests know. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")
/* The counter keeps the compiler from merging them. */
#define MARKER(name)                                                                               \
	KEEP static void name(void)                                                                \
	{                                                                                          \
		__asm__ volatile("" : : "i"(__COUNTER__));                                         \
	}

MARKER(after_tail_call)
MARKER(in_handler)
MARKER(after_handler)
MARKER(after_longjmp)

KEEP static void tail_caller(void)
{
	after_tail_call();
}

KEEP static void handler(int signal)
{
	(void)signal;
	in_handler();
	NO_TAIL_CALL();
}

static sigjmp_buf escape;

KEEP static void escaping_handler(int signal)
{
	siglongjmp(escape, signal);
}

KEEP static void fault(void)
{
	__asm__ volatile("ud2");
}

/* The alternate stack lies above the frames that the signal interrupts. */
KEEP static void signals(void)
{
	char alternate[16384];
	sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof(alternate) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	raise(SIGWINCH); /* ignored */
	after_handler();

	sigaction(SIGILL,
		  &(struct sigaction){ .sa_handler = escaping_handler, .sa_flags = SA_ONSTACK },
		  NULL);
	if (!sigsetjmp(escape, 1))
		fault();
	after_longjmp();
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}

KEEP static double (*load_cosine(void))(double)
{
	return dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
}

int main(void)
{
	struct timespec now;
	tail_caller();
	signals();
	clock_gettime(CLOCK_MONOTONIC, &now);
	return load_cosine()(0) != 1;
}
