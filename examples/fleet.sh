#!/bin/bash
# fleet.sh [--sshlogin LOGIN]... RECORDING...: merges many recordings into one sample stream.
# GNU parallel reduces each where it lies, beside its binaries, so only compact streams travel.
# Every LOGIN must have pd and every RECORDING; `:`, the default, is this machine.
#
#	fleet.sh recordings/*.data | pd-aggregate --sort dso,sym
#	fleet.sh --sshlogin web1 --sshlogin web2 /var/tmp/perf.data | pd-format --flamegraph >all.svg
set -euo pipefail

logins=()
while [[ ${1-} == --sshlogin && $# -gt 1 ]]; do
	logins+=("$2")
	shift 2
done
if [[ $# -eq 0 || $1 == -* ]]; then
	echo 'usage: fleet.sh [--sshlogin LOGIN]... RECORDING...' >&2
	exit 2
fi

parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT

# reduce LOGIN FOLDER RECORDING...
# A stage that fails leaves its stream without an end mark, which fails the stages after it.
reduce() {
	local status=0
	printf '%s\0' "${@:3}" | parallel --null --sshlogin "$1" --results "$2/{#}.pd" \
		'pd-decode {} | pd-unwind | pd-symbolize | pd-aggregate -q --samples' >/dev/null ||
		status=1
	cat "$2"/*.err | login=$1 awk '{ print "[" ENVIRON["login"] "] " $0 }' >&2
	return "$status"
}

machines=()
for login in "${logins[@]:-:}"; do
	reduce "$login" "$(mktemp -d -p "$parts")" "$@" &
	machines+=($!)
done

failed=0
for machine in "${machines[@]}"; do
	wait "$machine" || failed=1
done
if ((failed)); then
	echo 'fleet.sh: not every recording could be reduced, so none were merged' >&2
	exit 1
fi
pd-aggregate --samples "$parts"/*/*.pd
