# For the tests of the block diff. All cycles here are the recorder's modelled ones.

export DIV=$ROOT/examples/div.c

# branches OUTPUT ARGUMENT...: a symbolized stream of what the recorder sees.
branches() {
	"$RECORDER" -o "$1.data" --branches 32 --every 101 --jitter 50 --samples 500 "${@:2}"
	pd-decode "$1.data" | pd-symbolize -o "$1"
}

div_branches() {
	branches "$1" --start churn "${@:2}"
}

# changes: delta and match of the rows on standard input that changed or have no partner.
changes() {
	columns delta match | grep -v '^0.00 \(address\|source\)$' | sort -u | xargs
}
