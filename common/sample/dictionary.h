/* What samples refer to by number: strings, events, modules, frames and jumps.
 *
 * A stage has one dictionary. Its reader adds what the input defines, the stage adds its own, and
 * its writer sends each entry when a sample first needs it. Equal entries have one number, numbers
 * are dense, and number 0 is always "none": the empty string, or an entry of zeros.
 * Strings never move; pointers to other entries last until the next addition.
 *
 * A streaming stage bounds its memory with dictionary_forget(). That drops all frames and jumps,
 * the strings that were only passing through, and the events and made-up modules named by those.
 * A reporting stage never forgets. */
#ifndef PD_DICTIONARY_H
#define PD_DICTIONARY_H
#include "common/base/buffer.h"
#include "common/base/pool.h"
#include "common/sample/remarks.h"

typedef uint32_t event_id;
typedef uint32_t frame_id;
typedef uint32_t jump_id;

/* Events are told apart by name alone. */
struct event {
	string_id name;
	string_id unit; /* of a period: "nanoseconds", "@bytes" after --weight, or none */
	bool has_mixed_units; /* inputs gave it different ones */
	uint64_t branch_filter; /* the attribute's branch_sample_type; 0 if unknown */
};

/* The comments say what a frame's offset counts from. */
enum module_kind {
	MODULE_UNKNOWN, /* nothing was mapped there; address 0 */
	MODULE_FILE, /* the start of the file */
	MODULE_VDSO, /* the start of its image */
	MODULE_JIT, /* anonymous memory of one process; address 0 */
	MODULE_KERNEL, /* `base`, where `anchor` was; both are none if that was hidden */
	MODULE_KERNEL_MODULE, /* `base`, where its text was loaded */
	MODULE_BPF, /* `base`; one program or trampoline, whose frames pd-decode names */
	MODULE_KIND_COUNT,
};

/* One build of one file. Fields that the recording does not give are 0. */
struct module {
	uint32_t kind; /* enum module_kind */
	string_id name; /* the dso column: libc.so.6, [kernel.kallsyms] */
	string_id path; /* as recorded */
	string_id build_id; /* lower-case hexadecimal; old recordings pad it with zeros */
	string_id anchor; /* kernel: a symbol, such as _text. JIT: see lineage.h */
	string_id release; /* kernel, its modules and the vDSO: uname -r. JIT: its runtime's name */
	uint32_t device_major, device_minor;
	uint64_t inode;
	uint64_t base;
	uint64_t size; /* of the recorded mapping, from `base` */
	/* JIT, and a placed file: the process. Otherwise the first process seen to map it, in whose
	 * root the file may be; that is only a hint, and no part of the module's identity. */
	uint32_t pid;
	uint32_t inode_generation;
};

/* A file that may not be ELF is known with its place in one process: `base` is where its first byte
 * would be. A perf map can then name its code, and `size` tells which member of an archive it is.
 */
static inline bool module_is_placed(const struct module *module)
{
	return module->kind == MODULE_FILE && module->size;
}

#define NO_ADDRESS UINT64_MAX
#define MOST_SHIFTS 16

/* From one offset in a module on, what to add to get the address that its ELF file uses. */
struct shift {
	uint64_t from, by;
};

/* By `from`. Equal lists have equal pointers. */
struct shifts {
	const struct shift *items;
	size_t count;
};

/* One level of a frame: a function, and the place that execution has reached in it. For every level
 * but the innermost, that is where the next level was inlined. */
struct location {
	string_id function; /* as shown */
	string_id file;
	uint32_t line, column, discriminator;
	uint32_t declaration_line; /* of the function */
	string_id linkage_name; /* the linker's; none if unknown, or the same as the name shown */
};

/* What pd-symbolize knows about a frame. */
struct symbol {
	const struct location *levels; /* the symbol's function, then those inlined in it */
	uint32_t level_count; /* 0: the frame has no name */
	/* Set only where a module has several functions of this name, to tell them apart in a way
	 * that survives a rebuild: their source file, or failing that their rank. */
	string_id twin;
	/* Counted as the frame's offset is. Without a name it may still be known, or is 0. */
	uint64_t start;
};

enum frame_flags {
	FRAME_RETURN = 1 << 0, /* a return address: look it up one byte back */
	FRAME_KERNEL = 1 << 1, /* not user code */
	FRAME_LINES = 1 << 2, /* debug information has been read for it */
	FRAME_NO_OFFSET = 1 << 3, /* a script gave only its name */
	FRAME_FLAGS_KNOWN = (1 << 4) - 1,
};

struct frame {
	module_id module;
	uint32_t flags; /* enum frame_flags */
	uint64_t offset;
	struct symbol symbol;
};

enum branch_flags {
	BRANCH_MISPREDICTED = 1 << 0, /* neither of these two: the hardware did not say */
	BRANCH_PREDICTED = 1 << 1,
	BRANCH_IN_TRANSACTION = 1 << 2,
	BRANCH_ABORT = 1 << 3,
};

/* All of a taken branch but its cycles. Programs repeat few of these, so work is done once each. */
struct jump {
	frame_id from, to;
	uint8_t flags; /* enum branch_flags */
	uint8_t type; /* PERF_BR_* */
};

/* The vectors may be read directly. */
struct dictionary {
	struct pool strings;
	VEC(struct event) events;
	VEC(struct module) modules;
	VEC(struct frame) frames;
	VEC(struct jump) jumps;
	struct remarks remarks;
	/* Counts calls of dictionary_forget(), so that caches by frame or string can notice. */
	uint32_t frame_epoch;
	/* Private. */
	uint64_t last_stamp;
	struct pool event_index, module_index;
	struct pairmap bare_frame_index, jump_index;
	struct interner named_frame_index, levels, shift_lists;
	VEC(struct shifts) shifts; /* by module */
	VEC(frame_id) named_frames;
};

struct dictionary *dictionary_new(void);
void dictionary_free(struct dictionary *dict);
DEFINE_AUTO(dictionary)

string_id dictionary_add_string(struct dictionary *dict, const char *text); /* NULL is "" */
/* Stops at a zero byte, if there is one. */
string_id dictionary_add_bytes(struct dictionary *dict, const char *text, size_t size);
/* The same for a string that is needed only until the next dictionary_forget(). */
string_id dictionary_add_passing(struct dictionary *dict, const char *text, size_t size);
event_id dictionary_add_event(struct dictionary *dict, const struct event *event);
module_id dictionary_add_module(struct dictionary *dict, const struct module *module);
/* Has a module outlast dictionary_forget(), as all but those of MODULE_UNKNOWN do anyway. */
void dictionary_keep_module(struct dictionary *dict, module_id id);
/* Copies them, and replaces what was known. False if they are too many, or out of order. */
bool dictionary_set_shifts(struct dictionary *dict, module_id module, struct shifts shifts);
/* Copies the levels. */
frame_id dictionary_add_frame(struct dictionary *dict, const struct frame *frame);
/* The quick way to add a frame without a symbol. */
frame_id dictionary_add_address(struct dictionary *dict, module_id module, uint64_t offset,
				uint32_t flags);
/* Gives a frame that has not been written yet its symbol, in place, so that every stack that holds
 * it is done at once. Copies the levels, and adds `flags` to the frame's.
 * Adding the frame again, as it was before, still gives its number. */
void dictionary_name_frame(struct dictionary *dict, frame_id frame, const struct symbol *symbol,
			   uint32_t flags);

jump_id dictionary_add_jump(struct dictionary *dict, const struct jump *jump);

/* Whoever makes or parses samples calls this between them when the dictionary is full, and the
 * stages that read its binary stream follow suit. */
void dictionary_forget(struct dictionary *dict);

static inline bool dictionary_is_full(const struct dictionary *dict)
{
	const size_t most_frames = (size_t)1 << 18, most_string_bytes = (size_t)6 << 20;
	return dict->frames.count > most_frames || dict->jumps.count > most_frames ||
	       pool_passing_size(&dict->strings) > most_string_bytes;
}

/* A number above 0 that this dictionary never gives twice. */
static inline uint64_t dictionary_stamp(struct dictionary *dict)
{
	return ++dict->last_stamp;
}

static inline const char *dictionary_string(const struct dictionary *dict, string_id id)
{
	return dict->strings.entries.items[id].bytes;
}

static inline const char *dictionary_event_name(const struct dictionary *dict, event_id event)
{
	const string_id name = dict->events.items[event].name;
	return name ? dictionary_string(dict, name) : "[unknown]";
}

/* None, until pd-symbolize has found the module's file. */
static inline struct shifts dictionary_shifts(const struct dictionary *dict, module_id module)
{
	return module < dict->shifts.count ? dict->shifts.items[module] : (struct shifts){ 0 };
}

/* The address that objdump, addr2line and gdb use, or NO_ADDRESS if it is not known. For JIT code,
 * and kernel code that no file describes, it is where the code ran. */
uint64_t dictionary_vaddr(const struct dictionary *dict, module_id module, uint64_t offset);
/* The module's build-id without the padding of old recordings, to compare with others. */
string_id dictionary_build(struct dictionary *dict, module_id module);

/* How many names a frame adds to a stack: its levels, or 1 if it has no symbol. */
static inline uint32_t frame_name_count(const struct frame *frame)
{
	return frame->symbol.level_count ? frame->symbol.level_count : 1;
}

/* The place at a level, or at the innermost if there are not so many; zeros without a symbol. */
static inline struct location frame_location(const struct frame *frame, uint32_t level)
{
	const uint32_t count = frame->symbol.level_count;
	return count ? frame->symbol.levels[level < count ? level : count - 1]
		     : (struct location){ 0 };
}

/* The name of one level, 0 being the symbol; dso+0xOFFSET for a frame without a symbol. */
string_id dictionary_frame_name(struct dictionary *dict, frame_id frame, uint32_t level);
/* The same for a frame that need not have been added. */
string_id dictionary_name_of(struct dictionary *dict, const struct frame *frame, uint32_t level);
/* The same, but an unnamed frame is called after the start of its function, where that is known. */
string_id dictionary_function_name(struct dictionary *dict, const struct frame *frame,
				   uint32_t level);
/* The dso column of a module; [unknown] if it has no name. */
const char *dictionary_module_name(const struct dictionary *dict, module_id module);

#endif
