/* The threads and processes that are alive at the current point of a recording. Names belong to
 * threads, and maps to processes. Samples may follow an exit, so the dead are kept for a while. */
#ifndef PD_DECODE_TASKS_H
#define PD_DECODE_TASKS_H
#include "cmd/pd-decode/state/data_maps.h"
#include "cmd/pd-decode/state/process_code.h"

struct process {
	uint32_t pid, thread_count;
	struct space space;
	/* The old program's maps, from an exec until the new program runs. */
	struct space before_exec;
	struct process_code code;
	uint32_t revision; /* of the modules in its maps */
	struct data_maps *data; /* NULL until tasks_map() is asked for them */
	bool has_execed;
};

struct thread {
	uint32_t tid;
	string_id comm; /* ":TID" if the recording never gave one */
	struct process *process;
	bool exited;
	/* Private. */
	bool named, in_grace, recently_used;
	size_t grace_maps;
};

struct tasks;

struct tasks *tasks_new(struct modules *modules);
void tasks_free(struct tasks *tasks);

/* Made if need be. Borrowed until the next change. */
struct thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid);
bool tasks_have(const struct tasks *tasks, uint32_t pid, uint32_t tid);

/* `for_data` also adds it to the process's data maps. */
void tasks_map(struct tasks *tasks, const struct map_record *map, bool for_data);
void tasks_rename(struct tasks *tasks, const struct comm_record *comm);
void tasks_fork(struct tasks *tasks, const struct task_record *fork, uint64_t time);
/* With `keep`, the thread and its maps stay until its id is used again. */
void tasks_exit(struct tasks *tasks, const struct task_record *task, bool keep);

#endif
