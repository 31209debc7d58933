#!/usr/bin/env bats
# pd-format --heatmap. tests/consumers/heatmap.bats uses it in a browser.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# cells FILE: "SAMPLES PERIOD SPAN" from each cell's tooltip.
cells() {
	tr '\n' ' ' <"$1" | grep -oE '<title>[^<]*' | awk '{ sub(/<title>/, ""); print $1, $4, $NF }'
}

# shades FILE: the class of each cell.
shades() {
	sed -nE 's/^<rect class="(h[0-9]+)".*/\1/p' "$1" | xargs
}

# scattered START SECONDS COUNT: samples at uneven times, in no order.
scattered() {
	sample app 1 f | awk -F'\t' -v OFS='\t' -v start="$1" -v span="$2" -v count="$3" '{
		for (i = 0; i < count; i++) {
			$1 = sprintf("%d.%09d", start + i * 7919 % span, i * 618033989 % 1e9)
			$5 = i % 3; $7 = 1 + i * i % 1009
			print
		}
	}'
}

# keeps_its_word FILE [FLAG]...: each cell of heat.svg selects what it claims, and none is missing.
keeps_its_word() {
	local samples period span
	[ "$(cells heat.svg | wc -l)" -gt 1 ]
	while read -r samples period span; do
		equal "$span $(pd-aggregate --sort event --time "$span" "$@" | columns samples period)" \
			"$span $samples $period"
	done < <(cells heat.svg)
}

sum_of_cells() {
	cells heat.svg | awk '{ samples += $1; period += $2 } END { print samples, period }'
}

@test "every cell's --time selects exactly its weight, at its edges too" {
	{
		scattered 500 3 400
		local time
		for time in 500.999999999 501 501.019999999 501.02 501.020000001; do
			TIME=$time sample app 5000 f
		done
	} | pd-unwind >in.pd
	pd-format --heatmap -o heat.svg in.pd
	keeps_its_word in.pd
	equal "$(sum_of_cells)" "$(pd-aggregate --sort event in.pd | columns samples period)"
	contains "$(cells heat.svg)" " 501.000000000,501.019999999"
	lacks "$(cat heat.svg)" "Note:"
}

@test "so it does in a long recording, under a selection, and at the end of time" {
	scattered 500 90000 120 >in.txt
	pd-format --heatmap --tid 1 -o heat.svg in.txt
	keeps_its_word in.txt --tid 1
	scattered 500 1 300 >in.txt
	pd-format --heatmap --time 500.305,500.515 -o heat.svg in.txt
	keeps_its_word in.txt
	{ TIME=0 sample app 1 f && TIME=18446744073.709551614 sample app 2 f; } >in.txt
	pd-format --heatmap -o heat.svg in.txt
	keeps_its_word in.txt
}

@test "a --time with holes is owned up to" {
	scattered 500 1 300 >in.txt
	contains "$(pd-format --heatmap --time 0%-10%,30%-40% in.txt)" "left holes"
	lacks "$(pd-format --heatmap --time 10%/1,10%/2 in.txt)" "left holes"
}

@test "seconds go across and their fractions up" {
	{ TIME=7.01 sample app 1 f && TIME=7.99 sample app 1 f && TIME=9.5 sample app 1 f; } |
		pd-format --heatmap >heat.svg
	equal "$(sed -nE 's/^<rect class="h[0-9]+" x="([0-9]+)" y="([0-9]+)".*/\1,\2/p' heat.svg | xargs)" \
		"0,490 0,0 128,240"
	contains "$(cat heat.svg)" "seconds after 7<"
}

@test "the size is bounded, and the order of the samples is no matter" {
	scattered 500 86400 200000 >in.txt
	pd-format --heatmap -o heat.svg in.txt
	[ "$(cells heat.svg | wc -l)" -le 14000 ]
	[ "$(wc -c <heat.svg)" -lt 3000000 ]
	equal "$(sum_of_cells)" "$(pd-aggregate --sort event in.txt | columns samples period)"
	contains "$(cat heat.svg)" "in a cell of 10.24 s"
	sort -n in.txt | pd-format --heatmap | cmp - heat.svg
}

@test "colours follow --weight, and an outlier does not pale the rest" {
	{
		TIME=1.1 sample app 100 f @bytes=1
		TIME=1.2 sample app 25 f @bytes=2 && TIME=1.2 sample app 25 f @bytes=8
		TIME=1.3 sample app 1 f
	} >in.txt
	equal "$(shades <(pd-format --heatmap in.txt))" "h10 h5 h1"
	equal "$(shades <(pd-format --heatmap --weight samples in.txt))" "h5 h10 h5"
	equal "$(shades <(pd-format -q --heatmap --weight @bytes in.txt))" "h1 h10 h0"
	contains "$(pd-format -q --heatmap --weight @bytes in.txt)" "10 @bytes in a cell of 20.00 ms"
	sample app 10 f | awk -F'\t' -v OFS='\t' '{
		for (i = 0; i < 200; i++) { $1 = i; $7 = i ? 10 : 9999; print }
	}' | pd-format --heatmap >heat.svg
	equal "$(shades heat.svg | tr ' ' '\n' | sort -u)" h10
	contains "$(cat heat.svg)" "10 ns or more"
}

@test "one event is taken, and the title, origin and notes are on the picture as text" {
	{
		printf '#origin\trecording=<a>.data\n#note\tother\tmind <this>\n'
		sample app 1 f && EVENT='<b>' sample app 2 f && EVENT='<b>' TIME=2 sample app 3 g
	} >in.txt
	run -0 --separate-stderr pd-format --heatmap --title '<i>&' --focus g in.txt
	contains "$stderr" "--heatmap holds one event: took <b>"
	local words
	for words in '>&lt;i&gt;&amp;<' 'From &lt;a&gt;.data' 'mind &lt;this&gt;' 'took &lt;b&gt;' \
		'period 3 &lt;b&gt;, 60.00%' 'only the 60.00% that matches'; do
		contains "$output" "$words"
	done
	lacks "$output" '<b>'
	equal "$(cells <(pd-format -q --heatmap --event cpu-clock in.txt))" "1 1 1.000000000,1.000000000"
	run -2 pd-format --heatmap --reverse in.txt
}

@test "samples without a time are a note, or an error if there are no others" {
	TIME=- sample app 1 f >in.txt
	run -1 pd-format --heatmap -o heat.svg in.txt
	contains "$output" "the samples of cpu-clock have none; record without --no-timestamp"
	[ ! -e heat.svg ]
	sample app 3 f >>in.txt
	run -0 --separate-stderr pd-format --heatmap in.txt
	contains "$stderr" "25.00% of the weight is not drawn"
	contains "$output" "Note: 25.00% of the weight is not drawn"
	contains "$(pd-format -q --heatmap --pid 5 in.txt)" "there are no samples to draw"
}

@test "missing callers are no concern of a heat map" {
	{ printf '#note\tno-callers\trecord with -g\n' && sample app 1 f; } >in.txt
	contains "$(pd-format --flamegraph in.txt 2>&1 >/dev/null)" "record with -g"
	run -0 --separate-stderr pd-format --heatmap in.txt
	equal "$stderr" ""
}
