#!/usr/bin/env bats
# The chains of perf record -g, from code with and without frame pointers.
load common
load unwind

KEEP=-fno-omit-frame-pointer
OMIT=-fomit-frame-pointer

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[[ $(uname -m) == x86_64 ]] || skip "not an x86-64 machine"
	need_perf
}

# build COMPILER FLAG...: prog, with a library that has no frame pointers.
build() {
	"$1" -O2 $OMIT -DLIBRARY -shared -fPIC -o libback.so "$PROGRAMS/unwind-chains.c"
	"$1" -O2 -pthread -o prog "$PROGRAMS/unwind-chains.c" "${@:2}" "$PWD/libback.so"
}

# profile ARGUMENT...: of prog. Sets `usual` to the commonest stop reason and stack, and `told`.
profile() {
	record -e cpu-clock:u -g ./prog "$@" >/dev/null
	pd-decode perf.data | pd-unwind | pd-symbolize --no-inline --no-demangle -o samples
	usual=$(pd-unwind --text samples | stops_and_stacks | sed 's/\.[a-z]*\.[0-9]//g' | sort | uniq -c |
		sort -rn | awk 'NR == 1 { print $2, $3 }')
	told=$(pd-aggregate -g samples 2>&1 >/dev/null)
}

blames_prog() {
	[[ $told =~ \(no-frame-pointer\),\ ending\ in\ prog ]] || equal "$told" "a warning about prog"
}

@test "without frame pointers, the stack is cut and the report names the binary and both cures" {
	need clang
	for compiler in gcc clang; do
		build $compiler $OMIT
		for way in plain bare thread; do
			profile $way
			[[ $usual == "no-frame-pointer "*leaf && $usual != *";"* ]] || equal "$usual" "a leaf alone"
			blames_prog
			contains "$told" "$KEEP"
			contains "$told" "--call-graph dwarf"
		done
	done
}

@test "with frame pointers, programs and threads are complete, and nothing is said of them" {
	need clang
	for compiler in gcc clang; do
		build $compiler $KEEP
		for way in plain thread; do
			profile $way
			[[ $usual == "complete "*";outer;middle;leaf" ]] || equal "$usual" "a complete stack"
			lacks "$told" pointer
		done
	done
}

@test "a pipeline that leaves pd-unwind out is told to put it in, if its chains look wrong" {
	build gcc $OMIT
	profile plain
	contains "$(pd-decode perf.data | pd-aggregate -g 2>&1 >/dev/null)" "put pd-unwind after pd-decode"
	build gcc $KEEP
	profile plain
	equal "$(pd-decode perf.data | pd-aggregate -g 2>&1 >/dev/null)" ""
}

@test "a library without frame pointers ends the stack, and is the one that is named" {
	build gcc $KEEP
	profile library
	equal "$usual" "no-frame-pointer call_back;leaf"
	contains "$told" "ending in libback.so"
}

@test "the caller that a frameless leaf hides is put back, once" {
	build gcc $KEEP -momit-leaf-frame-pointer
	profile bare
	[[ $usual == "complete "*";main;outer;middle;bare_leaf" ]] || equal "$usual" "middle as well"
	equal "$told" ""
}

@test "if that caller was reached by a pointer, a report with callers says that one is missing" {
	build gcc $KEEP -momit-leaf-frame-pointer
	profile indirect-bare
	[[ $usual == "hidden-caller "*";main;outer;bare_leaf" ]] || equal "$usual" "no middle"
	contains "$told" "may skip a caller (hidden-caller), above frameless functions in prog"
	lacks "$told" pointer
	lacks "$(pd-aggregate samples 2>&1 >/dev/null)" hidden-caller
}

@test "stacks that were unwound from their bytes are not taken for chains" {
	build gcc $OMIT
	record -e cpu-clock:u --call-graph dwarf ./prog plain
	equal "$(pd-decode perf.data | pd-unwind | pd-unwind --text)" "$(pd-decode perf.data | pd-unwind --text)"
}

@test "the start of a C++ thread is a root" {
	g++ -O2 $KEEP -pthread -x c++ -o prog - <<-'END'
		#include <ctime>
		#include <thread>
		int main() {
			std::thread([] { while (clock() < CLOCKS_PER_SEC / 4) for (volatile int i = 0; i < 9000000;) i = i + 1; }).join();
		}
	END
	profile
	contains "$usual" "complete "
	lacks "$told" pointer
}

@test "Rust is judged by its own code, whatever its standard library keeps" {
	need rustc
	cat >prog.rs <<-'END'
		#[inline(never)]
		fn spin(pad: &mut [u64; 64]) {
			for i in 0..9_000_000 { unsafe { std::ptr::write_volatile(&mut pad[i & 63], 1) } }
			unsafe { if std::ptr::read_volatile(&pad[0]) == 2 { println!("never") } }
		}
		fn work() { let mut pad = [0; 64]; for _ in 0..40 { spin(&mut pad) } }
		fn main() { work(); std::thread::spawn(work).join().unwrap() }
	END
	rustc -O -C force-frame-pointers=yes prog.rs
	profile
	lacks "$told" pointer
	rustc -O -C force-frame-pointers=no prog.rs
	profile
	blames_prog
}

@test "Go keeps frame pointers on x86-64, though its tables do not say so, and none on i386" {
	need go
	cat >prog.go <<-'END'
		package main
		//go:noinline
		func sum(n int) int { if n < 2 { return n }; return sum(n-1) + sum(n-2) }
		func main() { println(sum(38)) }
	END
	export GOCACHE=$PWD/cache GOFLAGS=-buildvcs=false
	go build -o prog prog.go
	profile
	lacks "$told" pointer
	GOARCH=386 go build -o prog prog.go
	./prog || skip "cannot run 32-bit programs"
	profile
	blames_prog
}
