# What every command-line test loads. PD_BUILD names the build under test.
bats_require_minimum_version 1.5.0

ROOT=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
BUILD=${PD_BUILD:-$ROOT/build}
export ROOT BUILD
export RECORDER=$BUILD/tests/recorder
export PATH=$BUILD/bin:$PATH
export LC_ALL=C.UTF-8 DEBUGINFOD_URLS=
unset PD_CACHE_DIR PD_CACHE_SIZE
set -o pipefail

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# need PROGRAM...: skips the test unless all are installed.
need() {
	local program
	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# record ARGUMENT...: perf record into perf.data. The empty environment keeps the user's out of
# the stack bytes, and -N leaves the build-id cache alone.
record() {
	env -i "$(command -v perf)" record -q -N -o perf.data "$@"
}

# Skips only if the kernel refuses. Any other failure to record fails the test.
need_perf() {
	need perf
	local said
	said=$(env -i "$(command -v perf)" record -N -e cpu-clock -o "$BATS_RUN_TMPDIR/probe.$$" \
		/bin/true 2>&1) && return
	if grep -qiE 'perf_event_paranoid|permi(ssion|tted)|not implemented|CONFIG_PERF_EVENTS' <<<"$said"; then
		skip "perf record is not allowed here"
	fi
	echo "$said" >&2
	return 1
}

# need_events ARGUMENT...: skips unless perf may record so.
need_events() {
	need_perf
	record "$@" /bin/true 2>/dev/null || skip "perf record $* is not allowed here"
}

need_perf_zstd() {
	[[ $(perf version --build-options) == *'zstd: [ on '* ]] || skip "this perf has no zstd"
}

need_recorder() {
	[[ $(uname -m) == x86_64 ]] || skip "the recorder runs only on x86-64"
}

setup_with_recorder() {
	need_recorder
	cd "$BATS_TEST_TMPDIR" || return
}

# equal ACTUAL EXPECTED
equal() {
	[ "$1" = "$2" ] && return
	printf 'expected:\n%s\nactual:\n%s\n' "$2" "$1" >&2
	return 1
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] && return
	printf 'expected to find:\n%s\nin:\n%s\n' "$2" "$1" >&2
	return 1
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] && return
	printf 'expected not to find:\n%s\nin:\n%s\n' "$2" "$1" >&2
	return 1
}

# columns NAME...: those columns of the table on standard input, joined by spaces.
columns() {
	awk -F'\t' -v names="$*" '
		$1 == "#columns" { for (i = 2; i <= NF; i++) at[$i] = i - 1 }
		/^#/ { next }
		{
			count = split(names, name, " ")
			for (i = 1; i <= count; i++) {
				if (!(name[i] in at)) { print "no column " name[i] > "/dev/stderr"; exit 1 }
				printf "%s%s", $(at[name[i]]), (i < count ? " " : "\n")
			}
		}'
}

# sample COMM PERIOD STACK [FIELD...]: one line of a text sample stream, ending in STACK's last
# name. TIME, EVENT, CPU, PID, TID, DSO and BRANCHES in the environment set the other fields.
sample() {
	local IFS=$'\t'
	local fields=("${TIME:-1.000000000}" "${EVENT:-cpu-clock}" "${CPU:-0}" "${PID:-100}"
		"${TID:-100}" "$1" "$2" "${DSO:-prog}" "${3##*;}" "$3" "${BRANCHES:--}" "${@:4}")
	printf '%s\n' "${fields[*]}"
}

# For tests that measure or limit memory.
need_plain_build() {
	! grep -q __asan_init "$BUILD/bin/pd-decode" || skip "the sanitizer's own memory would count"
}

# eventually COMMAND...: waits for the command to succeed, for half a minute at most.
eventually() {
	for _ in {1..600}; do
		"$@" && return
		sleep 0.05
	done
	echo "never came true: $*" >&2
	return 1
}
