#include "tests/recorder/trace.h"

#include <sys/syscall.h>
#include <ucontext.h>

#include "tests/recorder/mappings.h"
#include "tests/recorder/random.h"

struct tracer {
	const struct options *options;
	struct trace *trace;
	struct tracee *tracee;
	uint64_t entry, start, stop; /* stop is 0 unless it is a symbol */
	struct pairmap skipped; /* (address, 0) to 1 */
	uint32_t caller; /* the true stack, now */
	struct random jitter;
	size_t next_snapshot;
};

static const struct caller *innermost(const struct tracer *tracer)
{
	return &tracer->trace->callers.items[tracer->caller];
}

static void push_caller(struct tracer *tracer, struct caller caller)
{
	caller.parent = tracer->caller;
	tracer->caller = tracer->trace->callers.count;
	vec_push(&tracer->trace->callers, caller);
}

/* The return address is on top of the stack. */
static void enter_function(struct tracer *tracer)
{
	const uint64_t sp = tracer->tracee->registers.rsp;
	push_caller(tracer, (struct caller){ .address = tracee_read_word(tracer->tracee, sp),
					     .lowest_sp = innermost(tracer)->lowest_sp,
					     .highest_sp = sp });
}

/* One rule serves returns, longjmp and exceptions. */
static void drop_dead_callers(struct tracer *tracer)
{
	const uint64_t sp = tracer->tracee->registers.rsp;
	while (tracer->caller &&
	       (sp > innermost(tracer)->highest_sp || sp < innermost(tracer)->lowest_sp))
		tracer->caller = innermost(tracer)->parent;
}

/* The kernel has pushed a ucontext, then the restorer's address as if that had made a call. */
static void enter_handler(struct tracer *tracer)
{
	const uint64_t context_at = tracer->tracee->registers.rsp + sizeof(uint64_t);
	ucontext_t context = { 0 };
	tracee_read(tracer->tracee, context_at, &context, offsetof(ucontext_t, uc_sigmask));
	const uint64_t alternate = (uintptr_t)context.uc_stack.ss_sp;
	const bool on_alternate = context_at - alternate < context.uc_stack.ss_size;
	push_caller(tracer, (struct caller){ .address = context.uc_mcontext.gregs[REG_RIP],
					     .interrupted = true,
					     .lowest_sp = on_alternate ? alternate : 0,
					     .highest_sp = context_at });
	enter_function(tracer);
}

static void leave_handler(struct tracer *tracer)
{
	for (bool found = false; tracer->caller && !found;) {
		found = innermost(tracer)->interrupted;
		tracer->caller = innermost(tracer)->parent;
	}
}

static void follow(struct tracer *tracer, enum operation operation)
{
	switch (operation) {
	case OP_CALL:
	case OP_INDIRECT_CALL:
		enter_function(tracer);
		break;
	case OP_RETURN:
	case OP_INDIRECT_JUMP:
		drop_dead_callers(tracer);
		break;
	case OP_SIGNAL:
		enter_handler(tracer);
		break;
	case OP_SIGNAL_RETURN:
		leave_handler(tracer);
		break;
	case OP_SYSCALL:
		mappings_update(tracer->trace, tracer->tracee);
		break;
	default:
		break;
	}
}

/* The whole call counts as one instruction, a return. */
static bool skip_function(struct tracer *tracer, struct step *step, struct error *err)
{
	const uint64_t sp = tracer->tracee->registers.rsp;
	if (!tracee_run_to(tracer->tracee, tracee_read_word(tracer->tracee, sp), sp + 1, err))
		return false;
	step->operation = OP_RETURN;
	step->taken = true;
	drop_dead_callers(tracer);
	mappings_update(tracer->trace, tracer->tracee);
	return true;
}

/* Runs one instruction, and completes `step` with what it did. */
static bool advance(struct tracer *tracer, struct step *step, struct error *err)
{
	if (pairmap_get(&tracer->skipped, step->ip, 0))
		return skip_function(tracer, step, err);

	const struct user_regs_struct *registers = &tracer->tracee->registers;
	uint8_t bytes[INSTRUCTION_MAX_SIZE] = { 0 };
	tracee_read(tracer->tracee, step->ip, bytes, sizeof(bytes));
	const struct instruction instruction = instruction_decode(bytes);
	step->operation = instruction.operation;
	if (step->operation == OP_SYSCALL && registers->rax == SYS_rt_sigreturn)
		step->operation = OP_SIGNAL_RETURN;

	const enum step_result result = tracee_step(tracer->tracee, err);
	if (result == STEP_EXITED || result == STEP_FAILED)
		return result == STEP_EXITED;
	if (result == STEP_ENTERED_HANDLER)
		step->operation = OP_SIGNAL;
	step->taken = step->operation == OP_CONDITIONAL
			      ? registers->rip != step->ip + instruction.size
			      : step->operation > OP_CONDITIONAL;
	follow(tracer, step->operation);
	return true;
}

static struct step coming_step(const struct tracer *tracer)
{
	return (struct step){ .ip = tracer->tracee->registers.rip, .caller = tracer->caller };
}

static bool locate(const struct tracer *tracer, const char *symbol, uint64_t *address,
		   struct error *err)
{
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", tracer->tracee->pid);
	if (!symbol_distance_from_entry(program, symbol, address))
		return fail(err, "%s has no symbol '%s'", tracer->options->command[0], symbol);
	*address += tracer->entry;
	return true;
}

static bool locate_symbols(struct tracer *tracer, struct error *err)
{
	const struct options *options = tracer->options;
	uint64_t address;
	vec_each(&options->skipped, symbol) {
		if (!locate(tracer, *symbol, &address, err))
			return false;
		pairmap_put(&tracer->skipped, address, 0, 1);
	}
	vec_each(&options->costs.planted, cost) {
		if (!locate(tracer, cost->symbol, &address, err))
			return false;
		pairmap_put(&tracer->trace->planted_costs, address + cost->offset, 0, cost->cycles);
	}
	if (options->stop && strcmp(options->stop, STOP_AT_EXIT) &&
	    !locate(tracer, options->stop, &tracer->stop, err))
		return false;
	return !strcmp(options->start, START_AT_EXEC) ||
	       locate(tracer, options->start, &tracer->start, err);
}

/* The stack is empty at the entry point, so the truth can be followed from there. */
static bool reach_start(struct tracer *tracer, struct error *err)
{
	struct tracee *tracee = tracer->tracee;
	if (!tracer->start)
		return true;
	if (tracee->registers.rip != tracer->entry && !tracee_run_to(tracee, tracer->entry, 0, err))
		return false;
	while (tracee->registers.rip != tracer->start) {
		struct step step = coming_step(tracer);
		if (!advance(tracer, &step, err) || tracee->ended)
			return fail(err, "the program never reached %s", tracer->options->start);
	}
	return true;
}

static void take_snapshot(struct tracer *tracer)
{
	const struct options *options = tracer->options;
	struct snapshot snapshot = {
		.step = tracer->trace->steps.count,
		.registers = tracer->tracee->registers,
		.stack = xmalloc(options->stack_size),
	};
	snapshot.stack_size = tracee_read(tracer->tracee, snapshot.registers.rsp, snapshot.stack,
					  options->stack_size);
	snapshot.stack = xreallocarray(snapshot.stack, snapshot.stack_size + 1, 1);
	vec_push(&tracer->trace->snapshots, snapshot);
	tracer->next_snapshot += random_around(&tracer->jitter, options->every, options->jitter);
}

static bool step_to_stop(struct tracer *tracer, struct error *err)
{
	const struct options *options = tracer->options;
	struct trace *trace = tracer->trace;
	/* Callers are numbered in the order of their calls, so a lower number is further out. */
	const uint32_t outermost = options->stop ? 0 : tracer->caller;
	tracer->next_snapshot = random_around(&tracer->jitter, options->every, options->jitter) - 1;
	do {
		if (trace->steps.count == options->max_steps)
			return true;
		if (options->stack_size && trace->steps.count == tracer->next_snapshot)
			take_snapshot(tracer);
		vec_push(&trace->steps, coming_step(tracer));
		if (!advance(tracer, &trace->steps.items[trace->steps.count - 1], err))
			return false;
	} while (!tracer->tracee->ended && tracer->caller >= outermost &&
		 tracer->tracee->registers.rip != tracer->stop);
	return tracee_run_to_exit(tracer->tracee, err);
}

static bool run(struct tracer *tracer, struct error *err)
{
	if (!locate_symbols(tracer, err) || !reach_start(tracer, err))
		return false;
	mappings_update(tracer->trace, tracer->tracee);
	return step_to_stop(tracer, err);
}

struct trace *trace_record(const struct options *options, struct error *err)
{
	AUTO(tracee) *tracee = tracee_start(options->command, err);
	if (!tracee)
		return NULL;
	AUTO(trace) *trace = xcalloc(1, sizeof(*trace));
	trace->pid = tracee->pid;
	trace->comm = tracee_proc_file(tracee, "comm", NULL);
	trace->comm[strcspn(trace->comm, "\n")] = '\0';
	vec_push(&trace->callers, (struct caller){ 0 });

	struct tracer tracer = {
		.options = options,
		.trace = trace,
		.tracee = tracee,
		.entry = tracee_entry_point(tracee),
		.jitter = random_seeded(options->seed, RANDOM_JITTER),
	};
	const bool done = run(&tracer, err);
	pairmap_release(&tracer.skipped);
	return done ? TAKE(trace) : NULL;
}

void trace_free(struct trace *trace)
{
	if (!trace)
		return;
	vec_each(&trace->mappings, map)
		free(map->path);
	vec_each(&trace->snapshots, snapshot)
		free(snapshot->stack);
	vec_release(&trace->steps);
	vec_release(&trace->callers);
	vec_release(&trace->mappings);
	vec_release(&trace->snapshots);
	pairmap_release(&trace->planted_costs);
	free(trace->comm);
	free(trace);
}
