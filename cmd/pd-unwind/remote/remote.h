/* What the engines that drive another library share. The library finds each caller; this keeps its
 * state for each process, turns its addresses into frames, and works out why it stopped. */
#ifndef PD_UNWIND_REMOTE_H
#define PD_UNWIND_REMOTE_H
#include "cmd/pd-unwind/fast/sites.h"

#define REMOTE_PROCESSES 32

/* A file in a process. Its ELF address A is at A + bias. */
struct placement {
	struct image *image;
	uint64_t bias;
	uint64_t start, end; /* of all its segments, in the process */
};

struct process {
	uint32_t pid;
	uint64_t version; /* of the address space that the rest describes; 0 if unused */
	uint64_t last_used;
	void *state; /* the library's; NULL after a flush */
	VEC(struct placement) placements;
};

/* Each such engine's state starts with this. */
struct remote {
	struct engine base;
	struct engine_setup setup;
	void (*release_state)(void *state);
	struct process processes[REMOTE_PROCESSES];
	uint64_t clock;
	struct sites sites;

	/* The walk in hand. */
	const struct snapshot *snapshot;
	struct process *process;
	struct walk *walk;
	size_t depth_limit;
	struct code_point first_point, last_point;
	bool next_is_interrupted;
};

void remote_init(struct remote *remote, const struct engine_type *type,
		 const struct engine_setup *setup, void (*release_state)(void *state));
void remote_release(struct remote *remote);

/* Sets remote->process, which is flushed first if it has called exec or mmap. */
void remote_begin(struct remote *remote, const struct snapshot *snapshot, size_t depth_limit,
		  struct walk *walk);
/* Adds the next frame. False if the library must go no further. */
bool remote_add_frame(struct remote *remote, uint64_t pc, uint64_t sp);
/* Reads the stack copy, and remembers if it was too short. */
bool remote_read_stack(struct remote *remote, uint64_t address, uint64_t *value);
/* Gives the walk its stop reason. */
void remote_end(struct remote *remote);

/* The file that holds the code at `pc`, or NULL. Borrowed until the next call. `is_new` is set if
 * the process has not met it since its last flush. */
const struct placement *remote_place(struct remote *remote, uint64_t pc, bool *is_new);

#endif
