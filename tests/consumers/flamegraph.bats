#!/usr/bin/env bats
# The flame graph in headless Chromium. flamegraph.js holds what each scenario does and expects.
load ../cli/common
load ../cli/format
load consumers

# try SCENARIO [OPTION]...: draws standard input and opens the picture.
try() {
	pd-format -q --flamegraph -o flame.svg "${@:2}"
	node "$BATS_TEST_DIRNAME/flamegraph.js" "$1" flame.svg
}

@test "a click zooms, and the link or Esc goes back" {
	need_browser
	profile | try zoom
}

@test "a search marks frames and counts each stack once" {
	need_browser
	profile | try search
}

@test "user, inlined, kernel and broken frames differ, and the notes are on the picture" {
	need_browser
	profile | try kinds
}

@test "hostile names stay text through zoom and search" {
	need_browser
	hostile_profile | NAME_COUNT=${#HOSTILE_NAMES[@]} try hostile --title '<b>&amp;</b>'
}

@test "zoom and search reach frames too thin to draw" {
	need_browser
	export EVENT=cycles
	{
		sample prog 9900 'main;large'
		sample prog 99 'main;small'
		sample prog 1 'main;small;deeper;needle'
	} | try thin
}

@test "the script describes a box as pd-format does" {
	need_browser
	profile | sed -n 1,7p >old.txt
	{
		profile
		sample p 2000 'void some::scope::of<std::vector<long> >::work<int>(int)'
		sample p 600 'void some::scope::of<std::vector<long> >::a_longer_name<int>(int)'
	} | try tooltips --base old.txt
}

@test "--base paints growth red and shrinking blue" {
	need_browser
	{ sample prog 10 grown && sample prog 40 shrunk && sample prog 50 same; } >old.txt
	{ sample prog 80 grown && sample prog 20 shrunk && sample prog 100 same; } |
		try difference --base old.txt
}

@test "the picture is whole without scripts" {
	need_browser
	profile | try scriptless
}

@test "running is warm and waiting cold, in the kernel too, and a box may be both" {
	need_browser
	{
		wall_profile
		EVENT=wall-time DSO='[kernel.kallsyms]' sample app 1000000 copy @state=running \
			'frames=1|0x5008|k|0x5000|-|-|copy|-|0' \
			'modules=kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0'
	} | try waits
	wall_profile | try tooltips
	wall_profile | try tooltips --weight samples
}
