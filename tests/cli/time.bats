#!/usr/bin/env bats
# --time in percent and in seconds from the start, on streams, tables and recordings.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# at NAME:TIME...: a sample of each function.
at() {
	local word
	for word; do
		TIME=${word#*:} sample app 1 "${word%:*}"
	done
}

# A sample a second, from 100 to 110.
eleven() {
	at a:100 b:101 c:102 d:103 e:104 f:105 g:106 h:107 i:108 j:109 k:110
}

names() {
	awk -F'\t' '!/^#/ { printf "%s", $9 }'
}

# chosen SPAN [FILE]...
chosen() {
	pd-aggregate --sort sym --time "$@" | columns sym | tr -d '\n'
}

@test "every form chooses the same from files and pipes, in text and binary" {
	eleven >in.txt
	pd-unwind in.txt >in.pd
	local span expected file
	while IFS='|' read -r span expected; do
		for file in in.txt in.pd; do
			equal "$span $(chosen "$span" "$file")" "$span $expected"
			equal "$span $(chosen "$span" <"$file")" "$span $expected"
			equal "$span $(chosen "$span" <(cat "$file"))" "$span $expected"
		done
	done <<-'END'
		10%/2|b
		10%/10|jk
		20%|ab
		0%-10%|a
		25%-100%|defghijk
		10%/1,10%/2|ab
		0%-10%,30%-40%|ad
		0%-30%,10%/2 +9,|abcjk
		12.5%/2|c
		+1.5,+3|cd
		+8.5,|jk
		,+3|abcd
		+2,104|cde
		+0,+0|a
	END
}

@test "every stage takes them" {
	eleven >in.txt
	equal "$(eleven | pd-unwind --time 20%/2 --text | names)" cd
	equal "$(eleven | pd-symbolize --time +2,+3 --text | names)" cd
	equal "$(eleven | pd-aggregate --samples --sort sym --time 20%/2 --text | names)" cd
	equal "$(eleven | pd-format --folded --time 20%/2 | xargs)" "app;c 1 app;d 1"
}

@test "start and end are each input's own, before any selection, and need no order" {
	{
		at c:12 e:14 && TIME=- sample app 1 untimed
		EVENT=other TIME=10 sample app 1 a && at d:13 b:11
	} >one.txt
	at v:500 w:600 x:700 y:800 z:900 >two.txt
	equal "$(chosen 0%-50% --event cpu-clock one.txt two.txt)" bvw
	equal "$(chosen +1,+100 one.txt two.txt)" bcdew
	equal "$(chosen 0%-100% one.txt)" bcdea
}

@test "standard input starts where its file had been read to" {
	eleven >in.txt
	equal "$({ read -r _ && chosen ,+1; } <in.txt)" bc
}

@test "the two profiles of a diff have their own start and end" {
	# More than one turn's worth each.
	local side
	for side in 100:1 7000:3; do
		sample app 1 f | awk -F'\t' -v OFS='\t' -v start="${side%:*}" -v step="${side#*:}" '{
			for (i = 0; i <= 5000; i++) { $1 = start + i * step; print }
		}' >"${side%:*}.txt"
	done
	equal "$(pd-blockdiff -c delta --sort sym --time 50%/1 100.txt <(cat 7000.txt) |
		columns old_samples new_samples)" "2500 2500"
	equal "$(pd-blockdiff -c delta --sort sym --time ,+3000 <(cat 100.txt) <(cat 7000.txt) |
		columns old_samples new_samples)" "3001 1001"
}

@test "notes are not counted twice" {
	{ eleven && printf '#note\tlost\tsamples were lost\tcount=7\n'; } >in.txt
	contains "$(pd-unwind --time 10%/2 --text in.txt)" $'count=7\n'
}

@test "seconds from the start keep a pipe live, and need no temporary file" {
	mkfifo feed
	TMPDIR=missing pd-symbolize --text --time +1, <feed >out 3>&- &
	exec 7>feed
	at a:100 b:101 >&7
	eventually grep -q '^101' out
	exec 7>&-
	wait $!
	equal "$(names <out)" b
}

@test "a pipe out of order is an error if that may have changed the choice" {
	run -1 --separate-stderr pd-aggregate --time +1, <(at b:101 c:101.5 d:102 a:100)
	contains "$stderr" "not in time order: a sample at 100.000000000 comes after one at 102.000000000; save it"
	equal "$output" ""
	run -1 pd-aggregate --time +1, <(at b:101 a:100)
	equal "$(chosen +2,+3 <(at b:101 a:100 d:103 c:102 e:104))" cd
	equal "$(chosen ,+2 <(at b:101 a:100 d:103 c:102))" abc
}

@test "a pipe is copied to a file without a name, or the error says where" {
	mkdir room
	equal "$(eleven | TMPDIR=room chosen 10%/2)" b
	equal "$(ls -A room)" ""
	TMPDIR=missing run -1 pd-aggregate --time 10%/2 <(eleven)
	contains "$output" "in missing: No such file or directory; set TMPDIR"
}

@test "a long pipe is sliced in bounded memory" {
	need_plain_build
	sample app 1 f | awk -F'\t' -v OFS='\t' '{
		$12 = sprintf("@padding=%01000d", 0)
		for (i = 0; i <= 100000; i++) { $1 = i; print }
	}' | (ulimit -v 65536 && pd-aggregate --time 50%/2) >table
	equal "$(columns samples <table)" 50001
}

@test "a cut stream has no end to count from" {
	eleven | pd-unwind | head -c -4 >cut.pd
	run -1 --separate-stderr pd-unwind --text --time 10%/1 cut.pd
	contains "$stderr" "stops before its end mark"
	equal "$(names <<<"$output")" ""
}

@test "an empty choice is explained" {
	TIME=- sample app 1 f >untimed.txt
	run -0 --separate-stderr pd-aggregate --time 0%-100% untimed.txt
	contains "$stderr" "--time 0%-100% matches no sample; the samples have no time"
	run -0 --separate-stderr pd-aggregate --time +20, <(eleven)
	contains "$stderr" "--time +20, matches no sample; the nearest is 110.000000000"
}

@test "malformed forms are misuse" {
	eleven >in.txt
	local span
	for span in 10%/0 10%/11 60%/2 0%/1 20%-10% 0%-101% -5%-5% 10%- 0-10% '10%/1,' 10%/x 10%%; do
		run -2 pd-aggregate --time="$span" in.txt
		contains "$output" "'$span' is not a part of 0% to 100%"
	done
	for span in +1 +3,+1 '+,' '++1,' '-1,'; do
		run -2 pd-aggregate --time="$span" in.txt
		contains "$output" "'$span' is not START,STOP"
	done
}

@test "a table's rows stand for its samples, if it has them all" {
	eleven | pd-aggregate --sort time,sym >table
	equal "$(pd-format --csv --time 20%/2 table | cut -d, -f5 | tr -d '\r' | xargs)" "sym c d"
	eleven | pd-aggregate --sort time --top 3 >table
	run -2 pd-format --time +1, table
	contains "$output" "its start and end are unknown"
}

@test "slices of a recording's stream hold the samples that perf's do" {
	need_perf
	record -e cpu-clock -F 5000 -- "$(command -v awk)" 'BEGIN { for (i = 0; i < 3e6; i++) x += i }'
	pd-decode perf.data >run.pd
	local span
	# Each takes in an end, since a busy machine may leave any other slice without a sample.
	for span in 10%/1 10%/10 7%/1,7%/3 0%-10%,30%-40% 10%/2,10%/10 25% 33.3%-100%; do
		perf script -F time --ns --time "$span" | tr -d ' :' >expected
		[ -s expected ]
		pd-unwind --text --time "$span" run.pd | grep -v '^#' | cut -f1 | diff expected -
	done
}

@test "pd-decode slices a recording as perf does, in every container" {
	need_perf
	local busy=("$(command -v awk)" 'BEGIN { for (i = 0; i < 3e6; i++) x += i }') span input
	record -e cpu-clock -F 5000 -- "${busy[@]}"
	for span in 10%/10 7%/1,7%/3 0%-10%,30%-40%; do
		perf script -F time --ns --time "$span" | tr -d ' :' >expected
		[ -s expected ]
		pd-decode --text --time "$span" perf.data | grep -v '^#' | cut -f1 | diff expected -
	done
	record -e cpu-clock -F 5000 -o - -- "${busy[@]}" >piped.data
	gzip -k piped.data
	for span in 10%/2,10%/10 '+0.005,' ,+0.02; do
		pd-decode piped.data | pd-unwind --text --time "$span" | grep -v '^#' >expected
		[ -s expected ]
		for input in piped.data piped.data.gz <(cat piped.data); do
			pd-decode --time "$span" "$input" | pd-unwind --text | grep -v '^#' | diff expected -
		done
	done
}
