#!/usr/bin/env bats
# Recordings of code that is loaded, started or written in unusual ways.
# shellcheck disable=SC2154
load common
load unwind
load runtimes

LOAD=$PROGRAMS/layouts-load.c

@test "code that was moved to anonymous memory is still its file's" {
	for flag in -pie -no-pie; do
		gcc -O1 -D_GNU_SOURCE $flag "$LOAD" -o prog
		profile_dwarf ./prog remap
		equal "$usual" "complete main;entry;spin"
		equal "$told" ""
	done
}

@test "each library in a zip has its own names and tables" {
	need zip
	gcc -O1 -D_GNU_SOURCE "$LOAD" -o prog
	for name in one two; do
		gcc -O1 -shared -fPIC -nostdlib -DSPIN=in_$name -Wl,-e,entry,-z,noseparate-code "$LOAD" -o $name.so
		# With the next member's header, which is 36 bytes, it fills whole pages.
		truncate -s $((0x8000 - 36)) $name.so
	done
	truncate -s $((0x1000 - 72)) pad.so
	zip -q -0 -X -m app.apk pad.so one.so two.so
	profile_dwarf /bin/sh -c './prog app.apk 0x1000 && ./prog app.apk 0x9000'
	equal "$(stacks_of run.pd | sed -n 's/ .*;main;entry;in_/ /p' | uniq | xargs)" "complete one complete two"
}

@test "long assembly without tables or a frame pointer is followed to its return" {
	cat >long.s <<-'END'
		.globl main
		main:	push %rbx; call rounds; pop %rbx; xor %eax, %eax; ret
		rounds:	push %rbp; sub $64, %rsp; mov $40000, %ebp
		1:	.fill 9000, 2, 0xc801
			dec %ebp; jnz 1b
			add $64, %rsp; pop %rbp; ret
		.section .note.GNU-stack
	END
	gcc long.s -o prog
	profile_dwarf ./prog
	equal "$(stacks_of run.pd | sed -n 's/ .*;main;/ main;/; /rounds$/p' | sort -u)" "complete main;rounds"
}

@test "musl's start-up code is a root" {
	need musl-gcc
	for flag in -pie -static; do
		musl-gcc -O1 -D_GNU_SOURCE $flag "$LOAD" -o prog
		profile_dwarf ./prog remap
		equal "$usual" "complete main;entry;spin"
		equal "$told" ""
	done
}

@test "OCaml's functions have the names of their source" {
	need ocamlopt
	cat >prog.ml <<-'END'
		let[@inline never] ( +! ) n m = for _ = 1 to n do ignore (Sys.opaque_identity m) done; m
		let[@inline never] outer n = (n +! 1) + 1
		let () = ignore (Sys.opaque_identity (outer 400_000_000))
	END
	ocamlopt -g prog.ml -o prog
	profile_dwarf ./prog
	[[ $usual =~ ^complete.*\;Prog\.outer_[0-9]+\;Prog\.\+!_[0-9]+$ ]] || equal "$usual" "Prog.outer and Prog.+!"
}
