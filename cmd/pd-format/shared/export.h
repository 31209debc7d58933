/* A format is one file, which defines a `const struct format format_NAME`, and one row in
 * formats.c. Its flag, its line of help and its complaints about other flags all follow from that.
 */
#ifndef PD_FORMAT_EXPORT_H
#define PD_FORMAT_EXPORT_H
#include "common/profile/profile.h"

/* The flags that only some formats have a use for. */
enum setting {
	SETTING_WEIGHT =
		1 << 0, /* --weight period or samples; every format of samples takes a label */
	SETTING_REVERSE = 1 << 1,
	SETTING_BASE = 1 << 2,
	SETTING_TITLE = 1 << 3,
	SETTING_GCC_VERSION = 1 << 4,
	/* For tables. */
	SETTING_TOP = 1 << 5,
	SETTING_PERCENT_LIMIT = 1 << 6,
	SETTING_FIELDS = 1 << 7,
	SETTING_WIDTH = 1 << 8,
	SETTING_COLOR = 1 << 9,
	SETTING_HIST = 1 << 10,
	SETTINGS_OF_TABLES = SETTING_TOP | SETTING_PERCENT_LIMIT | SETTING_FIELDS,
};

enum colouring {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

struct plan {
	const char *format_name; /* "" for the aligned report */
	unsigned given; /* enum setting */
	struct profile_options reading;
	bool by_samples, reverse;
	const char *base, *title;
	unsigned gcc_version; /* 0 if it is not given */
	size_t top; /* 0: every row */
	double percent_limit;
	const char *fields, *separator;
	size_t width; /* 0: the terminal's */
	enum colouring colouring;
	bool hist;
};

/* The making of one output from samples. */
struct export
{
	const struct plan *plan;
	struct profile *profile;
	struct dictionary *dict;
	struct output *out;
	const char *prefix; /* of the warnings about this profile */
	bool any_shown;
};

struct format {
	const char *name, *help;
	unsigned settings; /* enum setting */
	/* One of the two. Neither commits the output. */
	bool (*write_table)(const struct table *table, const struct plan *plan, struct output *out,
			    struct error *err);
	bool (*write_samples)(struct export *export, struct error *err);
	bool streams; /* it writes each sample as it comes */
	unsigned needs; /* enum needs, for a format of samples */
	char letter; /* of its flag, if it has one */
	const char *argument; /* as --help calls it, if the flag takes a separator */
	const char *binary_file; /* if it is not for a terminal, a name to suggest */
};

/* The next sample that the filters let through. After the last, tells the profile's findings. */
bool export_next(struct export *export, struct sample *sample, struct error *err);
/* Tells them for a format that reads the profile by itself, and has set `any_shown`. */
void export_finish(struct export *export);

/* The event with the most samples; 0 if there were none. */
event_id export_main_event(const struct export *export);
/* For a format that holds only the main event. If there are others, tells which was taken and how
 * to choose, and returns those words for the caller to free. Otherwise NULL. */
char *export_tell_choice(const struct export *export);

static inline bool export_is_timed(const struct export *export, event_id event)
{
	return !strcmp(profile_unit(export->profile, event) ?: "", "nanoseconds");
}

static inline const char *comm_name(const struct dictionary *dict, string_id comm)
{
	return comm ? dictionary_string(dict, comm) : "[unknown]";
}

/* Samples that have lost their thread, by being combined, are told apart by command. */
static inline string_id thread_stand_in(const struct sample *sample)
{
	return sample->tid == NO_ID ? sample->comm : 0;
}

/* For a sample of wall-time. */
static inline bool sample_state_is_waiting(const struct sample *sample)
{
	struct label state;
	return labels_find(sample->labels, "state", &state) && strcmp(state.value, "running");
}

static inline uint64_t weigh(struct total total, bool by_samples)
{
	return by_samples ? total.samples : total.period;
}

#endif
