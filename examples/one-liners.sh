#!/bin/bash
# one-liners.sh QUESTION [NAME] <SAMPLES: answers from awk and sort, to copy and adapt.
#
#	pd-decode perf.data | pd-unwind | pd-symbolize --text | one-liners.sh callers malloc
#
# A text sample's fields: 1 time, 2 event, 3 cpu, 4 pid, 5 tid, 6 comm, 7 period, 8 dso, 9 sym,
# 10 stack, 11 branches. Sums of periods make sense for one event, so choose it with --event.
set -o pipefail
export NAME=${2-} LC_ALL=C

case ${1-} in
command) # the hottest functions of the threads called NAME
	awk -F'\t' '/^#/ || $6 == ENVIRON["NAME"]' | pd-aggregate --sort sym ;;
callers) # who calls the function NAME, by period
	awk -F'\t' '!/^#/ { n = split($10, f, ";"); while (n > 1 && f[n] != ENVIRON["NAME"]) n--
		if (n > 1) sum[f[n - 1]] += $7 }
		END { for (name in sum) printf "%.0f\t%s\n", sum[name], name }' | sort -k1,1nr -k2 ;;
deepest) # the ten deepest stacks
	awk -F'\t' '!/^#/ { print split($10, f, ";") "\t" $10 }' | sort -u -k1,1nr -k2 | sed -n 1,10p ;;
timeline) # the period of each second
	awk -F'\t' '!/^#/ { sum[int($1)] += $7 }
		END { for (second in sum) printf "%d\t%.0f\n", second, sum[second] }' | sort -n ;;
libraries) # each binary's hottest function; a table's rows come heaviest first
	pd-aggregate --sort dso,sym | awk -F'\t' '!/^#/ && !seen[$4]++ { print $4 "\t" $5 }' | sort ;;
*)
	echo 'usage: one-liners.sh command NAME | callers NAME | deepest | timeline | libraries' >&2
	exit 2 ;;
esac
