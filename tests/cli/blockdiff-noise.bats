# How often the gate and the intervals are wrong, on seeded recordings. PAIRS sets how many pairs.
load common
load blockdiff

setup() { setup_with_recorder; }

setup_file() {
	[[ -x $RECORDER ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -o div "$DIV"
	export PROGRAM=$PWD/div PAIRS=${PAIRS:-40}
}

# series NAME COUNT ARGUMENT...: streams NAME.1 to NAME.COUNT, with noise of about the size of the
# blocks themselves, half of it shared by neighbouring branches and samples.
series() {
	local i
	"$RECORDER" -o "$1" --recordings "$2" --branches 32 --every 307 --jitter 150 --samples 1000 \
		--start churn --noise 8 --phase-noise 8 "${@:3}" "$PROGRAM" 1000
	for ((i = 1; i <= $2; i++)); do
		pd-decode "$1.$i" | pd-symbolize -o "$1.$i"
	done
}

# alarms OLD NEW [RUNS]: in how many pairs of that many runs the gate fails.
alarms() {
	local runs=${3:-1} count=0 first i status flags
	for ((first = 1; first + runs - 1 <= PAIRS; first += runs)); do
		flags=() status=0
		for ((i = first; i < first + runs; i++)); do
			flags+=(--old "$1.$i" --new "$2.$i")
		done
		pd-blockdiff -q --fail-over 1 "${flags[@]}" >"table.$2.$first" || status=$?
		((status == 0 || status == 3)) || return
		count=$((count + status / 3))
	done
	echo "$count"
}

@test "noise raises at most 5% false alarms, and a regression of under 5% is caught in 95%" {
	series old "$PAIRS" --seed 1000
	series same "$PAIRS" --seed 2000
	series slow "$PAIRS" --seed 3000 --divide-cost 25
	false_alarms=$(alarms old same)
	caught=$(alarms old slow)
	size=$(cat table.slow.* | columns impact | awk -v n="$PAIRS" '{ sum += $1 } END { printf "%.1f", sum / n }')
	covered=$(cat table.same.* | columns delta ci95 old_count |
		awk '$3 > 100 { n++; inside += $1 ^ 2 <= $2 ^ 2 } END { printf "%d", 100 * inside / n }')
	echo "# of $PAIRS pairs: $false_alarms false alarms, $caught regressions of $size% caught; $covered% of intervals hold 0" >&3
	equal "${size%.*}" 4
	((false_alarms * 100 <= 5 * PAIRS && caught * 100 >= 95 * PAIRS))
	((covered >= 90 && covered < 100))
}

@test "what differs between runs fools one pair of them, but not several" {
	series old "$PAIRS" --seed 1000 --samples 300 --run-noise 6
	series same "$PAIRS" --seed 2000 --samples 300 --run-noise 6
	(($(alarms old same) * 100 > 10 * PAIRS))
	(($(alarms old same 4) * 4 * 100 <= 10 * PAIRS))
}
