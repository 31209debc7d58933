/* A toy JIT compiler for x86-64. It runs main;enter;caller;leaf, and describes the last two in the
 * current folder. Its arguments are words that each change one thing:
 *
 *	frameless	the leaf keeps no frame pointer
 *	python		the caller is CPython's trampoline, and the leaf is a C function
 *	dump		it writes a jitdump with the code, and no perf map
 *	tables		with that: only an unwinding record tells the leaf's frame
 *	file		the code is mapped from a file that is not ELF
 *	fork		a child changes the code's protection and runs it
 *	replace		with that and dump: the parent first announces other code at that address */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096
#define LEAF_AT 64
#define TURNS 400000000
#define CODE(text) ((struct code){ text, sizeof(text) - 1 })

/* 1: dec %rdi; jnz 1b */
#define SPIN "\x48\xff\xcf\x75\xfb"
/* push %rbp; mov %rsp, %rbp; BODY; pop %rbp; ret */
#define FRAMED(body) "\x55\x48\x89\xe5" body "\x5d\xc3"
/* sub $8, %rsp; BODY; add $8, %rsp; ret */
#define FRAMELESS(body) "\x48\x83\xec\x08" body "\x48\x83\xc4\x08\xc3"
/* call *%rcx */
#define CALL "\xff\xd1"
/* sub $8, %rsp; mov $8, %eax; SPIN; add %rax, %rsp; ret */
#define OBSCURE "\x48\x83\xec\x08\xb8\x08\0\0\0" SPIN "\x48\x01\xc4\xc3"
/* A common entry, then one for 18 bytes whose frame is 16 bytes from the fourth on. */
#define OBSCURE_FRAMES                                                                             \
	"\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"                   \
	"\x10\0\0\0\x1c\0\0\0\xc8\xff\xff\xff\x12\0\0\0\0\x44\x0e\x10\0\0\0\0"

struct code {
	const char *bytes;
	uint64_t size;
};

struct jit {
	char **words;
	char *page;
	FILE *out;
};

static bool told(const struct jit *jit, const char *word)
{
	for (char **each = jit->words; *each; each++)
		if (!strcmp(*each, word))
			return true;
	return false;
}

static void start_record(const struct jit *jit, uint32_t type, uint32_t size)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	const uint64_t head[] = { (uint64_t)(16 + size) << 32 | type,
				  now.tv_sec * 1000000000ULL + now.tv_nsec };
	fwrite(head, sizeof(head), 1, jit->out);
}

static void announce_frames(const struct jit *jit, struct code frames)
{
	start_record(jit, 4, 24 + frames.size);
	fwrite((const uint64_t[]){ frames.size, 0, 0 }, 24, 1, jit->out);
	fwrite(frames.bytes, frames.size, 1, jit->out);
}

static void announce(const struct jit *jit, uint64_t at, struct code code, const char *name)
{
	const uint64_t start = (uintptr_t)jit->page + at;
	if (told(jit, "dump")) {
		start_record(jit, 0, 40 + strlen(name) + 1 + code.size);
		fwrite((const uint64_t[]){ 0, start, start, code.size, at }, 40, 1, jit->out);
		fwrite(name, strlen(name) + 1, 1, jit->out);
		fwrite(code.bytes, code.size, 1, jit->out);
	} else {
		fprintf(jit->out, "%jx %jx %s\n", (uintmax_t)start, (uintmax_t)code.size, name);
	}
	fflush(jit->out);
}

static bool open_output(struct jit *jit)
{
	char name[32];
	snprintf(name, sizeof(name), told(jit, "dump") ? "jit-%d.dump" : "perf-%d.map", getpid());
	jit->out = fopen(name, "w+");
	if (!jit->out || !told(jit, "dump"))
		return jit->out;
	fwrite((const uint32_t[10]){ 0x4a695444, 1, 40, 62, 0, getpid() }, 40, 1, jit->out);
	return mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(jit->out), 0) !=
	       MAP_FAILED;
}

static bool map_code(struct jit *jit, const char *image)
{
	if (told(jit, "file")) {
		const int fd = open("module.dll", O_RDWR | O_CREAT, 0600);
		jit->page = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, PAGE);
		return pwrite(fd, image, PAGE, PAGE) == PAGE && jit->page != MAP_FAILED;
	}
	jit->page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return jit->page != MAP_FAILED && memcpy(jit->page, image, PAGE);
}

static __attribute__((noinline)) void interpret(long turns)
{
	while (turns--)
		__asm__ volatile("");
}

static __attribute__((noinline)) void enter(const struct jit *jit)
{
	void (*caller)(long, long, long, void *) = (void *)jit->page;
	caller(TURNS, 0, 0, told(jit, "python") ? (void *)interpret : jit->page + LEAF_AT);
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	struct jit jit = { .words = argv + (argc > 0) };
	const bool python = told(&jit, "python"), tables = told(&jit, "tables");
	const struct code caller = python ? CODE(FRAMELESS(CALL)) : CODE(FRAMED(CALL));
	const struct code leaf = tables			   ? CODE(OBSCURE)
				 : told(&jit, "frameless") ? CODE(FRAMELESS(SPIN))
							   : CODE(FRAMED(SPIN));
	char image[PAGE] = { 0 };
	memcpy(image, caller.bytes, caller.size);
	memcpy(image + LEAF_AT, leaf.bytes, leaf.size);
	if (!open_output(&jit) || !map_code(&jit, image))
		return 1;
	announce(&jit, 0, caller, python ? "py::caller:app.py" : "caller");
	if (tables)
		announce_frames(&jit, CODE(OBSCURE_FRAMES));
	announce(&jit, LEAF_AT, leaf, "leaf");

	if (told(&jit, "fork") && fork()) {
		if (told(&jit, "replace"))
			announce(&jit, LEAF_AT, leaf, "later");
		return wait(NULL) < 0;
	}
	if (told(&jit, "fork") && mprotect(jit.page, PAGE, PROT_READ | PROT_EXEC))
		return 1;
	enter(&jit);
	return 0;
}
