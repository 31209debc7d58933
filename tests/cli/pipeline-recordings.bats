# The whole pipeline on what perf itself records, of programs whose stacks are known.
load common
load demo-program

setup_file() {
	export CASES=$BATS_FILE_TMPDIR/cases
	cc -O1 -g -o "$CASES" "$ROOT/tests/programs/pipeline-cases.c"
}

# record_case NAME [OPTION]...
record_case() {
	need_perf
	record -e cpu-clock -F 499 --call-graph "${CALL_GRAPH:-dwarf}" "${@:2}" "$CASES" "$1"
}

# fold [OPTION]...: perf.data into the files `folded` and `messages`.
fold() {
	{ symbolized perf.data | pd-format --folded --weight samples "$@" >folded; } 2>messages
}

# holds PERCENT FRAMES: that many of the folded samples, at least, have this run of frames.
holds() {
	frames=$2 awk -v least="$1" '
		{ all += $NF; count = $NF; sub(/ [0-9]+$/, "") }
		index(";" $0 ";", ";" ENVIRON["frames"] ";") { found += count }
		END { exit !(found && 100 * found >= least * all) }' folded && return
	printf 'under %s%% of these have %s:\n' "$1" "$2"
	sed -n 1,20p folded
	return 1
}

@test "totals, and the counts of the hottest functions, equal perf's" {
	record_case truncated
	HOME=$PWD perf report --stdio --no-inline --no-children -g none --sort sym \
		--fields sample,period,sym 2>/dev/null | awk '$3 ~ /^\[.\]$/ { print $1, $2, $4 }' >theirs
	symbolized perf.data | pd-aggregate -q --sort sym >ours
	equal "$(weight <ours)" "$(awk '{ n += $1; sum += $2 } END { printf "%d %.0f", n, sum }' theirs)"
	equal "$(columns samples period sym <ours | sed -n 1p)" "$(grep ' inner$' theirs)"
}

@test "a live recording is read from perf's pipe" {
	record_case plain -o - | tee perf.data | symbolized - | pd-format --folded --weight samples >live
	fold
	holds 70 'main;outer;inner'
	same_as folded <live
}

@test "a compressed recording" {
	need_perf
	need_perf_zstd
	record_case plain -z
	fold
	holds 70 'main;outer;inner'
}

@test "a stack of 300 frames is whole" {
	record_case deep
	fold
	holds 30 "main;$(printf 'down;%.0s' {1..300})inner"
}

@test "a thread's name may hold every separator" {
	record_case comm
	fold
	holds 70 'main;outer;inner'
	equal "$(symbolized perf.data --text | pd-aggregate --sort comm | grep -v '^#' | sed -n 1p | cut -f4)" \
		'a;b 12\t3.4:\nc'
	contains "$(<folded)" 'a:b 12'
}

@test "two events keep their own samples and weights" {
	record_case faults -e page-faults/period=64/u
	fold --event cpu-clock
	holds 50 'main;outer;inner'
	fold --event page-faults/period=64/u
	holds 80 'main;touch'
	read -r overhead samples period < <(symbolized perf.data | pd-aggregate --sort event |
		columns overhead samples period event | sed -n 's/ page-faults.*//p')
	equal "$overhead $period" "100.00 $((samples * 64))"
}

@test "a stack goes on above the vDSO" {
	record_case vdso
	# outer() asks the time too, now and then.
	symbolized perf.data | pd-format --folded --weight samples --dsos '[vdso]' | grep -v ';main;outer;' >folded
	holds 95 'main;ask_the_time'
}

@test "stacks that outgrow the copy are reported, with a size that cures them" {
	record_case truncated
	fold
	holds 30 'main;outer;inner'
	holds 30 'big;inner'
	lacks "$(<folded)" 'main;big;inner'
	[[ $(<messages) =~ dwarf,[0-9]+ ]]
	CALL_GRAPH=${BASH_REMATCH[0]} record_case truncated
	fold
	holds 30 'main;big;inner'
}

@test "lost samples are reported by the last stage, once" {
	record_case lost -m 16
	fold
	holds 1 'main;unheard;inner'
	equal "$(grep -ci '^pd-format: .*lost' messages) $(grep -ci lost messages)" "1 1"
}

@test "a killed recording gives its samples and a warning, or fails with --strict" {
	need_perf
	run -137 record -e cpu-clock -F 499 --call-graph dwarf -m 64 "$CASES" killed
	fold
	holds 50 'main;outer;inner'
	[ -s messages ]
	run -1 pd-decode --strict -o stream perf.data
}

@test "C++ overloads stay apart, and template arguments whole" {
	need g++
	g++ -O0 -g -o names "$ROOT/tests/programs/pipeline-names.cc"
	"$RECORDER" --stack 8192 --every 10 ./names
	fold
	holds 40 'main;work(int);(anonymous namespace)::Call<int (int, int)>::operator()(long);inner(long)'
	holds 40 'main;work(double);inner(long)'
}
