#!/usr/bin/env bats
# Stacks and names of generated code, from a toy compiler whose true stack is known.
# shellcheck disable=SC2154
load common
load unwind
load runtimes

WHOLE='complete main;enter;caller;leaf'

setup_file() {
	export JIT=$BATS_FILE_TMPDIR/jit
	gcc -O1 -fno-omit-frame-pointer "$PROGRAMS/runtimes-jit.c" -o "$JIT"
}

@test "code that keeps frame pointers is whole, by its perf map or its jitdump" {
	for how in map dump; do
		profile_dwarf "$JIT" $how
		equal "$usual" "$WHOLE"
		equal "$told" ""
	done
}

@test "a frame pointer that is the caller's is not followed, and the report says why" {
	profile_dwarf "$JIT" frameless
	equal "$usual" "no-unwind-info leaf"
	contains "$told" "keep frame pointers, or write a jitdump"
	lacks "$told" "debug file"
}

@test "the instructions in a jitdump give the frame of such code" {
	profile_dwarf "$JIT" frameless dump
	equal "$usual" "$WHOLE"
}

@test "so does an unwinding record, where the instructions do not" {
	profile_dwarf "$JIT" tables dump
	equal "$usual" "$WHOLE"
	# The record's type becomes one that has no meaning.
	perl -0777 -pi -e 's/\x04(\0\0\0\x58\0\0\0)/\x7f$1/ or die' jit-*.dump
	analyse --search .
	equal "$usual" "no-unwind-info leaf"
}

@test "a chain that has skipped a JIT function is not called complete, if a jitdump shows that" {
	profile_chains "$JIT" dump
	equal "$usual" "$WHOLE"
	profile_chains "$JIT" frameless dump
	lacks "$usual" complete
	contains "$told" "--call-graph dwarf"
}

@test "with only a perf map, the table says that chains could not be checked" {
	profile_chains "$JIT" frameless
	contains "$(pd-aggregate -g run.pd)" "skips the caller of any JIT function that keeps none"
}

@test "Python's trampolines are stepped through" {
	profile_dwarf "$JIT" python
	equal "$usual" "complete main;enter;py::caller:app.py;interpret"
}

@test "a forked child has its parent's names, though it changes the code's protection" {
	for how in map dump; do
		profile_dwarf "$JIT" fork $how
		equal "$usual" "$WHOLE"
		equal "$told" ""
	done
}

@test "it has them as they stood at the fork, or is told that a perf map cannot show that" {
	profile_dwarf "$JIT" fork replace dump
	equal "$usual" "$WHOLE"
	profile_dwarf "$JIT" fork replace
	contains "$told" "ambiguous"
}

@test "a perf map names the code of a mapped file that is not ELF" {
	profile_dwarf "$JIT" file
	equal "$usual" "$WHOLE"
	equal "$(pd-aggregate --sort dso,sym run.pd | columns dso sym | sed -n 1p)" "module.dll leaf"
	rm perf-*.map
	analyse
	contains "$usual" "module.dll+0x"
}

@test "a container's map is matched by its addresses, with a warning, unless two fit" {
	profile_dwarf "$JIT"
	mv perf-*.map perf-1.map
	echo '1000 10 unrelated' >perf-2.map
	analyse --search .
	equal "$usual" "$WHOLE"
	contains "$told" "taken from ./perf-1.map"
	sed 's/leaf/other/' perf-1.map >perf-3.map
	analyse --search .
	[[ $usual == *'+0x'* && $usual != *leaf && $usual != *other ]]
}

@test "a running container's map is found under its own root, by its own pid" {
	need unshare
	unshare -rmpf true || skip "namespaces are not allowed here"
	mkfifo hold
	# shellcheck disable=SC2016
	unshare -rmpf --kill-child sh -c 'exec 3<hold; mount -t tmpfs none /tmp &&
		echo "1000 10 contained" >/tmp/perf-$$.map && echo ready && read -r _ <&3' >ready 3>&- &
	exec 4>hold
	eventually test -s ready
	pid=$(xargs <"/proc/$!/task/$!/children")
	name=$(DSO=jit sample prog 1 jit+0x1004 'frames=1|0x1004|-' "modules=jit|jit|//anon|-|$pid" |
		pd-symbolize --text | grep -v '^#' | cut -f9)
	exec 4>&-
	wait $! || true
	equal "$name" contained
}

@test "each runtime is told its own flag, and not to install debug files" {
	while read -r name flag; do
		cp "$JIT" "$name"
		profile_dwarf "./$name"
		rm perf-*.map
		analyse
		contains "$told" "$flag"
		lacks "$told" "debug"
	done <<-'END'
		node --perf-basic-prof
		libjvm.so -XX:+DumpPerfMapAtExit
		python3.13 -X perf
		libcoreclr.so DOTNET_PerfMapEnabled=1
	END
}
