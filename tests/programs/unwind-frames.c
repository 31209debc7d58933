/* Every shape of stack frame that a compiler makes, for single-stepping. With an argument, it loads
 * that library and is called back from it instead. */
#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#define KEEP __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

static volatile int one = 1;

KEEP static int leaf(int x)
{
	USE(x);
	return x + one;
}

KEEP static int many_saved_registers(int x)
{
	int a = leaf(x), b = leaf(a), c = leaf(b), d = leaf(c), e = leaf(d), f = leaf(e);
	return leaf(f) * a + b * c + d * e + f;
}

KEEP static int tail_caller(int x)
{
	return many_saved_registers(x + one);
}

KEEP static int realigned(int x)
{
	_Alignas(64) char block[64];
	USE(block);
	return leaf(x) + one;
}

/* gcc reaches the arguments through a third register here, and describes it by expressions. */
KEEP static int realigned_and_variable(int size, int b, int c, int d, int e, int f, int on_stack)
{
	_Alignas(64) char block[64];
	char *variable = alloca(size);
	USE(block);
	USE(variable);
	return tail_caller(b + c + d + e + f) + on_stack;
}

KEEP static int variable(int size)
{
	char *block = alloca(size);
	USE(block);
	return realigned(size) + realigned_and_variable(size, one, one, one, one, one, one) + one;
}

KEEP static int variadic(int count, ...)
{
	va_list rest;
	va_start(rest, count);
	int sum = 0;
	while (count--)
		sum += leaf(va_arg(rest, int));
	va_end(rest);
	return sum;
}

/* Its frame is set up on only one path. */
KEEP static int recursive(int depth)
{
	if (depth <= 0)
		return one;
	int below = recursive(depth - one);
	USE(below);
	return below + depth;
}

static int compare(const void *left, const void *right)
{
	return leaf(*(const int *)left) - leaf(*(const int *)right);
}

static void inner_handler(int number, siginfo_t *info, void *context)
{
	USE(info);
	USE(context);
	USE(variable(number));
}

static void outer_handler(int number)
{
	raise(SIGUSR2);
	USE(number);
}

KEEP static void signals(void)
{
	struct sigaction inner = { .sa_sigaction = inner_handler, .sa_flags = SA_SIGINFO };
	struct sigaction outer = { .sa_handler = outer_handler };
	sigaction(SIGUSR2, &inner, NULL);
	sigaction(SIGUSR1, &outer, NULL);
	raise(SIGUSR1);
	USE(one);
}

#ifdef WITH_DLOPEN
KEEP static int through_library(const char *path)
{
	void *library = dlopen(path, RTLD_LAZY);
	if (!library)
		return 1;
	int (*call_back)(int (*)(int), int) = dlsym(library, "call_back");
	USE(call_back(variable, one));
	return dlclose(library);
}
#endif

int main(int argc, char **argv)
{
#ifdef WITH_DLOPEN
	if (argc > 1)
		return through_library(argv[1]);
#endif
	USE(argv);
	int numbers[] = { 3, 1, 2 };
	struct timespec now;
	USE(variable(40 * argc) + variadic(8, 1, 2, 3, 4, 5, 6, 7, 8) + recursive(3));
	qsort(numbers, 3, sizeof(*numbers), compare);
	clock_gettime(CLOCK_MONOTONIC, &now);
	signals();
	return 0;
}
