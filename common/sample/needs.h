/* The work that earlier stages must have done for a report to come out right. */
#ifndef PD_NEEDS_H
#define PD_NEEDS_H

enum needs {
	NEEDS_CALLERS = 1 << 0, /* pd-unwind, and no pd-decode --no-callers */
	NEEDS_NAMES = 1 << 1, /* pd-symbolize */
	NEEDS_LINES = 1 << 2 | NEEDS_NAMES, /* without --no-inline */
	NEEDS_CODE = 1 << 3 | NEEDS_NAMES, /* with --code */
	NEEDS_STACKS = NEEDS_CALLERS | NEEDS_LINES, /* every function, inlined or not */
	/* These two are only pd-format's. */
	NEEDS_TABLE = 1 << 4, /* and not samples */
	NEEDS_FILE = 1 << 5, /* to write to, and not a terminal */
};

#endif
