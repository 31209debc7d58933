/* Names one frame at a time, from the ELF file, kernel symbols or JIT map of its module, and
 * remembers for each module what could not be done and why. */
#ifndef PD_RESOLVER_H
#define PD_RESOLVER_H
#include "cmd/pd-symbolize/code/lister.h"
#include "cmd/pd-symbolize/symbols/naming.h"
#include "common/base/error.h"
#include "common/binaries/search_paths.h"

struct resolver_options {
	const char *kallsyms, *vmlinux; /* or NULL */
	enum name_style style;
	bool want_lines, want_code;
	bool input_is_pipe; /* only then is there a wait for earlier stages that other work can fill
			     */
};

struct binary;
struct kernel_table;
struct resolver;

/* Borrows the dictionary and `paths`. Fails if a file in the options cannot be used. */
struct resolver *resolver_new(struct dictionary *dict, const struct search_paths *paths,
			      const struct resolver_options *options, struct error *err);
void resolver_free(struct resolver *resolver);
DEFINE_AUTO(resolver)

/* Stops preparing for kernel frames that may never come. */
void resolver_stop_reading_ahead(struct resolver *resolver);

/* Opens the file of a frame that may need no name, so that the stream tells its vaddr. */
void resolver_open_file(struct resolver *resolver, const struct frame *frame);

/* Whether there may be something to add to the frame. */
bool resolver_has_work(const struct resolver *resolver, const struct frame *frame);
/* Whether naming the frame now would probably mean waiting for a thread. Starts such threads. */
bool resolver_would_wait(struct resolver *resolver, const struct frame *frame);
/* Frames of files wait least if they are named in the order of this number. */
uint64_t resolver_turn(struct resolver *resolver, const struct frame *frame);
/* Whether the frame's name depends on the time of the sample. */
bool resolver_needs_time(struct resolver *resolver, const struct frame *frame);
/* Sets the frame's symbol, or failing that only its start. Its levels last until the next call.
 * Adds to its flags. False, with the frame as it was, if nothing new is known. */
bool resolver_name(struct resolver *resolver, struct frame *frame, uint64_t time);

/* The same for a frame that has only the mangled name that its recording gave it. */
bool resolver_demangle(struct resolver *resolver, struct frame *frame);

/* The function that holds a frame, until the next call. The error is why it cannot be listed. */
bool resolver_function_source(struct resolver *resolver, const struct frame *frame,
			      struct function_source *out, struct error *err);

/* Where the variables of a module are listed: in one of the two, or nowhere. */
struct data_names {
	struct binary *binary;
	const struct kernel_table *table;
	bool is_kernel;
	uint64_t shift; /* for the kernel: makes an address of an offset */
};

/* Reads no DWARF of a file, and counts for nothing in the notes on missing names. */
struct data_names resolver_data_names(struct resolver *resolver, module_id module);
const struct naming *resolver_naming(const struct resolver *resolver);

/* Replaces what earlier stages said about the modules that were tried. Call once, at the end. */
void resolver_write_notes(struct resolver *resolver);
/* See finder_guard(). */
struct hook resolver_guard(struct resolver *resolver);

#endif
