#!/usr/bin/awk -f
# A stage of your own. This one shows a function that calls itself as one frame:
#
#	... | pd-symbolize --text | squash-recursion.awk | pd-aggregate -g
#
# The tenth field is the stack, root first. A ; inside a name is escaped, so splitting is safe.
BEGIN { FS = OFS = "\t" }

!/^#/ && NF >= 11 {
	count = split($10, frame, ";")
	stack = frame[1]
	for (i = 2; i <= count; i++)
		if (frame[i] "" != frame[i - 1] "")
			stack = stack ";" frame[i]
	$10 = stack
}

{ print }
