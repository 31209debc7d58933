#!/bin/sh
# list-stages.sh TOOL...: writes the C that defines stages.h, from the rows of each tool's tables of
# options and from the names of its formats. Run at the root.
set -eu

one_line() {
	tr -s '\n\t ' '   '
}

flags_of() {
	find "cmd/$1" -name '*.c' -exec sed -n \
		-e '/^static const struct cli_option [A-Z]*\[\] = {/,/^};/p' \
		-e '/^const struct format format_/,/};/p' {} + | one_line |
		grep -oE "'[[:alpha:]]'|\{ (['[:alnum:]_ +]+, )?\"[a-z-]+\"" |
		sed -E -e "s/^(\{ )?'(.)'(, )?/-\2 /" -e 's/^\{[^"]*//' -e 's/"(.*)"/--\1/' |
		LC_ALL=C sort -u | one_line
}

printf '#include "common/cli/%s.h"\n' cli stages
echo 'const struct stage STAGES[] = {'
for tool; do
	groups=$(sed -n 's/^[[:space:]]*\.groups = \(.*\),$/\1/p' "cmd/$tool"/*.c)
	printf '\t{ "%s", %s, "%s" },\n' "$tool" "${groups:-0}" "$(flags_of "$tool")"
done
printf '\t{ 0 },\n};\n'
