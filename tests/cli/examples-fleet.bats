# Many recordings at once.
load common
load demo-program

setup_file() {
	[ -x "$RECORDER" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	record_demo --call-chain --event cycles --every 200 --jitter 150 --recordings 100 -o host
	export HOSTS=$PWD/host PARALLEL_HOME=$PWD/parallel
	mkdir "$PARALLEL_HOME"
}

report() {
	pd-aggregate --sort comm,dso,sym --children -g "$@"
}

@test "merging 100 recordings in one step and in two levels gives the same rows" {
	for i in {1..100}; do
		symbolized "$HOSTS.$i" -o "whole.$i"
		pd-aggregate --samples "whole.$i" -o "compact.$i"
	done
	report whole.{1..100} >one-step
	contains "$(<one-step)" count_twin_primes
	equal "$(pd-aggregate whole.{1..100} | weight)" \
		"$(for i in {1..100}; do pd-aggregate "whole.$i"; done | weight)"

	for group in {1..7}; do
		mapfile -t members < <(seq -f compact.%g "$group" 7 100)
		pd-aggregate --samples "${members[@]}" -o "group.$group"
	done
	report group.{7..1} | same_as one-step
	pd-aggregate --samples compact.{100..1} | report | same_as one-step
}

@test "fleet.sh gives the report of its recordings together, whatever they are called" {
	need parallel
	cp "$HOSTS.3" "it's \$HOME; {}"
	"$EXAMPLES/fleet.sh" "$HOSTS".{1,2} "it's \$HOME; {}" | report >merged
	contains "$(<merged)" count_twin_primes
	report <(symbolized "$HOSTS.1") <(symbolized "$HOSTS.2") <(symbolized "$HOSTS.3") | same_as merged
}

@test "fleet.sh reduces the recording of each login where it lies" {
	need parallel
	mkdir one two
	cp "$HOSTS.1" one/perf.data
	cp "$HOSTS.2" two/perf.data
	# Stands in for ssh: a machine is a folder.
	cat >login <<-'SCRIPT'
		#!/bin/sh
		cd "$1" && shift
		[ "$1" != -- ] || shift
		SHELL=/bin/sh exec sh -c "$*"
	SCRIPT
	chmod +x login
	"$EXAMPLES/fleet.sh" --sshlogin '1/./login one' --sshlogin '1/./login two' perf.data |
		report >merged
	report <(symbolized "$HOSTS.1") <(symbolized "$HOSTS.2") | same_as merged
}

@test "fleet.sh merges nothing if one recording cannot be read" {
	need parallel
	run -1 --separate-stderr "$EXAMPLES/fleet.sh" "$HOSTS.1" missing.data
	equal "$output" ""
	# shellcheck disable=SC2154
	contains "$stderr" missing.data
}
