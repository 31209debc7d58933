#!/usr/bin/env bats
# Go, whose own table has what stripping takes from other programs.
# shellcheck disable=SC2154
load common
load symbolize
load unwind
load runtimes

ROOTED='runtime.goexit;runtime.main;main.main'

setup_file() {
	need go
	export GOCACHE=$BATS_FILE_TMPDIR/cache GOFLAGS=-buildvcs=false CGO_ENABLED=0
	export WORK=$BATS_FILE_TMPDIR/work
	go build -o "$WORK" "$PROGRAMS/runtimes-work.go"
	go build -ldflags='-s -w' -o "$WORK-stripped" "$PROGRAMS/runtimes-work.go"
}

# The stack, file and line of every 53rd byte of a program's Go functions, as FILE gives them.
survey() {
	local shift
	shift=$(($(offset_of whole main.main) - $(address_of whole main.main)))
	go tool nm -size whole | perl -lane '
		BEGIN { ($file, $shift) = splice @ARGV }
		next unless $F[2] eq "T" && $F[3] =~ /^(main|os|runtime)\.\w+$/;
		for ($at = 0; $at < $F[1]; $at += 53) {
			$offset = sprintf "0x%x", hex($F[0]) + $at + $shift;
			print join "\t", 1, "e", 0, 1, 1, "c", 1, "p", ("p+$offset") x 2, "-",
				"frames=1|$offset|-", "modules=file|p|$ENV{PWD}/$file";
		}' -- "$1" "$shift" | pd-symbolize --text | grep -v '^#' | cut -f10,12
}

@test "a stripped program has its names, inlined functions and lines, whole to the root" {
	profile_dwarf "$WORK-stripped" spin
	equal "$usual" "complete $ROOTED;main.outer;main.leaf;main.step"
	equal "$(pd-aggregate --sort srcline run.pd | columns srcline | sed -n 1p)" runtimes-work.go:11
	equal "$told" ""
}

@test "stripping changes no name and no line, on any machine" {
	need llvm-strip
	for arch in amd64 386 arm64 s390x; do
		GOARCH=$arch go build -o whole "$PROGRAMS/runtimes-work.go"
		llvm-strip whole -o stripped
		survey whole >expected
		(($(grep -c '^[^+]*;' expected) > 500))
		survey stripped | diff - expected
	done
}

@test "the table's lines are those that Go's own addr2line gives" {
	cp "$WORK" whole
	cp "$WORK-stripped" stripped
	start=$(address_of whole main.main)
	for distance in {0..120..8}; do
		at "$(module stripped)" "$(offset_of whole main.main "$distance")"
	done | places | sed 's/.* //' >found
	for distance in {0..120..8}; do
		printf '%x\n' $((start + distance))
	done | go tool addr2line whole | sed -n 's|^/.*/||p' | diff found -
}

@test "with frame pointers, the caller of a frameless leaf is put back" {
	for program in "$WORK" "$WORK-stripped"; do
		profile_chains "$program" spin
		equal "$usual" "complete $ROOTED;main.outer;main.leaf;main.step"
	done
}

@test "a stack that ends at the switch to the system stack says so, and frame pointers cross it" {
	profile_dwarf "$WORK-stripped" trace
	contains "$usual" "stack-switch runtime.systemstack;"
	equal "$(stacks_of run.pd | grep '^complete .*systemstack' | grep -vcE '^complete runtime.(goexit|mstart|rt0_go)')" 0
	contains "$told" "(stack-switch)"
	lacks "$told" "debug file"
	profile_chains "$WORK-stripped" trace
	contains "$usual" "$ROOTED;main.trace;"
}

@test "a chain from frameless C code into Go is not called complete" {
	cat >prog.go <<-'END'
		package main
		// __attribute__((noinline)) void spin(long n) { while (n--) __asm__ volatile(""); }
		// void work(void) { spin(400000000); __asm__ volatile(""); }
		import "C"
		func main() { C.work() }
	END
	CGO_ENABLED=1 CGO_CFLAGS='-O2 -fomit-frame-pointer' go build -o prog prog.go
	profile_chains ./prog
	[[ $usual == *spin* && $usual != complete* ]] || equal "$usual" "spin, with callers missing"
}
