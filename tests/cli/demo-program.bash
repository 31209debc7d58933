# For the tests of whole pipelines: examples/demo.c, and recordings of it that need no perf.

export TOOLS='pd-decode pd-unwind pd-symbolize pd-aggregate pd-blockdiff pd-format'
export EXAMPLES=$ROOT/examples

# bats cannot skip from setup_file, so that returns early and each test is skipped here.
setup() { setup_with_recorder; }

# record_demo ARGUMENT...: builds the program in the current folder, and runs the recorder on it.
record_demo() {
	[[ -e demo ]] || cc -O2 -g -o demo "$EXAMPLES/demo.c"
	"$RECORDER" "$@" ./demo 300 >/dev/null
}

# symbolized RECORDING [OPTION]...
symbolized() {
	pd-decode "$1" | pd-unwind | pd-symbolize "${@:2}"
}

# weight: the samples and the period of the rows of the table on standard input.
weight() {
	columns samples period | awk '{ n += $1; period += $2 } END { printf "%.0f %.0f\n", n, period }'
}

# same_as FILE: standard input is; if not, shows how it begins to differ.
same_as() {
	diff "$1" - | sed -n 1,12p
}
