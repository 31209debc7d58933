#!/usr/bin/env bats
# pd-decode's command line, on recordings that need no perf.
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -o loop "$ROOT/tests/programs/recorder-loop.c"
	"$RECORDER" -g --samples 100 -o small.data ./loop
	"$RECORDER" -s 8192 --samples 12000 -o large.data ./loop
	export SMALL=$PWD/small.data LARGE=$PWD/large.data
}

count_samples() {
	grep -vc '^#'
}

# Only the name of the recording may differ.
unnamed() {
	sed 's/^#origin\trecording=[^\t]*/#origin/'
}

@test "a file reads the same by name, on standard input and through a pipe" {
	pd-decode --text "$SMALL" | unnamed >named
	equal "$(count_samples <named)" 100
	pd-decode --text <"$SMALL" | unnamed | cmp - named
	pd-decode --text - < <(cat "$SMALL") | unnamed | cmp - named
}

@test "a recording compressed by gzip, xz or zstd reads the same" {
	need gzip xz zstd
	cp "$SMALL" packed
	pd-decode packed >plain
	for tool in gzip xz zstd; do
		"$tool" -c "$SMALL" >packed
		pd-decode packed | cmp - plain
	done
}

@test "the copy of a piped file goes to TMPDIR and leaves nothing there" {
	mkdir spool
	TMPDIR=spool pd-decode -o out < <(cat "$SMALL")
	equal "$(ls -A spool)" ""
	TMPDIR=absent run -1 pd-decode -o out < <(cat "$SMALL")
	contains "$output" "cannot keep a copy of standard input in absent"
}

@test "several recordings make one stream" {
	equal "$(pd-decode "$SMALL" "$SMALL" | pd-aggregate --sort comm | columns samples comm)" "200 loop"
}

@test "selection flags choose samples" {
	equal "$(pd-decode --text --comms loop "$SMALL" | count_samples)" 100
	equal "$(pd-decode --stats --comms other "$SMALL" | grep ^samples)" $'samples\t0'
	run -1 --separate-stderr pd-decode --event absent "$SMALL"
	contains "${stderr:?}" instructions
}

@test "--header describes the machine, the events and the build-ids" {
	need readelf
	id=$(readelf -n "$BATS_FILE_TMPDIR/loop" | sed -n 's/.*Build ID: //p')
	run -0 pd-decode --header "$SMALL"
	contains "$output" $'container\tfile\nbyte-order\tlittle-endian\n'
	contains "$output" $'arch\tx86_64\n'
	contains "$output" CALLCHAIN
	contains "$output" $'build-id\t'"$id"$'\t'"$BATS_FILE_TMPDIR/loop"
}

@test "--stats counts records and samples" {
	run -0 pd-decode --stats "$SMALL"
	contains "$output" $'records\tSAMPLE\t100\n'
	contains "$output" $'\tsamples=100\tperiod=100\n'
	contains "$output" $'\nlost\t0\n'
}

@test "a missing, empty or foreign file gets one line and status 1" {
	: >empty
	echo words >text
	pd-decode -o decoded "$SMALL"
	for problem in "absent:cannot open absent" "empty:empty is empty" \
		"text:text is not a perf.data" "decoded:already decoded" ".:is a directory"; do
		run -1 --separate-stderr pd-decode "${problem%%:*}"
		contains "${stderr:?}" "${problem#*:}"
		equal "$(wc -l <<<"$stderr")" 1
	done
	run -2 pd-decode --no-such-flag
}

@test "damage is told once, by the last stage" {
	head -c "$(($(wc -c <"$SMALL") / 2))" "$SMALL" >cut.data
	pd-decode cut.data 2>first | pd-aggregate --sort comm >table 2>last
	equal "$(cat first)" ""
	equal "$(grep -c 'cut.data is damaged' last)" 1
	contains "$(cat last)" "$(columns samples <table) samples were salvaged"

	run -0 pd-decode -o out cut.data
	contains "$output" "pd-decode: cut.data is damaged"
	run -0 pd-decode -q -o out cut.data
	equal "$output" ""
}

@test "--strict makes damage an error, with no end mark and no file" {
	head -c -20 "$SMALL" >cut.data
	run -1 pd-decode --strict --text cut.data
	contains "$output" "cut.data is damaged"
	lacks "$output" "#end"
	run -1 pd-decode --strict -o out cut.data
	[ ! -e out ]
	pd-decode --strict -o out "$SMALL"
}

@test "a closed pipe ends it quietly, and a full disk is an error" {
	{ pd-decode --text "$LARGE" 2>messages || true; } | head -n 1
	equal "$(cat messages)" ""
	run -1 pd-decode -o /dev/full "$SMALL"
	contains "$output" "No space left"
}

@test "a file that does not fit in the address space is read instead of mapped" {
	need_plain_build
	[ "$(wc -c <"$LARGE")" -gt 90000000 ]
	pd-decode --text "$LARGE" | cksum >mapped
	(ulimit -v 65536 && pd-decode --text "$LARGE") | cksum | cmp - mapped
}

@test "the pages of a mapped file are given back" {
	need_plain_build
	need /usr/bin/time
	/usr/bin/time -o kilobytes -f %M pd-decode -o /dev/null "$LARGE"
	[ "$(cat kilobytes)" -lt 60000 ]
}

@test "progress appears on a terminal after a second, and only there" {
	need script
	slow="{ head -c 200 '$SMALL'; sleep 2.5; tail -c +201 '$SMALL'; } | pd-decode -o out"
	TERM=xterm script -qec "$slow" /dev/null >slow.terminal </dev/null &
	TERM=xterm script -qec "$slow.quiet -q" /dev/null >quiet.terminal </dev/null &
	TERM=xterm sh -c "$slow.plain" 2>slow.file
	wait
	contains "$(cat slow.terminal)" "pd-decode: receiving the recording"
	equal "$(tail -c 4 slow.terminal)" $'\r\e[K'
	equal "$(cat quiet.terminal slow.file)" ""
}

# while_read COMMAND...: runs it once pd-decode has started on live.data, and sets the status.
while_read() {
	cp "$LARGE" live.data
	mkfifo stream
	pd-decode --text live.data >stream 2>messages &
	{
		head -c 1 >/dev/null
		"$@"
		tail -n 5 >rest
	} <stream
	status=0
	wait $! || status=$?
	rm stream
}

@test "a recording that changes while it is read is an error, unless it only grows" {
	while_read truncate -s 0 live.data
	contains "$(cat messages)" "shrank"
	equal "$status" 1
	lacks "$(cat rest)" "#end"

	while_read dd if=/dev/zero of=live.data bs=1 seek=50000000 count=8 conv=notrunc status=none
	contains "$status $(cat messages)" "1 pd-decode: live.data was rewritten while"
	lacks "$(cat rest)" "#end"

	while_read truncate -s +100 live.data
	contains "$status $(cat rest)" "it grew while it was being read"
	equal "$status" 0

	while_read mv live.data live.data.old
	equal "$status $(cat messages)" "0 "
}

@test "the copy of a piped file stops at a limit" {
	(($(df --output=avail "${TMPDIR:-/tmp}" | tail -n 1) > 2000000)) || skip "TMPDIR has under 2 GB"
	run -1 pd-decode -o out < <(cat "$SMALL" /dev/zero)
	contains "$output" "over 1 GB longer than its header says"
}

@test "a lack of memory is not called damage" {
	need_plain_build
	need xz zstd
	xz -T1 --lzma2=preset=0,dict=128MiB <"$SMALL" >packed.xz
	zstd --long=27 < <(cat "$SMALL") >packed.zst
	for file in packed.xz packed.zst; do
		run -1 bash -c "ulimit -v 100000 && pd-decode -o out $file"
		equal "$output" "pd-decode: out of memory"
	done
}

@test "a full TMPDIR is named as such, by both stages that use it" {
	unshare -m true 2>/dev/null || skip "namespaces are not allowed here"
	mkdir small
	when_full() { TMPDIR=small unshare -m sh -c "mount -t tmpfs -o size=8k tmpfs small && $1"; }
	run -1 when_full "cat '$LARGE' | pd-decode -o out"
	contains "$output" "cannot keep a copy of standard input in small: it would take nearly all the free space"
	pd-decode -o decoded "$LARGE"
	run -1 when_full "pd-unwind --stitch -o out decoded"
	contains "$output" "temporary file in small: No space left on device; set TMPDIR"
}
