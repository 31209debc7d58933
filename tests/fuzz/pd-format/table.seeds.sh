#!/bin/bash
# table.seeds.sh DIR: a table of each kind that is drawn in its own way.
set -euo pipefail
tests=$(dirname "$0")/../..
# shellcheck source=../../cli/format.bash
source "$tests/cli/format.bash"
# shellcheck source=../../cli/aggregate.bash
source "$tests/cli/aggregate.bash"

cp "$tests"/formats/table-1*.tsv "$1"
hostile_table >"$1/hostile"
block_diff >"$1/blocks"
annotation >"$1/annotation"
two_events >"$1/events"
printf '#columns\tsym\nvoid f<a<b(c)> >::operator<<(int) [clone .cold]\n' >"$1/names"
printf '#columns\tbaseline\tnew\tdelta\tci95\tmatch\tsym\n1\t3\t2\t1\tboth\tf\n' >"$1/delta"
printf '#columns\toverhead\tdepth\tframe\tcycles\tpredicted\n5\t1\tf\t2\t50\n' >"$1/history"
printf '%s\n' '#columns period time @n:log2 children_period' '#meta order key' \
	'#meta time-quantum 0.1' '5 1.0 -4 9' '1 1.0 16 1' '7 1.5 0 7' | tr ' ' '\t' >"$1/ordered"
printf '%s\n' '#columns overhead period dso sym relation frame self' '5 5 p f caller main -' \
	'9 9 p f self f 2' '7 7 p f callee g -' '7 7 p g self g 7' | tr ' ' '\t' >"$1/peek"
two_events | sed 1d | cat - <(printf '#meta\tfields\tsym,period\n') >"$1/fields"
printf '%s\n' '#columns overhead period dso sym event level overhead:b' '#total a 2 9' '#total b 1 1' \
	'#meta hierarchy keys' '#meta group a' '9 9 p - a 1 5' '7 7 p f a 2 5' '2 2 p g a 2 0' | tr ' ' '\t' >"$1/nested"
