#!/bin/bash
# run-tests.sh TEST...: runs bats files, cmocka programs and fuzz targets, $JOBS at a time, and ends
# with one line of totals. What each printed is kept in $PD_BUILD/test-logs.
set -uo pipefail

here=$(dirname "$0")
logs=${PD_BUILD:?names the build under test}/test-logs
# The tests may run make, and must not inherit the settings of the make that runs them.
unset MAKEFLAGS MFLAGS MAKELEVEL
# Nor may they read or fill the developer's cache.
unset PD_CACHE_DIR PD_CACHE_SIZE

log_of() {
	local name=${1##*tests/}
	echo "$logs/${name//\//-}"
}

run_one() {
	local test=$1 log command limit=${TEST_TIMEOUT:-1200}
	log=$(log_of "$test")
	case $test in
	*.bats) command=(bats --tap --print-output-on-failure "$test") ;;
	*/tests/fuzz/*) command=("$here/fuzz.sh" "$test") limit=$((limit + FUZZ_SECONDS)) ;;
	*) command=(env CMOCKA_MESSAGE_OUTPUT=TAP "$test") ;;
	esac
	timeout --foreground "$limit" "${command[@]}" </dev/null >"$log.tap" 2>&1
	# Shown in one write, so that two jobs do not mix their lines.
	name=$test status=$? counts=$log.counts awk -f "$here/tap.awk" "$log.tap" >"$log.shown"
	cat "$log.shown"
}

if [[ ${1-} == --one ]]; then
	run_one "$2"
	exit
fi
if (($# == 0)); then
	echo 'run-tests: no test has that name' >&2
	exit 2
fi

mkdir -p "$logs"
for test; do
	echo 0 1 0 >"$(log_of "$test").counts" # stands if the test is never started
done
printf '%s\0' "$@" | xargs -0 -n 1 -P "${JOBS:-1}" "$0" --one

passed=0 failed=0 skipped=0
for test; do
	read -r pass fail skip <"$(log_of "$test").counts"
	((passed += pass, failed += fail, skipped += skip))
	((fail == 0)) || echo "failed: $test; see $(log_of "$test").tap"
done
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
