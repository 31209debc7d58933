#!/usr/bin/env bats
# Code without tables, missing files, the other engines, and the options.
load common
load unwind

setup() { setup_with_recorder; }

# bats cannot skip from here.
setup_file() {
	[ "$(uname -m)" = x86_64 ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -o recursion "$PROGRAMS/unwind-recursion.c"
	"$RECORDER" -s 2048 -c 23 --jitter 11 --truth-text cut.truth -o cut.data ./recursion
}

use_cut_recording() {
	ln -s "$BATS_FILE_TMPDIR/cut.data" perf.data
	ln -s "$BATS_FILE_TMPDIR/cut.truth" truth
}

# callers PROGRAM-FLAGS LIBRARY-FLAGS [ARGUMENT]
callers() {
	# shellcheck disable=SC2086
	cc $2 -shared -fPIC -o libcall.so "$PROGRAMS/unwind-library.c"
	# shellcheck disable=SC2086
	cc $1 -o prog "$PROGRAMS/unwind-callers.c" -L. -lcall -Wl,-z,now,-rpath,"$PWD"
	"$RECORDER" -s 4096 --truth-text truth ./prog "${@:3}"
}

# Every stack is true as far as it goes, and is called complete only if it is.
never_wrong() {
	unwound "$@" | paste -d' ' - truth | awk '
		{ whole = $1 == "complete" }
		whole ? $2 != $3 : substr($3, length($3) - length($2) + 1) != $2 { print; wrong = 1 }
		END { exit wrong || !NR }'
}

stops() {
	unwound "$@" | cut -d' ' -f1 | sort -u | xargs
}

@test "generated code with a frame pointer, or with no frame, does not end the walk" {
	local flags kind
	for flags in -O0 -O2; do
		for kind in framed leaf; do
			callers "$flags" -O2 "$kind"
			is_true
		done
	done
}

@test "generated code without a frame pointer does not borrow its caller's" {
	callers -O0 -O2 opaque
	never_wrong
	equal "$(stops)" "complete no-unwind-info"
}

@test "a missing library without frame pointers ends the stack, and is named" {
	callers -O0 "-O2 -fomit-frame-pointer"
	rm libcall.so
	never_wrong
	equal "$(stops)" "complete no-binary"
	never_wrong --engine libdw
	never_wrong --engine libunwind
	run -0 bash -c 'pd-decode perf.data | pd-unwind | pd-aggregate --sort stop 2>&1 >/dev/null'
	contains "$output" "libcall.so"
	contains "$output" "--search"
}

@test "a missing library with frame pointers is walked through" {
	callers -O0 -O0
	rm libcall.so
	never_wrong
	unwound >found
	grep -q '^complete .*libcall.so.*libcall.so.*;prog' found
}

@test "--keep-stack lets a later run finish, and no later run makes a stack worse" {
	callers -O0 "-O2 -fomit-frame-pointer"
	mkdir elsewhere
	mv libcall.so elsewhere
	lacks "$(pd-decode perf.data | pd-unwind --text)" stack_bytes
	pd-decode perf.data | pd-unwind --keep-stack --text >kept
	equal "$(grep -c stack_bytes kept)" "$(grep -c stop=no-binary kept)"
	grep -q '^#note.*no-binary' kept

	pd-unwind --search elsewhere --text kept >finished
	equal "$(stops_and_stacks <finished)" "$(sed 's/^/complete /' truth)"
	run -1 grep '^#note.*no-binary' finished

	rm prog
	equal "$(pd-unwind --text kept | stops_and_stacks)" "$(stops_and_stacks <kept)"
}

@test "a cut stack is the true tail, and the size asked for is enough for the next frame" {
	use_cut_recording
	never_wrong
	equal "$(stops)" "complete truncated"
	pd-decode perf.data | pd-unwind --text | grep -o 'stack_needed=[0-9]*' | cut -d= -f2 |
		awk '$1 <= 2048 || $1 > 2048 + 400 { wrong = 1 } END { exit wrong || !NR }'
}

@test "--stitch completes most cut stacks, and truly" {
	use_cut_recording
	local cut stitched wrong
	cut=$(unwound | grep -c ^truncated)
	read -r stitched wrong < <(unwound --stitch | paste -d' ' - truth |
		awk '$1 == "stitched" { count++; wrong += $2 != $3 } END { print count + 0, wrong + 0 }')
	echo "$stitched of $cut stitched, $wrong wrong"
	[ "$cut" -gt 500 ]
	[ $((2 * stitched)) -ge "$cut" ]
	[ $((100 * wrong)) -lt "$stitched" ]
	equal "$(unwound --stitch | grep ^complete)" "$(unwound | grep ^complete)"
}

@test "--stitch leaves a stack alone when two callers fit it" {
	"$RECORDER" -s 2048 -c 23 --jitter 11 --truth-text truth "$BATS_FILE_TMPDIR/recursion" twins
	unwound --stitch | paste -d' ' - truth | awk '$1 == "stitched" && $2 != $3 { exit 1 }'
	equal "$(stops --stitch)" "complete stitched truncated"
}

@test "--stitch takes nothing from another thread, and passes notes on once" {
	use_cut_recording
	pd-decode --text perf.data | awk -F'\t' -v OFS='\t' '
		$1 == "#end" { print "#note", "lost", 7, "-", "samples were lost" }
		!/^#/ { $5 = NR } 1' >threads
	pd-unwind --text threads >plain
	pd-unwind --text --stitch threads | diff plain -
	grep -q $'^#note\tlost\t7' plain
}

@test "--max-stack keeps the innermost frames" {
	use_cut_recording
	equal "$(unwound --max-stack 3)" \
		"$(sed -E 's/.*;([^;]*;[^;]*;[^;]*)$/truncated \1/' truth)"
	lacks "$(pd-decode perf.data | pd-unwind --max-stack 3 --text)" stack_needed
	contains "$(sample a 1 'a;b;c' | pd-unwind --max-stack 2 --text)" $'\tb;c\t-\tstop=truncated\t'
}

@test "every engine and cache gives the same stacks" {
	use_cut_recording
	local expected engine cache
	expected=$(unwound | md5sum)
	for engine in fast libdw libunwind; do
		for cache in none global per-thread; do
			equal "$engine $cache $(unwound --engine $engine --cache $cache | md5sum)" \
				"$engine $cache $expected"
		done
	done
}

@test "--verify counts the stacks that differ, and shows where" {
	use_cut_recording
	run -0 bash -c 'pd-decode perf.data | pd-unwind --verify fast >/dev/null'
	equal "$output" \
		"pd-unwind: 0 of $(wc -l <truth) stacks (0.00%) differ between fast and fast without its cache"

	rm perf.data truth
	callers -O0 -O2 leaf
	run -0 bash -c 'pd-decode perf.data | pd-unwind --verify libdw >/dev/null'
	local differing
	differing=$(paste <(unwound) <(unwound --engine libdw) | awk -F'\t' '$1 != $2' | wc -l)
	[ "$differing" -ge 2 ] # libdw skips the caller of generated code that has no frame
	contains "${lines[0]}" "pd-unwind: $differing of $(wc -l <truth) stacks"
	contains "$output" "    fast: prog+0x"
	contains "$output" "    libdw: "
}

@test "--stats counts frames, hits and stop reasons" {
	use_cut_recording
	pd-decode perf.data | pd-unwind --stats --text 2>stats | stops_and_stacks >found
	count() { awk -v name="$1" '$1 == name { print $2 }' stats; }
	equal "$(count samples)" "$(wc -l <truth)"
	equal "$(count frames)" "$(tr ';' '\n' <found | wc -l)"
	equal "$(count truncated)" "$(grep -c ^truncated found)"
	equal $(($(count cache-hits) + $(count cache-misses))) "$(count frames)"
	[ "$(count cache-misses)" -lt 200 ]
	pd-decode perf.data | pd-unwind --stats --cache none 2>stats >/dev/null
	equal "$(count cache-hits)" 0
}

@test "a chain that was not found by frame pointers, and is true, passes untouched" {
	"$RECORDER" -g -c 500 "$BATS_FILE_TMPDIR/recursion"
	equal "$(pd-decode perf.data | pd-unwind --text)" "$(pd-decode --text perf.data)"
}

@test "a wrong engine or policy is misuse, and the right ones are listed" {
	run -2 pd-unwind --engine gdb
	contains "$output" "libunwind"
	run -2 pd-unwind --cache some
	contains "$output" "per-thread"
	run -2 pd-unwind --max-stack 0
}

@test "a real recording: kernel frames are joined, and threads outlive main" {
	need_perf
	cc -O2 -pthread -o prog "$PROGRAMS/unwind-threads.c"
	record -e cpu-clock -F 999 --call-graph dwarf ./prog
	pd-decode perf.data | named >found
	awk '/^complete .*;work;/ { good++ } END { exit !(NR > 50 && good > 0.9 * NR) }' found
	if pd-decode --text perf.data | grep -F '[kernel.kallsyms]' >/dev/null; then
		grep -q '^complete .*;work;[^;]*getppid[^;]*;' found
	fi
}

@test "a real 32-bit recording, whose vDSO is not to be had: system calls and signals" {
	need_perf
	cc -m32 -O2 -DIN_HANDLER -pthread -o prog "$PROGRAMS/unwind-threads.c" ||
		skip "cannot build 32-bit programs"
	./prog || skip "cannot run 32-bit programs"
	record -e cpu-clock -F 999 --call-graph dwarf,16384 ./prog
	pd-decode perf.data | named >found
	# The stub's last instructions cannot be recognised, and a sample often lands on one.
	awk '/^complete _start;.*;main;.*;handler;work(;|$)/ { good++; next }
		/^complete .*;work(;|$)/ { wrong = 1 }
		END { exit wrong || !(NR > 50 && good > 0.5 * NR) }' found
}

@test "damaged tables and stack bytes cost frames, never samples" {
	callers -O2 -O2
	pd-decode --text perf.data >samples
	local seed engine start size
	read -r start size < <(readelf -SW prog |
		awk '{ sub(/^.*\] /, "") } $1 == ".eh_frame" { print "0x" $4, "0x" $5 }')
	cp prog intact
	for seed in {1..12}; do
		perl -0777 -pe "srand $seed; for my \$i (1 .. 6) {
			substr(\$_, $start + rand $size, 1) = chr rand 128 }" intact >prog
		perl -pe "BEGIN { srand $seed } if (/stack_bytes=/) { my \$at = \$+[0];
			substr(\$_, \$at + rand 200, 1) = int rand 10 }" samples >damaged
		for engine in fast libdw; do
			pd-unwind --engine "$engine" --text damaged | stops_and_stacks >>"$engine.out"
		done
	done
	equal "$(wc -l <fast.out) $(wc -l <libdw.out)" \
		"$((12 * $(wc -l <truth))) $((12 * $(wc -l <truth)))"
	grep -q ^bad-frame fast.out
}
