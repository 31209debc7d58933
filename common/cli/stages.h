/* Which flags the other stages have, so that a misplaced one can be sent to the right stage. */
#ifndef PD_STAGES_H
#define PD_STAGES_H

struct stage {
	const char *name;
	unsigned groups; /* enum cli_groups */
	const char *flags; /* its own: "-s --sort " */
};

/* Ends with a zeroed row. The build has list-stages.sh write it from the tools' sources. */
extern const struct stage STAGES[];

#endif
