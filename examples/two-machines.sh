#!/bin/bash
# Unwinds where the program ran, which takes only its stripped binaries, and finds the names where
# the debug files are. The stack bytes, most of a recording and full of private data, stay behind.
#
#	server$   two-machines.sh unwind perf.data bundle
#	desktop$  scp -r server:bundle .
#	desktop$  two-machines.sh symbolize bundle ~/debug-files | pd-aggregate --sort sym
set -euo pipefail

case $#:${1-} in
3:unwind)
	mkdir -p "$3"
	pd-decode "$2" | pd-unwind -o "$3/stacks.pd"
	# The kernel's addresses change at every boot, and only this machine knows them.
	cat /proc/kallsyms >"$3/kallsyms"
	;;
3:symbolize)
	pd-symbolize --search "$3" --kallsyms "$2/kallsyms" "$2/stacks.pd"
	;;
*)
	echo 'usage: two-machines.sh unwind RECORDING BUNDLE | symbolize BUNDLE DEBUG-FOLDER' >&2
	exit 2
	;;
esac
