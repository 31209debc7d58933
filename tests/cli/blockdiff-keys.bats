# The ordinary diff, on streams written here.
# shellcheck disable=SC2154 # bats sets $stderr
load common

# profile NAME:COUNT...: that many samples of period 10 in each function.
profile() {
	local part line
	for part; do
		line=$(sample prog 10 "main;${part%:*}")
		awk -v line="$line" -v count="${part##*:}" 'BEGIN { while (count--) print line }'
	done
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	profile steady:400 gone:380 grown:200 small:20 >old
	profile steady:400 grown:500 small:10 fresh:90 >new
}

@test "delta-abs ranks rows that vanished or appeared by their size" {
	run -0 --separate-stderr pd-blockdiff -c delta-abs old new
	equal "$stderr" ""
	contains "$output" $'#columns\tbaseline\tnew\tdelta\tci95\told_samples\tnew_samples\told_period\tnew_period\tmatch\tdso\tsym\tevent\n'
	equal "$(columns sym baseline new delta old_samples new_period match <<<"$output")" \
		"gone 38.00 0.00 -38.00 380 0 only-old
grown 20.00 50.00 30.00 200 5000 both
fresh 0.00 9.00 9.00 0 900 only-new
small 2.00 1.00 -1.00 20 100 both
steady 40.00 40.00 0.00 400 4000 both"
}

@test "delta, ratio and wdiff fall from the greatest rise" {
	equal "$(pd-blockdiff -c delta old new | columns sym | xargs)" "grown fresh steady small gone"
	equal "$(pd-blockdiff -c ratio old new | columns sym ratio | xargs)" \
		"fresh - grown 2.5000 steady 1.0000 small 0.5000 gone 0.0000"
	equal "$(pd-blockdiff -c wdiff:2,3 old new | columns sym wdiff | xargs)" \
		"grown 11000 steady 4000 fresh 2700 small -100 gone -7600"
}

@test "intervals are binomial for shares and Poisson for periods" {
	# 1.9693 * sqrt((.2 * .8 + .5 * .5) / 999 + 2 / 1000^2)
	equal "$(pd-blockdiff -c delta -S grown old new | columns ci95)" 4.00
	# 1.9693 * 10 * sqrt(201 + 501)
	equal "$(pd-blockdiff -c wdiff:1,1 -S grown old new | columns ci95)" 522
	# 1.9693 * 2.5 * sqrt(201 / 200^2 + 501 / 500^2)
	equal "$(pd-blockdiff -c ratio -S grown old new | columns ci95)" 0.4128
}

@test "samples that were combined give the same table" {
	pd-aggregate --samples old >old.compact
	pd-aggregate --samples new >new.compact
	equal "$(pd-blockdiff -c delta old.compact new.compact)" "$(pd-blockdiff -c delta old new)"
}

@test "queries narrow the rows and leave percentages of the whole" {
	equal "$(pd-blockdiff -c delta --focus '^gr' old new | columns sym baseline new)" "grown 20.00 50.00"
	equal "$(pd-blockdiff -c delta --ignore '^[gs]' old new | columns sym delta)" "fresh 9.00"
	equal "$(pd-blockdiff -c delta --hide '^g' -S main old new | columns baseline new)" "58.00 50.00"
	equal "$(pd-blockdiff -c delta --dsos other old new | columns sym)" ""
}

@test "--sort chooses the keys, and event may be one" {
	equal "$(pd-blockdiff -c delta -s event,comm old new | tail -n 2 | head -n 1 | cut -f 9-)" \
		$'both\tcpu-clock\tprog'
}

@test "a renamed binary is pointed out" {
	DSO=prog.new profile steady:5 >new
	run -0 --separate-stderr pd-blockdiff -c delta old new
	contains "$stderr" "if a binary was renamed, use --sort sym"
	equal "$(pd-blockdiff -c delta --sort sym -S steady old new 2>&1 | columns delta match)" "60.00 both"
}

@test "events pair by name, then without modifiers, and the rest are told" {
	{ EVENT=cycles:u profile a:3 b:1 && EVENT=faults profile a:1 && profile a:5; } >old
	{ profile a:7 && EVENT=cycles:P profile a:1 b:1; } >new
	run -0 --separate-stderr pd-blockdiff -c delta old new
	equal "$(columns event sym delta <<<"$output" | xargs)" "cycles:u b 25.00 cycles:u a -25.00 cpu-clock a 0.00"
	contains "$stderr" "OLD's event cycles:u is compared with NEW's cycles:P"
	contains "$stderr" "OLD: event faults is left out"
	EVENT=other profile a:1 >new
	run -1 pd-blockdiff -c delta old new
	contains "$output" "record both with the same -e"
}

@test "the gate needs both significance and cost" {
	run -3 --separate-stderr pd-blockdiff -c delta --fail-over 10 old new
	equal "${stderr_lines[0]}" "pd-blockdiff: a regression costs 30.00% of the baseline: dso=prog sym=grown event=cpu-clock"
	contains "${stderr_lines[1]}" "one run of each side"
	equal "${#stderr_lines[@]}" 2
	contains "$output" "#end"
	run -0 pd-blockdiff -c delta --fail-over 31 old new
	run -0 pd-blockdiff -c delta --fail-over 1 <(profile a:10 b:10) <(profile a:13 b:7)
	run -3 pd-blockdiff -c ratio --fail-over 5 -S fresh old new
}

@test "under delta, a row fails only if its period rose too, and a grown total is told" {
	profile a:3000 b:1000 >old
	run -0 --separate-stderr pd-blockdiff -c delta-abs --fail-over 5 old <(profile a:500 b:1040)
	equal "$stderr" ""
	run -0 --separate-stderr pd-blockdiff -c delta-abs --fail-over 5 old <(profile a:6000 b:2000)
	contains "$stderr" "the total of cpu-clock grew by 100.0%"
	contains "$stderr" "-c ratio"
	run -3 pd-blockdiff -c delta-abs --fail-over 5 old <(profile a:3000 b:2000)
}

@test "a verdict from one run of each says what it cannot see" {
	run -3 --separate-stderr pd-blockdiff -c delta --fail-over 10 old new
	contains "$stderr" "one run of each side, so it cannot see the spread between runs"
	run -0 --separate-stderr pd-blockdiff -c delta --fail-over 10 old old
	contains "$output" $'#note\tone-run'
	equal "$stderr" ""
	run -3 pd-blockdiff -c delta --fail-over 10 --old={old,old} --new={new,new}
	lacks "$output" "one run"
}

@test "the verdict survives a reader that goes away" {
	seq -f "$(sample prog 1 f | cut -f1-8)"$'\tcold%0100g\tf\t-' 9000 | tee -a old >>new
	status=0
	pd-blockdiff -q -c delta --fail-over 5 old new | head -n 1 || status=${PIPESTATUS[0]}
	equal "$status" 3
}

@test "JIT code pairs between runs, though its dso holds the pid" {
	for dso in '[JIT] tid N' jitted-N-4.so; do
		equal "$(pd-blockdiff -c delta <(DSO=${dso/N/7} profile f:9) <(DSO=${dso/N/8} profile f:9) |
			columns match dso sym)" "both [JIT] f"
	done
}

@test "the gate allows for the number of rows" {
	mapfile -t others < <(seq -f f%g:10 90)
	profile a:100 "${others[@]}" >old
	profile a:140 "${others[@]}" >new
	run -3 pd-blockdiff -c ratio --fail-over 1 -S a old new
	run -0 pd-blockdiff -c ratio --fail-over 1 old new
}

@test "with several runs, a change must stand out from their spread" {
	for count in 200 500 800; do
		profile a:$count b:500 >"old.$count"
		profile a:$((count + 150)) b:500 >"new.$count"
	done
	run -3 pd-blockdiff -c ratio --fail-over 1 old.500 new.500
	run -0 pd-blockdiff -c ratio --fail-over 1 --old=old.{200,500,800} --new=new.{200,500,800}
	# Ratios are of the mean run, so the sides may have different numbers of them.
	equal "$(pd-blockdiff -c ratio -S a --old=old.{200,800} --new=new.500 | columns ratio old_samples)" "1.3000 1000"
}

# spread COUNT: that many samples in each of 40 callees of render, beside other work.
spread() {
	local callees
	mapfile -t callees < <(seq -f "render;part%g:$1" 40)
	profile "${callees[@]}" other:2000
}

@test "--children shows a spread slowdown at its caller, and the gate judges it" {
	spread 50 >old
	spread 65 >new
	run -0 pd-blockdiff -c ratio --fail-over 1 old new
	run -3 --separate-stderr pd-blockdiff -c delta --children -s sym --fail-over 1 old new
	equal "${stderr_lines[1]}" "pd-blockdiff: a regression costs 6.52% of the baseline: sym=render event=cpu-clock"
	equal "$(columns sym baseline new old_samples new_period old_self new_self <<<"$output" | sed -n '1p;$p')" \
		"render 50.00 56.52 2000 26000 0.00 0.00
other 50.00 43.48 2000 20000 50.00 43.48"
	run -0 pd-format <<<"$output"
	contains "$output" "Old Self  New Self"
	contains "$output" "includes all that it calls"
	run -3 pd-blockdiff -c ratio --children --fail-over 14 -S render old new
	run -0 pd-blockdiff -c ratio --children --fail-over 16 old new
}

@test "a caller's statistics are those of a function with all its samples, recursion or not" {
	local run method
	for run in 1 2 3 4; do
		profile "f;a:$((run * run * 20))" 'f;b;f;b;f:70' f:5 g:300 >"deep.$run"
		profile "f:$((run * run * 20 + 75))" g:300 >"flat.$run"
	done
	pd-aggregate --samples deep.2 >compact && mv compact deep.2
	for method in delta ratio wdiff:1,2; do
		equal "$(pd-blockdiff -c $method --children -s sym -S f deep.{1,2} | grep -v '^#' | cut -f 1-11)" \
			"$(pd-blockdiff -c $method -s sym -S f flat.{1,2} | grep -v '^#')"
		equal "$(pd-blockdiff -c $method --children -s sym -S f --old=deep.{1,2} --new=deep.{3,4} | grep -v '^#' | cut -f 1-11)" \
			"$(pd-blockdiff -c $method -s sym -S f --old=flat.{1,2} --new=flat.{3,4} | grep -v '^#')"
	done
}

@test "--children agrees with pd-aggregate on a real program with inlining" {
	need_recorder
	cc -O2 -g -o demo "$ROOT/examples/demo.c"
	"$RECORDER" -o perf.data --call-chain --every 97 --samples 300 ./demo 200 >/dev/null
	pd-decode perf.data | pd-symbolize -q >run.pd
	local flags words
	for flags in '-s sym' '-s inline' '-s srcline' '-s comm,dso' '-s inline -S main' '-s sym --hide main'; do
		read -ra words <<<"$flags"
		equal "$(pd-blockdiff -q -c delta --children "${words[@]}" run.pd run.pd | columns "${words[1]//,/ }" old_period new_self | sort)" \
			"$(pd-aggregate -q --children "${words[@]}" run.pd | columns "${words[1]//,/ }" children_period overhead | sort)"
	done
	contains "$(pd-blockdiff -q -c delta --children -s inline run.pd run.pd)" divides
}

@test "--children says when one side has lost more of its callers" {
	run -0 --separate-stderr pd-blockdiff -c ratio --children old new
	equal "$stderr" ""
	sed '1,300s/main;//' old >flat
	run -0 --separate-stderr pd-blockdiff -c ratio --children flat new
	contains "$stderr" "30.0% of cpu-clock lacks its outer callers in OLD and 0.0% in NEW"
	sed 's/main;//' old >flat
	run -0 --separate-stderr pd-blockdiff -c ratio --children flat flat
	contains "$stderr" "record with -g"
}

@test "a ratio of a few samples comes last when drawn, and keeps its place for scripts" {
	need script jq
	{ profile rare:1 grown:200 steady:400 && EVENT=faults profile odd:2 even:50; } >old
	{ profile rare:9 grown:500 steady:400 fresh:90 blip:4 && EVENT=faults profile odd:6 even:50; } >new
	equal "$(pd-blockdiff -c ratio old new | columns sym | xargs)" "fresh rare blip grown steady odd even"
	run -0 env NO_COLOR=1 COLUMNS=200 script -qec "pd-blockdiff -c ratio old new" /dev/null </dev/null
	equal "$(awk '/%.* prog / { print $NF }' <<<"${output//$'\r'/}" | xargs)" "fresh grown steady rare blip even odd"
	contains "$output" "rows with fewer than 30 samples, old and new together, come last"
	pd-blockdiff -c ratio old new >table
	equal "$(pd-format --width 200 table | awk '/%.* prog / { print $NF }' | xargs)" \
		"fresh grown steady rare blip even odd"
	equal "$(pd-format --json --top 2 table | jq -rs 'flatten[].sym' | xargs)" "fresh grown even odd"
	equal "$(pd-format --json table | jq -rs 'flatten[].sym' | xargs)" "fresh rare blip grown steady odd even"
}

@test "a note says which input it is about" {
	printf '#note\tlost\tsamples were lost\tcount=%s\n' 1000 >>old
	printf '#note\tlost\tsamples were lost\tcount=%s\n' 7 >>new
	run -0 --separate-stderr pd-blockdiff -c delta old new
	contains "${stderr_lines[0]}" "OLD: 1000 samples were lost"
	contains "${stderr_lines[1]}" "NEW: 7 samples were lost"
	run -0 --separate-stderr pd-blockdiff -q -c delta old new
	equal "$stderr" ""
	contains "$output" $'#note\tlost\tNEW: 7 samples'
}

@test "long inputs keep their own samples and notes, through pipes of either kind" {
	long() {
		printf '#note\tlost\tsamples were lost\tcount=%d\n' "$1"
		awk -v line="$(sample prog 1 "$2")" -v count="$1" 'BEGIN { while (count--) print line }'
	}
	long 50000 f >old
	long 30000 g >new
	run -0 pd-blockdiff -q -c delta old new
	equal "$(columns sym delta <<<"$output" | xargs)" 'g 100.00 f -100.00'
	contains "$output" 'OLD: 50000 samples were lost'
	contains "$output" 'NEW: 30000 samples were lost'
	equal "$(pd-blockdiff -q -c delta <(cat old) <(cat new))" "$output"
	mkfifo first second
	timeout 60 sh -c 'cat old >first && cat new >second' 3>&- &
	equal "$(timeout 60 pd-blockdiff -q -c delta first second)" "$output"
}

@test "one input may be standard input, and a failure leaves -o alone" {
	equal "$(pd-blockdiff -c delta - new <old)" "$(pd-blockdiff -c delta old new)"
	echo before >table
	run -1 pd-blockdiff -c delta -o table old missing
	contains "$output" missing
	equal "$(<table)" before
	run -1 pd-blockdiff -c delta --comms nobody old new
	contains "$output" "OLD (old) has no samples"
}

@test "wrong usage is one line and status 2" {
	local wrong=("old" "old new old" "- -" "--old old" "--old old new" "-c sum old new"
		"-c wdiff old new" "-c wdiff:1 old new" "-c wdiff:0,1 old new" "-s sym old new"
		"--children old new"
		"-c delta --by function old new" "-c delta -s nothing old new"
		"-c delta -s symbol_from old new" "--order size old new" "--fail-over x old new")
	for arguments in "${wrong[@]}"; do
		read -ra words <<<"$arguments"
		run -2 pd-blockdiff "${words[@]}"
		equal "${#lines[@]}" 1
	done
}
