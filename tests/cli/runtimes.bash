# What the tests of runtimes and layouts load, after common and unwind.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[[ $(uname -m) == x86_64 ]] || skip "not an x86-64 machine"
	need_perf
}

# analyse [OPTION]...: perf.data into run.pd. Sets `usual` to the commonest stop reason and stack,
# from main on if that is in it, and `told` to the warnings of a report with callers.
# shellcheck disable=SC2034
analyse() {
	pd-decode perf.data | pd-unwind "$@" | pd-symbolize "$@" -o run.pd
	usual=$(stacks_of run.pd | sed 's/ .*;main;/ main;/' | sort | uniq -c | sort -rn |
		sed -n '1s/^ *[0-9]* //p')
	told=$(pd-aggregate -g run.pd 2>&1 >/dev/null)
}

stacks_of() {
	pd-symbolize --text "$1" | stops_and_stacks
}

# profile_dwarf COMMAND..., profile_chains COMMAND...: record and analyse, with this folder's files.
profile_dwarf() {
	record -e cpu-clock:u -F 999 -k mono --call-graph "dwarf,${COPY:-8192}" "$@" >output
	analyse --search .
}

profile_chains() {
	record -e cpu-clock:u -F 999 -k mono -g "$@" >output
	analyse --search .
}
