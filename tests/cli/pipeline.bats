# What holds for the six tools together, and for each of them alike.
# shellcheck disable=SC2154,SC2086  # bats sets $stderr; a stage is split into its words
load common
load demo-program

setup_file() {
	[ -x "$RECORDER" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	record_demo --stack 8192 --every 23 --jitter 11
	record_demo --branches 16 --call-chain --event cycles --every 90 --jitter 40 -o branches.data
	pd-decode perf.data -o decoded
	pd-unwind decoded -o unwound
	pd-symbolize unwound -o named
	symbolized branches.data -o branches
	pd-aggregate -g named -o table
	export MADE=$PWD
}

# with TOOL INPUT [OPTION]...: pd-blockdiff gets a good stream for its other side.
with() {
	if [[ $1 == pd-blockdiff ]]; then
		"$1" "${@:3}" "$MADE/branches" "$2"
	else
		"$1" "${@:3}" "$2"
	fi
}

good_input() {
	case $1 in
	pd-decode) echo "$MADE/perf.data" ;;
	pd-unwind) echo "$MADE/decoded" ;;
	pd-symbolize) echo "$MADE/unwound" ;;
	pd-format) echo "$MADE/table" ;;
	*) echo "$MADE/branches" ;;
	esac
}

# refuses STATUS WORD TOOL INPUT [OPTION]...: with one line, which holds WORD, and no result.
refuses() {
	echo "${*:3}"
	run "-$1" --separate-stderr with "${@:3}"
	equal "${#stderr_lines[@]}: ${stderr%%:*}" "1: $3"
	contains "$stderr" "$2"
	equal "$output" ""
}

@test "--text between any two stages changes no result" {
	through() {
		pd-decode $2 "$MADE/$1" | pd-unwind $3 | pd-symbolize $4 >stream
		pd-aggregate --sort comm,dso,sym,inline,srcline,stop --children -g stream
		pd-aggregate --samples $5 stream | pd-format --folded
		pd-format --script stream
		[[ $1 == branches.data ]] || return 0
		pd-aggregate --branch-history stream
		pd-aggregate -b stream
		pd-blockdiff "$MADE/branches" stream
	}
	for recording in perf.data branches.data; do
		through $recording >binary
		contains "$(<binary)" divides
		through $recording --text | same_as binary
		through $recording '' --text | same_as binary
		through $recording '' '' --text | same_as binary
		through $recording '' '' '' --text | same_as binary
		through $recording --text --text --text --text | same_as binary
	done
}

@test "symbolized lines can be dropped, sorted and rewritten, without their # lines" {
	pd-symbolize --text "$MADE/unwound" >text
	pd-aggregate --sort sym "$MADE/named" | columns samples period sym >expected
	awk -F'\t' '$6 == "demo"' text | pd-aggregate --sort sym | columns samples period sym >got
	diff expected got
	grep -v '^#' text | sort -r | pd-aggregate --sort sym | columns samples period sym | same_as expected
	equal "$(awk -F'\t' -v OFS='\t' '$9 == "is_prime" { $6 = "edited"; print }' text |
		pd-aggregate --sort comm | columns samples period comm)" \
		"$(sed -n 's/ is_prime$/ edited/p' expected)"
}

@test "every stage keeps the total weight, whichever are left out" {
	for recording in perf.data branches.data; do
		pd-decode "$MADE/$recording" >decoded
		expected=$(pd-decode --text "$MADE/$recording" |
			awk -F'\t' '!/^#/ { n++; period += $7 } END { printf "%d %.0f\n", n, period }')
		((${expected% *} > 100))
		for stages in cat pd-unwind pd-symbolize 'pd-unwind | pd-unwind | pd-symbolize | pd-symbolize' \
			'pd-symbolize | pd-unwind | pd-symbolize' 'pd-unwind | pd-aggregate --samples | pd-symbolize' \
			'pd-unwind | pd-symbolize | pd-aggregate --samples | pd-aggregate --samples'; do
			echo "$recording: $stages"
			eval "<decoded $stages" >stream
			equal "$(pd-aggregate stream | weight)" "$expected"
			equal "$(pd-format --folded stream | awk '{ sum += $NF } END { printf "%.0f", sum }')" \
				"${expected#* }"
		done
	done
}

@test "a stage run twice, or out of order, gives the same report" {
	pd-aggregate -g "$MADE/named" >expected
	pd-unwind "$MADE/named" | pd-symbolize | pd-aggregate -g | same_as expected
	pd-symbolize "$MADE/decoded" | pd-unwind | pd-symbolize | pd-aggregate -g | same_as expected
}

@test "a saved stream is analysed without the binaries, and a healthy one in silence" {
	record_demo --stack 8192 --every 50
	symbolized perf.data >saved 2>messages
	rm demo perf.data
	pd-aggregate --sort sym -g saved 2>>messages | pd-format >report 2>>messages
	contains "$(<report)" count_twin_primes
	equal "$(<messages)" ""
}

@test "| head ends a pipeline quietly, whether SIGPIPE is ignored or not" {
	record_demo --call-chain --every 7 --samples 50000
	for disposition in - ''; do
		for last in 'pd-symbolize --text' 'pd-format --script' \
			'pd-aggregate --sort time --time-quantum 1ns'; do
			(
				# shellcheck disable=SC2064
				trap "$disposition" PIPE
				symbolized perf.data | $last | head -n 1
			) >first 2>messages || true
			equal "$last: $(wc -l <first) $(<messages)" "$last: 1 "
		done
	done
}

@test "a full disk is an error in every tool" {
	full() {
		"$@" >/dev/full
	}
	for tool in $TOOLS; do
		for command in "with $tool $(good_input $tool)" "$tool --help"; do
			echo "$command"
			run -1 --separate-stderr full $command
			contains "$stderr" "$tool: "
			contains "$stderr" "No space left"
		done
	done
}

@test "a stage that dies gives no report, however many stages follow" {
	for cut in 0 9 $(($(stat -c %s "$MADE/decoded") / 2)) -1; do
		head -c "$cut" "$MADE/decoded" >partial
		for last in pd-aggregate 'pd-aggregate | pd-format' 'pd-format --folded' \
			'pd-aggregate --samples | pd-aggregate' "pd-blockdiff -c delta $MADE/named -"; do
			for text in '' --text; do
				echo "$cut bytes, $text, $last"
				# Without pipefail: the last stage must notice by itself.
				run -1 --separate-stderr sh -c "pd-unwind partial | pd-symbolize $text | $last"
				equal "$output" ""
			done
		done
	done
}

@test "-o leaves the old file alone when a tool fails, and replaces it otherwise" {
	mkdir out
	for tool in $TOOLS; do
		echo old >out/result
		head -c -5 "$(good_input $tool)" >partial
		run -1 with $tool partial --strict -o out/result
		equal "$tool: $(ls -A out) $(<out/result)" "$tool: result old"
		with $tool "$(good_input $tool)" -o out/result
		with $tool "$(good_input $tool)" | cmp - out/result
	done
}

@test "a missing, empty or foreign input gets one line and status 1 from every tool" {
	touch empty
	mkdir folder
	echo 'Dear reader, this is no profile.' >letter
	for tool in $TOOLS; do
		for input in missing empty folder letter "$MADE/demo"; do
			refuses 1 "$input" $tool "$input"
			[[ $tool != pd-format ]] || refuses 1 "$input" $tool "$input" --flamegraph
		done
	done
}

@test "a recording given to a later stage gets the advice to run pd-decode" {
	for tool in ${TOOLS#pd-decode}; do
		refuses 1 pd-decode $tool "$MADE/perf.data"
	done
}

@test "wrong usage gets one line and status 2 from every tool" {
	for tool in $TOOLS; do
		refuses 2 --frobnicate $tool "$(good_input $tool)" --frobnicate
		refuses 2 --pid $tool "$(good_input $tool)" --pid one
		refuses 2 Z $tool "$(good_input $tool)" -Z
	done
}

@test "every tool has --version, and a manual that holds every flag of its --help" {
	for tool in $TOOLS; do
		[[ $($tool --version) =~ ^$tool\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
		flags=$($tool --help | grep -E '^ {1,6}-' | grep -oE -- '--[a-z][a-z-]+' | sort -u)
		contains "$flags" --strict
		# mdoc writes --name as "Fl -name" or "Fl Fl name".
		manual=$(sed -E 's/\\-/-/g; s/Fl (-|Fl )/--/g' "$ROOT/man/$tool.1" "$ROOT/man/pd.7")
		for flag in $flags; do
			grep -qE -- "$flag([^a-z-]|\$)" <<<"$manual" || echo "$tool $flag" >>undocumented
		done
	done
	equal "$(cat undocumented 2>/dev/null)" ""
}
