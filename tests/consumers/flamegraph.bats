#!/usr/bin/env bats
# The flame graph in headless Chromium and Firefox. flamegraph.js holds what each scenario does and
# expects.
load ../cli/common
load ../cli/format
load consumers

setup() {
	need_browser
	need_firefox
	cd "$BATS_TEST_TMPDIR" || return
}

# open_in_both SCENARIO FILE
open_in_both() {
	local engine
	for engine in chrome firefox; do
		echo "in $engine:"
		ENGINE=$engine node "$BATS_TEST_DIRNAME/flamegraph.js" "$@"
	done
}

# try SCENARIO [OPTION]...: draws standard input and opens the picture.
try() {
	pd-format -q --flamegraph -o flame.svg "${@:2}"
	open_in_both "$1" flame.svg
}

# many COUNT STACK: that many samples, with the sample's number for each & in the stack.
many() {
	sample prog 1 "$2" | awk -v count="$1" '{ for (i = 0; i < count; i++) { line = $0; gsub(/&/, i, line); print line } }'
}

@test "a click zooms, and the button or Esc goes back" {
	profile | try zoom
}

@test "a search is plain text unless an expression is chosen, whose faults are shown" {
	profile | try search
}

@test "a caption is found as it is drawn, and a star is a star" {
	{
		sample p 20 'Vec::operator*(int)'
		sample p 17 'Vec::operator+(int)'
		sample p 25 'copy(char*)'
		sample p 20 'count(char)'
		sample p 12 'void scope::of<std::vector<long> >::work<int>(int)'
		sample p 6 'void scope::of<int>::a_far_longer_name_than_fits(int)'
	} | try plainText
}

@test "user, inlined, kernel and broken frames differ; the page has its notes and a title" {
	profile | try kinds
}

@test "hostile names stay text through search, the foot and the address" {
	hostile_profile | NAME_COUNT=${#HOSTILE_NAMES[@]} try hostile --title '<b>&amp;</b>'
}

@test "a search marks and reaches a frame too thin to draw" {
	export EVENT=cycles
	{
		sample prog 9900 'main;large'
		sample prog 99 'main;small'
		sample prog 1 'main;small;deeper;needle'
	} | try needle
}

@test "on a large graph the matched share is exact, and typing lays nothing out" {
	{
		many 94260 'main;a&;b&;hot;c;hot&'
		many 5740 'main;cold&;d'
	} | SHARE=94.26 try large
}

@test "thin frames leave no holes, and a click reaches each" {
	many 9000 'main;f&' | try holes
}

@test "the address holds zoom and search, so Back works and a view can be sent" {
	profile | try address
}

@test "a tall graph with many notes opens at its root, and keeps its controls and its place" {
	for note in {1..30}; do
		printf '#note\tother\t%s\n' "trouble $note: $(printf 'words %.0s' {1..40})"
	done >in.txt
	sample prog 3 "$(seq -s ';' -f f%g 150)" >>in.txt
	sample prog 1 "$(seq -s ';' -f g%g 150)" >>in.txt
	try tall <in.txt
}

@test "in a narrow window, nothing is hidden or overlaps" {
	profile | try narrow --title "$(printf 'A long title %.0s' {1..12})"
}

@test "a long name can be read whole, and copied" {
	export NAME
	NAME="long_$(printf 'part%s_' {1..90})end"
	{ sample prog 1 "main;$NAME" && sample prog 3 'main;other'; } | try longName
}

@test "the keys move, zoom and go from match to match" {
	profile | try keys
}

@test "a graph without samples says so, and takes any key" {
	profile | try empty --comms nobody
}

@test "the viewer words and colours a frame as the plain picture does" {
	profile | sed -n 1,7p >old.txt
	{
		profile
		sample p 2000 'void some::scope::of<std::vector<long> >::work<int>(int)'
		sample p 600 'void some::scope::of<std::vector<long> >::a_longer_name<int>(int)'
	} | try likePicture --base old.txt
	profile | try likePicture --reverse --comms logger
	wall_profile | try likePicture
	wall_profile | try likePicture --weight samples
}

@test "--base paints growth red and shrinking blue, though the commands differ in name" {
	{ sample before 10 grown && sample before 40 shrunk && sample before 50 same; } >old.txt
	{ sample prog 80 grown && sample prog 20 shrunk && sample prog 100 same; } |
		try difference --base old.txt
}

@test "as a plain image the picture is whole, thin frames too" {
	many 9000 'main;f&' | pd-format -q --flamegraph -o flame.svg
	echo "<img src='data:image/svg+xml;base64,$(base64 -w 0 flame.svg)'>" >page.html
	open_in_both image page.html
}

@test "running is warm and waiting cold, in the kernel too, and a box may be both" {
	{
		wall_profile
		EVENT=wall-time DSO='[kernel.kallsyms]' sample app 1000000 copy @state=running \
			'frames=1|0x5008|k|0x5000|-|-|copy|-|0' \
			'modules=kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0'
	} | try waits
}
