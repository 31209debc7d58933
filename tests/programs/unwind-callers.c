/* Reaches one function through the library of unwind-library.c, or, given an argument, through
 * generated code that keeps a frame pointer ("framed"), has no frame ("leaf"), or has a frame that
 * nothing describes ("opaque"). */
#include <string.h>
#include <sys/mman.h>

#define KEEP __attribute__((noinline))

typedef int callback(int);
int call_back(callback *function, int argument);

static volatile int sink;

KEEP static int target(int x)
{
	sink = x;
	return x;
}

KEEP static int through_library(void)
{
	return call_back(target, 1) + sink;
}

KEEP static int through_generated(const char *kind)
{
	/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
	static const char framed[8] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
	/* nop; ret */
	static const char leaf[8] = "\x90\xc3";
	/* push $1; call *%rdi; pop %rcx; ret */
	static const char opaque[8] = "\x6a\x01\xff\xd7\x59\xc3";

	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return 1;
	memcpy(code, kind[0] == 'f' ? framed : kind[0] == 'l' ? leaf : opaque, 8);
	return ((int (*)(callback *))code)(target) + sink;
}

int main(int argc, char **argv)
{
	sink = argc > 1 ? through_generated(argv[1]) : through_library();
	return 0;
}
