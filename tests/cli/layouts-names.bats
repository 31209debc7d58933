#!/usr/bin/env bats
# Names from files that are stripped, packaged or hard to tell apart.
load common
load symbolize

# twin NAME FLAG...: NAME.so, whose one function is NAME, with the build-id of all the others.
twin() {
	gcc -g -shared -fPIC -Wl,--build-id=0x0123456789abcdef "${@:2}" -x c - -o "$1.so" \
		<<<"static int $1(int x) { return x * x; } void *use = $1;"
}

@test "files that share a build-id keep their own names, here or under --search" {
	twin red -O0 && twin blue -O0
	{ at_symbol red.so red && at_symbol blue.so blue; } >in
	equal "$(stacks <in | xargs)" "red blue"
	mkdir moved && mv red.so blue.so moved
	equal "$(stacks --search moved <in | xargs)" "red blue"
}

@test "a debug file with the right id and other code is not used" {
	twin red -O0 && twin blue -O2
	at_symbol red.so red >in
	mkdir debug
	objcopy --only-keep-debug blue.so debug/blue.debug
	objcopy --only-keep-debug red.so red.debug
	strip red.so
	has_no_name --search debug
	mv red.debug debug/z.debug
	equal "$(stacks --search debug <in)" red
}

@test "a .dwp gives what its .dwo files gave" {
	need clang llvm-dwp dwp
	echo 'int other(int x) { return x + 1; }' >other.c
	while read -r compiler version packer; do
		"$compiler" -O1 -g "-gdwarf-$version" -gsplit-dwarf -c other.c "$INLINE"
		"$compiler" -Wl,--build-id other.o symbolize-inline.o -o prog
		at_symbol prog mark >in
		"$packer" other.dwo symbolize-inline.dwo -o prog.dwp
		rm ./*.dwo
		has_chain
		rm prog.dwp
		equal "$(stacks <in)" outer
		contains "$(notes <in)" .dwo
	done <<-'END'
		gcc 4 dwp
		clang 4 llvm-dwp
		clang 5 llvm-dwp
	END
}

@test "DWARF in a supplementary file is followed through .debug_sup" {
	need dwz
	build_inline -gdwarf-5
	cp prog twin
	dwz -5 -m "$PWD/shared.sup" prog twin
	contains "$(readelf -SW prog)" .debug_sup
	has_chain
	mkdir moved && mv shared.sup moved/renamed
	contains "$(notes <in)" "the dwz file of"
	has_chain --search moved
}

@test "ppc64's symbols lead through their descriptors to the code" {
	need powerpc64-linux-gnu-as powerpc64-linux-gnu-ld
	powerpc64-linux-gnu-as -a64 -o prog.o <<-'END'
		.macro function name
		.section .opd, "aw"
		.type \name, @function
		\name: .quad 1f, .TOC.@tocbase, 0
		.text
		1: .fill 8, 4, 0x60000000
		.size \name, . - 1b
		.endm
		function one
		function two
	END
	powerpc64-linux-gnu-ld -e 0 -o prog prog.o
	read -r text _ < <(section_range prog .text)
	for distance in 0 28 32 60; do
		at "$(module prog)" "$(printf 0x%x $((text + distance)))"
	done >in
	equal "$(stacks <in | xargs)" "one one two two"
}

@test "a kernel module is read from perf's cache, where it is compressed under another name" {
	gcc -x assembler -c - -o plain.o <<<'.text; hot: .fill 20,1,0'
	ld -r --build-id -o driver.ko plain.o
	at "kernel-module|[driver]|/gone/driver.ko.xz|$(build_id driver.ko)|0|0|0|0|0|0xffffffffc0777000|-|0.1-other" 0x4 k >in
	folder=cache/$(id_path driver.ko)
	mkdir -p "$folder"
	for packer in xz gzip zstd; do
		$packer <driver.ko >"$folder/elf"
		equal "$(stacks <in)" hot
	done
}

@test "the folder of perf record --kcore names the kernel by its own symbol list" {
	need_events -e cpu-clock:k
	mkdir -p saved/kcore_dir
	record -e cpu-clock:k /bin/dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none
	mv perf.data saved/data
	awk '$2 ~ /[tT]/ && $3 !~ /^_[se]?text$/ { $3 = "saved_" $3 } 1' /proc/kallsyms >saved/kcore_dir/kallsyms
	grep -q '^0*[1-9a-f].* _text$' saved/kcore_dir/kallsyms || skip "kernel addresses are hidden"
	for input in saved saved/data; do
		contains "$(pd-decode $input | stacks --no-inline | sed -n 1p)" saved_
	done
}

# Four samples in a stripped program: three in outer, and one in main.
write_stripped() {
	build_inline
	outer=$(offset_of prog outer) main=$(offset_of prog main)
	for distance in 0 1 5; do at_symbol prog outer $distance; done >in
	at_symbol prog main 1 >>in
	cp prog whole
	strip prog
}

@test "func joins the addresses of an unnamed function, and is sym where there is a name" {
	write_stripped
	for flag in --text --strict; do
		equal "$(pd-symbolize $flag in | pd-aggregate --sort func | columns samples func | xargs)" \
			"3 prog+$outer 1 prog+$main"
	done
	equal "$(pd-symbolize in | pd-aggregate --sort sym | columns samples | xargs)" "1 1 1 1"
	pd-symbolize in -o unnamed.pd
	mv whole prog
	equal "$(pd-symbolize unnamed.pd | pd-aggregate --sort func | columns samples func | xargs)" "3 outer 1 main"
}

@test "a flame graph has one frame for such a function" {
	write_stripped
	equal "$(pd-symbolize in | pd-format -q --flamegraph | grep -o 'prog+0x[0-9a-f]*' | sort -u | xargs)" \
		"$(printf 'prog+%s\n' "$outer" "$main" | sort | xargs)"
}

@test "the note parts the samples in unnamed code from those that pass through it" {
	write_stripped
	DSO=lib sample prog 96 "prog+$main;work" "frames=1|$main|r;0|0x10|-|0x10|-|-|work|-|0" "modules=$(module prog)" >passing
	contains "$(pd-symbolize passing | pd-aggregate)" \
		"100.0% of the weight passes through code without names, though none was sampled in it"
	contains "$(pd-symbolize in passing | pd-aggregate)" \
		"4.0% of the weight was sampled in code without names, and 96.0% more passes through it"
}
