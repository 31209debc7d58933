#!/usr/bin/env bats
# The heat map in headless Chromium. heatmap.js holds what each scenario does and expects.
load ../cli/common
load consumers

# try SCENARIO [FILE]: draws the samples, by default a few beyond the reach of JavaScript's numbers.
try() {
	need_browser
	local time
	for time in 0.301 0.319999999 0.32 0.9 1.5 2.11 2.5 3.205; do
		TIME=179000000$time sample app 1500 f
	done >made-up.txt
	pd-format -q --heatmap -o heat.svg "${2:-made-up.txt}"
	node "$BATS_TEST_DIRNAME/heatmap.js" "$1" heat.svg "${2:-made-up.txt}"
}

@test "a click gives the --time of a cell's tooltip, ready to copy" {
	try click
}

@test "the script rounds a half as the tooltip does" {
	{
		TIME=1.1 sample app 1125 f
		TIME=1.3 sample app 1375 f
		TIME=1.5 sample app 33500 f
	} >halves.txt
	try click halves.txt
}

@test "a drag, in either direction, gives the --time and weight of the cells between" {
	try drag
}

@test "a recording's cells select what they claim" {
	recorded_profile
	try click run.pd
}

@test "the heat map is whole without scripts" {
	try scriptless
}
