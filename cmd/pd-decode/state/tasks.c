#include "cmd/pd-decode/state/tasks.h"

#include <inttypes.h>
#include <stdio.h>

/* A thread that has exited is forgotten, unless it is still sampled, once GRACE_MOST more have,
 * or sooner if their processes had very many maps. */
#define GRACE_MOST 2048
#define GRACE_LEAST 32
#define GRACE_MAPS_MOST ((size_t)1 << 17)

struct tasks {
	struct modules *modules;
	struct pairmap threads, processes;
	struct thread *grace[GRACE_MOST]; /* a ring, oldest first */
	size_t grace_first, grace_count, grace_maps;
};

static void *pointer_at(const struct pairmap *map, uint32_t id)
{
	return (void *)(uintptr_t)pairmap_get(map, id, 0);
}

struct tasks *tasks_new(struct modules *modules)
{
	struct tasks *tasks = xcalloc(1, sizeof(*tasks));
	tasks->modules = modules;
	return tasks;
}

static void leave_process(struct tasks *tasks, struct thread *thread)
{
	struct process *process = TAKE(thread->process);
	if (!process || --process->thread_count)
		return;
	if (pointer_at(&tasks->processes, process->pid) == process)
		pairmap_put(&tasks->processes, process->pid, 0, 0);
	space_release(&process->space);
	space_release(&process->before_exec);
	data_maps_free(process->data);
	free(process);
}

void tasks_free(struct tasks *tasks)
{
	if (!tasks)
		return;
	for (size_t i = 0; i < tasks->threads.capacity; i++) {
		struct thread *thread = (void *)(uintptr_t)tasks->threads.slots[i].value;
		if (thread)
			leave_process(tasks, thread);
		free(thread);
	}
	pairmap_release(&tasks->threads);
	pairmap_release(&tasks->processes);
	free(tasks);
}

/* Takes the place of any other with this pid. A thread must join it. */
static struct process *start_process(struct tasks *tasks, uint32_t pid, struct process *parent,
				     uint64_t time)
{
	struct process *process = xmalloc(sizeof(*process));
	*process = (struct process){
		.pid = pid,
		.space = parent ? space_fork(&parent->space) : space_new(tasks->modules->dict),
		.code = parent ? process_code_fork(&parent->code, pid, time)
			       : (struct process_code){ .pid = pid },
		.revision = parent ? parent->revision : tasks->modules->revision,
		.data = parent && parent->data ? data_maps_fork(parent->data) : NULL,
	};
	pairmap_put(&tasks->processes, pid, 0, (uintptr_t)process);
	return process;
}

static void join(struct tasks *tasks, struct thread *thread, struct process *process)
{
	process->thread_count++;
	leave_process(tasks, thread);
	thread->process = process;
}

static void join_by_pid(struct tasks *tasks, struct thread *thread, uint32_t pid)
{
	struct process *process = pointer_at(&tasks->processes, pid);
	join(tasks, thread, process ? process : start_process(tasks, pid, NULL, 0));
}

static struct thread *thread_by_id(struct tasks *tasks, uint32_t tid)
{
	struct thread *thread = pointer_at(&tasks->threads, tid);
	if (likely(thread))
		return thread;
	thread = xcalloc(1, sizeof(*thread));
	thread->tid = tid;
	if (!tid) {
		thread->comm = dictionary_add_string(tasks->modules->dict, "swapper");
		thread->named = true;
	}
	pairmap_put(&tasks->threads, tid, 0, (uintptr_t)thread);
	return thread;
}

static struct thread *thread_in(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = thread_by_id(tasks, tid);
	/* A task that is all but gone has no pid. */
	if (unlikely(!thread->process || (thread->process->pid != pid && pid != UINT32_MAX)))
		join_by_pid(tasks, thread, pid);
	return thread;
}

struct thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = thread_in(tasks, pid, tid);
	thread->recently_used = true;
	if (unlikely(!thread->comm && !thread->named)) {
		char name[16];
		snprintf(name, sizeof(name), ":%" PRId32, (int32_t)tid);
		thread->comm = dictionary_add_string(tasks->modules->dict, name);
	}
	struct process *process = thread->process;
	if (unlikely(process->revision != tasks->modules->revision)) {
		modules_refresh(tasks->modules, space_whole(&process->space));
		process->revision = tasks->modules->revision;
	}
	if (unlikely(process->code.is_stale))
		process_code_refresh(&process->code, tasks->modules->dict,
				     space_whole(&process->space));
	return thread;
}

bool tasks_have(const struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	const struct thread *thread = pointer_at(&tasks->threads, tid);
	return thread && thread->process->pid == pid;
}

void tasks_map(struct tasks *tasks, const struct map_record *map, bool for_data)
{
	struct process *process = thread_in(tasks, map->pid, map->tid)->process;
	const struct mapping plain = modules_map_user(tasks->modules, map);
	const struct mapping mapping =
		process_code_map(&process->code, tasks->modules, &process->space, map, plain);
	module_id unknown = tasks->modules->unknown;
	/* Allocators map data all the time. That matters only where it replaces something. */
	if (mapping.module != unknown ||
	    space_holds_other(&process->space, mapping.start, mapping.end, unknown))
		space_map(&process->space, tasks->modules->dict, &mapping);
	if (!for_data)
		return;
	if (!process->data)
		process->data = data_maps_new(tasks->modules->dict, process->has_execed);
	data_maps_add(process->data, tasks->modules, map, plain.module);
}

void tasks_rename(struct tasks *tasks, const struct comm_record *comm)
{
	struct thread *thread = thread_in(tasks, comm->pid, comm->tid);
	thread->comm = dictionary_add_string(tasks->modules->dict, comm->name);
	thread->named = true;
	if (!comm->exec)
		return;
	/* When another thread execs, the main one exits and gives it its id. */
	thread->exited = false;
	struct process *process = thread->process;
	space_release(&process->before_exec);
	process->before_exec = process->space;
	process->space = space_new(tasks->modules->dict);
	data_maps_free(TAKE(process->data));
	process->has_execed = true;
	process->code = (struct process_code){ .pid = process->pid };
}

void tasks_fork(struct tasks *tasks, const struct task_record *fork, uint64_t time)
{
	const struct thread *parent = pointer_at(&tasks->threads, fork->parent_tid);
	/* Then its id has been reused, and the records that said so were lost. */
	if (parent && parent->process->pid != fork->parent_pid)
		parent = NULL;
	struct thread *child = thread_by_id(tasks, fork->tid);
	if (child != parent && fork->tid) {
		child->named = parent && parent->named;
		child->comm = child->named ? parent->comm : 0;
	}
	child->exited = false;

	if (fork->tid != fork->pid || fork->pid == fork->parent_pid) {
		join_by_pid(tasks, child, fork->pid);
		return;
	}
	struct process *from =
		fork->existing ? NULL : pointer_at(&tasks->processes, fork->parent_pid);
	join(tasks, child, start_process(tasks, fork->pid, from, time));
}

static void start_grace(struct tasks *tasks, struct thread *thread)
{
	const struct process *process = thread->process;
	thread->grace_maps = thread->tid == process->pid ? space_size(&process->space) : 0;
	thread->in_grace = true;
	thread->recently_used = false;
	tasks->grace[(tasks->grace_first + tasks->grace_count++) % GRACE_MOST] = thread;
	tasks->grace_maps += thread->grace_maps;
}

static void end_oldest_grace(struct tasks *tasks)
{
	struct thread *thread = tasks->grace[tasks->grace_first++ % GRACE_MOST];
	tasks->grace_count--;
	tasks->grace_maps -= thread->grace_maps;
	thread->in_grace = false;
	if (!thread->exited)
		return;
	if (thread->recently_used) {
		start_grace(tasks, thread);
		return;
	}
	pairmap_put(&tasks->threads, thread->tid, 0, 0);
	leave_process(tasks, thread);
	free(thread);
}

void tasks_exit(struct tasks *tasks, const struct task_record *task, bool keep)
{
	struct thread *thread = pointer_at(&tasks->threads, task->tid);
	if (!thread)
		return;
	thread->exited = true;
	space_release(&thread->process->before_exec);
	if (thread->in_grace || keep)
		return;
	while (tasks->grace_count == GRACE_MOST ||
	       (tasks->grace_count > GRACE_LEAST && tasks->grace_maps > GRACE_MAPS_MOST))
		end_oldest_grace(tasks);
	start_grace(tasks, thread);
}
