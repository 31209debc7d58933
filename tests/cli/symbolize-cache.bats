#!/usr/bin/env bats
# The cache between runs never changes a report, whatever state it is in.
# shellcheck disable=SC2154  # bats sets $stderr
load common
load symbolize
load demo-program

# The running kernel's hundredth function, and every thousandth after it.
kernel_samples() {
	local text address
	local kernel="kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0|0xffffffffa5000000|_text"
	text=$(awk '$3 == "_text" { print $1 }' /proc/kallsyms 2>/dev/null) || return 0
	((0x$text)) || return 0
	awk '$2 ~ /[tT]/ && NF == 3 && ++seen % 1000 == 100 { print $1 }' /proc/kallsyms |
		while read -r address; do
			at "$kernel|$(uname -r)" "$(printf 0x%x $((0x$address - 0x$text + 1)))" k
		done
}

# Standard error counts as part of a report.
reports() {
	{
		pd-symbolize --no-inline "$MADE/unwound" | pd-aggregate
		pd-decode "$MADE/perf.data" | pd-unwind | pd-symbolize | pd-aggregate -g
		pd-symbolize "$MADE/unwound" | pd-aggregate --sort sym,inline,srcline
		pd-symbolize --text <"$MADE/kernel" | grep -v '^#' || :
	} 2>&1
}

setup_file() {
	[ -x "$RECORDER" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	export MADE=$PWD PERF_BUILDID_DIR=$PWD/none
	cc -O2 -g -gz -Wl,--build-id -o demo "$EXAMPLES/demo.c"
	record_demo --stack 8192 --every 23 --jitter 11
	pd-decode perf.data | pd-unwind -o unwound
	kernel_samples >kernel
	reports >expected
	contains "$(<expected)" divides
}

setup() {
	setup_with_recorder
	export PD_CACHE_DIR=$PWD/made/cache
}

reports_are_unchanged() {
	reports >actual
	same_as "$MADE/expected" <actual
}

entries() {
	find "$PD_CACHE_DIR" -mindepth 1 -printf "%f ${1-}\n" | sort
}

# Runs again, and fails unless every entry was used and none was made.
all_are_used() {
	local before
	before=$(entries %i)
	# The links keep the inode numbers from being used again.
	ln "$PD_CACHE_DIR"/* "$(mktemp -d -p .)"
	touch -d 2001-01-01 "$PD_CACHE_DIR"/*
	reports_are_unchanged
	equal "$(entries %i)" "$before"
	equal "$(find "$PD_CACHE_DIR" -type f -mtime +1)" ""
}

@test "a warm run uses the entries of a cold one, and both report as without a cache" {
	reports_are_unchanged
	contains "$(entries)" dwarf
	all_are_used
}

@test "the running kernel's symbols are kept" {
	[[ -s $MADE/kernel ]] || skip "kernel addresses are hidden"
	lacks "$(stacks <"$MADE/kernel" | head -n 1)" +0x
	contains "$(entries)" kallsyms-
}

# flip FILE OFFSET
flip() {
	local byte
	byte=$(od -An -tu1 -j "$2" -N1 "$1")
	printf '%b' "\\x$(printf %x $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# damage HOW FILE OTHER_ENTRY
damage() {
	local size
	size=$(stat -c %s "$2")
	case $1 in
	emptied) : >"$2" ;;
	cut) truncate -s $((size / 2)) "$2" ;;
	extended) echo >>"$2" ;;
	zeroed) truncate -s 0 "$2" && truncate -s "$size" "$2" ;;
	start) flip "$2" 16 ;;
	middle) flip "$2" $((size / 2)) ;;
	key) flip "$2" $((size - 20)) ;;
	swapped) cp "$3" "$2" ;;
	shared) chmod g+w "$2" ;;
	link) ln -sf "$PWD/sound/${2##*/}" "$2" ;;
	fifo) rm "$2" && mkfifo "$2" ;;
	esac
}

@test "damaged entries are passed over and rebuilt" {
	reports_are_unchanged
	cp -a "$PD_CACHE_DIR" sound
	sound=$(entries '%y %m')
	for how in emptied cut extended zeroed start middle key swapped shared link fifo; do
		echo "$how"
		others=(sound/*)
		other=${others[-1]}
		for entry in "$PD_CACHE_DIR"/*; do
			damage $how "$entry" "$other"
			other=sound/${entry##*/}
		done
		reports_are_unchanged
		equal "$(entries '%y %m')" "$sound"
		diff -r sound "$PD_CACHE_DIR"
	done
}

@test "eight runs fill one cache at once" {
	runs=()
	for run in {1..8}; do
		reports >"report.$run" &
		runs+=($!)
	done
	for run in {1..8}; do
		wait "${runs[run - 1]}"
		same_as "$MADE/expected" <"report.$run"
	done
	all_are_used
}

@test "a program with other DWARF under the same build-id gets an entry of its own" {
	build_inline -gz -Wl,--build-id=0x0123456789abcdef
	has_chain
	sed s/leaf_inl/leaf_two/g "$INLINE" >symbolize-inline.c
	INLINE=symbolize-inline.c build_inline -gz -Wl,--build-id=0x0123456789abcdef
	equal "$(stacks <in)" "${CHAIN/leaf_inl/leaf_two}"
	equal "$(entries | wc -l)" 2
}

@test "the folder and its entries are private" {
	umask 0
	reports_are_unchanged
	equal "$(stat -c %a made made/cache | xargs)" "700 700"
	equal "$(stat -c %a "$PD_CACHE_DIR"/* | sort -u)" 600
}

@test "a cache that cannot be used costs one warning" {
	build_inline -gz
	mkdir -m 777 open
	for setting in PD_CACHE_DIR={open,prog,prog/below} PD_CACHE_SIZE={-1,4G}; do
		run -0 --separate-stderr env "$setting" pd-symbolize --text in
		contains "$output" "$CHAIN"
		equal "$(wc -l <<<"$stderr")" 1
		contains "$stderr" "pd-symbolize: the cache is off: "
		contains "$stderr" "${setting#*=}"
	done
	equal "$(ls -A open)" ""
}

@test "the cache keeps to its size, and deletes nothing but its entries" {
	mkdir -p "$PD_CACHE_DIR"
	chmod 700 "$PD_CACHE_DIR"
	old=$PD_CACHE_DIR/old-1-0123456789abcdef.pdcache
	truncate -s 1M "$old" "$PD_CACHE_DIR/notes"
	touch -d 2001-01-01 "$PD_CACHE_DIR"/*
	PD_CACHE_SIZE=0 reports_are_unchanged
	equal "$(entries | wc -l)" 2
	PD_CACHE_SIZE=1 reports_are_unchanged
	[[ ! -e $old && -e $PD_CACHE_DIR/notes ]]
	(($(cat "$PD_CACHE_DIR"/*.pdcache | wc -c) <= 1 << 20))
}

@test "nothing is written unless PD_CACHE_DIR names a folder" {
	mkdir empty
	cd empty
	export HOME=$PWD TMPDIR=$PWD XDG_CACHE_HOME=$PWD
	PD_CACHE_DIR='' reports | same_as "$MADE/expected"
	unset PD_CACHE_DIR
	reports | same_as "$MADE/expected"
	equal "$(ls -A)" ""
}
