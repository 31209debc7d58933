/* What the profiles for compilers are all made from: the sampled functions of one binary, for one
 * event, each with its instructions and their counts. This also judges whether the input can serve,
 * and tells what a profile lacks. */
#ifndef PD_FORMAT_PROGRAM_H
#define PD_FORMAT_PROGRAM_H
#include "cmd/pd-format/compilers/choose_binary.h"

struct program {
	struct export *export;
	const char *name;
	event_id event;
	bool has_branches; /* if not, there are only the samples' own addresses */
	function_list functions; /* those with a symbol, by address */
	/* The newest branch of each record, which begins no run. */
	VEC(struct code_edge) last_branches;
	/* Private. */
	struct code_profile *code;
	struct pairmap by_start, is_own_module;
	struct pairmap last_arrivals; /* by function: how many of `last_branches` end in it */
	uint64_t unnamed_weight, samples, samples_without_branches;
};

/* Reads all the samples. */
struct program *program_read(struct export *export, struct error *err);
void program_free(struct program *program);
DEFINE_AUTO(program)

#define NO_FUNCTION SIZE_MAX

/* The index of the function that holds the frame, or NO_FUNCTION. */
size_t program_find(const struct program *program, frame_id id);

static inline const struct frame *program_frame(const struct program *program, frame_id frame)
{
	return &program->export->dict->frames.items[frame];
}

static inline uint64_t offset_in_function(const struct frame *frame)
{
	return frame->offset - frame->symbol.start;
}

/* As the symbol table has it. */
const char *program_symbol(const struct program *program, size_t function);

static inline bool is_plt_stub(const char *symbol)
{
	const char *at = strrchr(symbol, '@');
	return at && !strcmp(at, "@plt");
}

static inline bool enters_or_leaves_kernel(const struct program *program, struct jump jump)
{
	return (program_frame(program, jump.from)->flags ^ program_frame(program, jump.to)->flags) &
	       FRAME_KERNEL;
}

/* The instruction that a branch left by. NULL if that was no doing of the code, as with an
 * interrupt or a signal. */
const struct insn *program_branch_insn(const struct program *program, const struct listing *listing,
				       const struct code_edge *edge);

/* Takes a function in and returns NULL, or else returns why it cannot, and the cure. */
typedef const char *program_visitor(void *context, size_t function,
				    const struct counted_listing *counted);

/* Shows each function that has instructions to the visitor, in order. Then tells what is lacking,
 * or fails if what is left would mislead. */
bool program_visit(const struct program *program, program_visitor *visit, void *context,
		   struct error *err);

/* Compilers hold counts in signed numbers, so ours stop at the greatest. */
static inline uint64_t capped_sum(uint64_t a, uint64_t b)
{
	return __builtin_add_overflow(a, b, &a) || a > INT64_MAX ? INT64_MAX : a;
}

static inline uint64_t capped_product(uint64_t a, uint64_t b)
{
	return __builtin_mul_overflow(a, b, &a) || a > INT64_MAX ? INT64_MAX : a;
}

#endif
