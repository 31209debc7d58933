#!/usr/bin/env bats
# The unwinder against the single-step recorder's truth, at every instruction.
load common
load unwind

# steps COMPILER FLAG...: from main to the end of the process.
steps() {
	need_recorder
	need "$1"
	"$@" -o prog "$PROGRAMS/unwind-frames.c"
	"$RECORDER" -s 32768 --stop :exit --truth-text truth ./prog
	is_true
}

@test "gcc -O0" {
	steps gcc -O0
}

@test "gcc -O2" {
	steps gcc -O2
	grep -q 'ld-linux' truth # lazy binding was stepped through
	grep -q '\[vdso\]' truth
	is_true --cache none
}

@test "clang -O0" {
	steps clang -O0
}

@test "clang -O2" {
	steps clang -O2
}

@test "lld, whose text is not at its file offset and whose PLT has no table" {
	need ld.lld
	steps clang -O2 -fuse-ld=lld
}

@test "mold" {
	need mold
	steps gcc -O2 -fuse-ld=mold
}

@test "a static program, which has no .eh_frame_hdr" {
	steps gcc -O2 -static
}

@test "a PLT with branch protection, at a fixed address" {
	steps gcc -O2 -fcf-protection=full -no-pie -Wl,-z,ibtplt
}

@test ".debug_frame, in the program and in a debug file" {
	steps gcc -O2 -g -fno-asynchronous-unwind-tables
	objcopy --only-keep-debug --compress-debug-sections prog prog.debug
	strip prog
	objcopy --add-gnu-debuglink=prog.debug prog
	is_true
}

@test "frame pointers and no table" {
	steps clang -O0 -fno-asynchronous-unwind-tables -fno-unwind-tables
}

@test "dlopen, a callback and dlclose" {
	need_recorder
	cc -O2 -shared -fPIC -o library.so "$PROGRAMS/unwind-library.c"
	cc -O2 -DWITH_DLOPEN -o prog "$PROGRAMS/unwind-frames.c" -ldl
	"$RECORDER" -s 16384 --truth-text truth ./prog ./library.so
	grep -q 'library.so+0x[0-9a-f]*;prog' truth
	is_true
}

@test "the dynamic linker, from its first instruction" {
	need_recorder
	cc -O2 -o prog "$PROGRAMS/unwind-frames.c"
	"$RECORDER" -s 8192 --start :exec --max-steps 3000 --truth-text truth ./prog
	is_true
}
