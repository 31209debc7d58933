#!/usr/bin/env bats
# Flame graphs of running and waiting. tests/consumers/flamegraph.bats looks at their colours.
# shellcheck disable=SC2030,SC2031 # each test sets EVENT for itself
load common
load format

# boxes [OPTION]...: "NAME SHADE" for each box of the graph of standard input.
boxes() {
	pd-format -q --flamegraph "$@" |
		sed -nE 's/^<g class="[a-z ]* ([a-z0-9]+)"><title>(.*)/\2 \1/p' | xargs
}

# Each box's place, size and weight.
numbers() {
	pd-format -q --flamegraph | grep -oE '^[0-9]+ samples?, [^<]*|<rect x="[^"]*" y="-[^>]*'
}

@test "a box's shade is its share of waiting, and its details give both parts" {
	equal "$(wall_profile | boxes)" "all w50 app w50 main w50 hash w0 lock w75 read w100"
	equal "$(wall_profile | boxes --weight samples)" "all w60 app w60 main w60 hash w0 lock w67 read w100"
	contains "$(wall_profile | boxes --reverse)" "lock w75 main w75 app w75"
	wall_profile | pd-format --flamegraph >flame.svg
	contains "$(cat flame.svg)" $'40.00%\nrunning 1.00 ms (25.00%), waiting 3.00 ms (75.00%)</title>'
	contains "$(cat flame.svg)" '>waiting</text>'
	contains "$(wall_profile | pd-format --flamegraph --weight samples)" 'running 1 (33.33%), waiting 2 (66.67%)'
}

@test "a trace of the other kind still shows" {
	local -x EVENT=wall-time
	equal "$({
		sample p 9999 a @state=running && sample p 1 a @state=disk
		sample p 1 b @state=running && sample p 9999 b @state=disk
	} | boxes)" "all w50 p w50 a w1 b w99"
}

@test "all of offcpu-time is waiting, with a state or without" {
	local -x EVENT=offcpu-time
	equal "$({ sample p 1 a @state=sleeping && sample p 1 b; } | boxes)" "all w100 p w100 a w100 b w100"
}

@test "no number changes, nor the graph of another event with a state" {
	[ "$(wall_profile | numbers | wc -l)" = 11 ]
	diff <(wall_profile | numbers) <(wall_profile | sed s/wall-time/other/ | numbers)
	wall_profile | sed s/wall-time/sock:set_state/ >other.txt
	pd-format --flamegraph other.txt >flame.svg
	sed 's/\t@state=[a-z]*//' other.txt | pd-format --flamegraph | cmp - flame.svg
	lacks "$(boxes <other.txt)" " w"
	equal "$(cat other.txt other.txt <(wall_profile) | boxes)" "$(boxes <other.txt)"
	equal "$(wall_profile | pd-format --folded | xargs)" \
		"app;main;hash 4000000 app;main;lock 4000000 app;main;read 2000000"
}

@test "--base keeps its own colours" {
	wall_profile >old.txt
	equal "$(wall_profile | boxes --base old.txt)" "all same app same main same hash same lock same read same"
}

@test "wall-time that has lost its states is not taken for running" {
	wall_profile | pd-aggregate --samples >compact.pd
	lacks "$(boxes <compact.pd)" " w"
	contains "$(pd-format --flamegraph compact.pd)" "some samples have no @state"
	equal "$(wall_profile | pd-aggregate --samples --sort comm,@state | boxes)" "$(wall_profile | boxes)"
}
