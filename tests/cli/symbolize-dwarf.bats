#!/usr/bin/env bats
# Inlined functions and source lines, however the compiler and linker have stored them.
load common
load symbolize

@test "gcc: each DWARF version, LTO, split units and zlib" {
	for flags in -gdwarf-2 -gdwarf-4 -gdwarf-5 -gdwarf64 '-O2 -flto' '-O2 -gsplit-dwarf' \
		'-gdwarf-4 -gsplit-dwarf' -gz=zlib -gz=zlib-gnu -no-pie '-ffunction-sections -Wl,--gc-sections'; do
		echo "$flags"
		# shellcheck disable=SC2086
		build_inline $flags
		has_chain
	done
}

@test "clang and lld: no .debug_aranges, LTO and split units" {
	need clang ld.lld
	for flags in -gdwarf-4 -gdwarf-5 -flto -flto=thin -gline-tables-only -gsplit-dwarf \
		'-gdwarf-4 -gsplit-dwarf' '-gsplit-dwarf -ffunction-sections'; do
		echo "$flags"
		# shellcheck disable=SC2086
		clang -O1 -g $flags -c "$INLINE" -o prog.o
		clang -fuse-ld=lld -Wl,--build-id prog.o -o prog
		at_symbol prog mark >in
		has_chain
	done
}

@test "other architectures and byte orders" {
	need clang ld.lld
	for target in i386-linux-gnu aarch64-linux-gnu aarch64_be-linux-gnu thumbv7-linux-gnueabihf; do
		COMPILER=clang build_inline --target=$target -nostdlib -fuse-ld=lld -Wl,-e,main -gz
		has_chain
	done
}

@test "zstd sections" {
	build_inline
	objcopy --compress-debug-sections=zstd prog 2>/dev/null || skip "objcopy lacks zstd"
	contains "$(readelf -t prog)" ZSTD
	has_chain
}

@test "--no-inline gives the symbol alone" {
	build_inline
	equal "$(stacks --no-inline <in)" outer
}

@test "inlined functions have their linkage names" {
	need c++
	cat >prog.cc <<-'END'
		namespace n { inline __attribute__((always_inline)) void inner(int) { asm volatile("mark: nop"); } }
		int main() { n::inner(1); }
	END
	c++ -O1 -g prog.cc -o prog
	at_symbol prog mark >in
	[[ $(pd-symbolize in | pd-symbolize --text) =~ \|n::inner\(int\)\|[^|]*\|[0-9:]*:_ZN1n5innerEi ]]
}

@test "a function without a symbol takes its name from DWARF" {
	build_inline
	objcopy --strip-symbol=outer --strip-symbol=mark prog
	has_chain
}

@test "dwz: the shared file is found, and one from another build is not used" {
	need dwz
	build_inline
	cp prog twin
	dwz -m shared.debug -M shared.debug prog twin
	has_chain
	mkdir moved
	mv shared.debug moved
	has_chain --search moved
	gcc -O1 -g -Dleaf_inl=wrong -Dmid_inl=worse "$INLINE" -o one
	cp one two
	dwz -m shared.debug one two
	equal "$(stacks <in)" outer
	contains "$(notes <in)" "dwz file"
}

@test "a missing .dwo file costs the inlines, says so, and can be supplied later" {
	build_inline -gsplit-dwarf
	dwo=$(echo ./*.dwo)
	mv "$dwo" away
	mkfifo "$dwo"
	equal "$(stacks <in)" outer
	contains "$(notes <in)" ".dwo is missing"
	pd-symbolize in -o first
	mv away "$dwo"
	mv first in
	has_chain
}

@test "a .dwo file is found beside the binary, under --symfs and under --search" {
	mkdir -p work/objects "root$PWD" kept
	(cd work && gcc -O1 -g -gsplit-dwarf -c "$INLINE" -o objects/unit.o)
	gcc -Wl,--build-id work/objects/unit.o -o prog
	at_symbol prog mark >in
	mv work "root$PWD"
	equal "$(stacks <in)" outer
	has_chain --symfs root
	mv "root$PWD/work/objects" kept
	has_chain --search .
	mv kept/objects .
	has_chain
	gcc -O1 -g -gsplit-dwarf -Dleaf_inl=wrong -c "$INLINE" -o objects/unit.o
	equal "$(stacks --search . <in)" outer
}

@test "damaged DWARF costs the inlines, never the frame" {
	for compression in none zlib; do
		build_inline -gz=$compression
		mv prog whole
		for section in .debug_info .debug_abbrev .debug_line .debug_str; do
			read -r offset size < <(section_range whole $section)
			for skipped in 0 $((size / 3)); do
				cp whole prog
				head -c $((size - skipped)) /dev/zero | tr '\0' '\377' |
					dd of=prog bs=4096 oflag=seek_bytes seek=$((offset + skipped)) conv=notrunc status=none
				found=$(stacks <in)
				equal "${found%%;*}" outer
				((skipped)) || [[ $section == .debug_str ]] || contains "$(notes <in)" "is damaged"
			done
		done
	done
}

@test "a wrong or damaged .debug_aranges changes nothing" {
	echo 'int other(int n) { return n + 1; }' >other.c
	build_inline other.c
	mv prog whole
	read -r offset size < <(section_range whole .debug_aranges)
	overwrite() { dd of=prog bs=4096 oflag=seek_bytes seek=$((offset + $1)) conv=notrunc status=none; }
	# Both units claim to be the first, a place inside it, or one beyond the end.
	for unit in '\0\0\0\0' '\x20\0\0\0' '\xff\xff\xff\x7f'; do
		cp whole prog
		printf %b "$unit" | overwrite 6
		printf %b "$unit" | overwrite $((size / 2 + 6))
		has_chain
	done
	head -c "$size" /dev/zero | tr '\0' '\377' | overwrite 0
	has_chain
}

@test "the lines of a discarded function do not leak into the code that took its addresses" {
	{
		echo 'extern volatile unsigned long sink; void unused(void) {'
		printf 'sink++;\n%.0s' {1..600}
		echo '}'
		echo "#include \"$INLINE\""
	} >both.c
	INLINE=both.c build_inline -ffunction-sections -Wl,--gc-sections
	for distance in {0..30}; do
		at_symbol prog outer "$distance"
	done >many
	has_chain
	lacks "$(places <many)" both.c
}

@test "a clone is one real frame" {
	cat >clones.c <<-'EOF'
		volatile long sink;
		__attribute__((cold, noinline)) void rare(void) { sink--; }
		static __attribute__((noinline)) void scale(long n, int k) { sink = n * k; }
		void split(long n) { if (n == 7) { rare(); sink = 5; } scale(n, 2); }
		int main(int argc, char **argv) { split(argc); }
	EOF
	gcc -O2 -g -fno-inline-functions clones.c -o prog
	equal "$(at_symbol prog scale.constprop.0 | stacks)" scale.constprop.0
	equal "$(at_symbol prog split.cold | stacks)" split.cold
	equal "$(at_symbol prog split.cold | places)" clones.c:4
}

@test "inlined C++ functions are qualified, with or without a linkage name" {
	need g++
	cat >scopes.cc <<-'EOF'
		#define INLINE inline __attribute__((always_inline))
		namespace geo { namespace { struct Box { INLINE void grow(int) { asm volatile(".globl mark\nmark: nop"); } }; } }
		namespace geo { template <class F> struct Each { static INLINE void run(F f) { f(); } }; }
		namespace geo { INLINE void twice(long) { Box().grow(1); } }
		__attribute__((noinline)) void outer(char) { [] () __attribute__((always_inline)) { geo::twice(2); }(); }
		int main() { outer(1); }
	EOF
	g++ -O1 -g scopes.cc -o prog
	at_symbol prog mark >in
	equal "$(stacks <in)" 'outer(char);outer(char)::{lambda}::operator();geo::twice(long);geo::(anonymous namespace)::Box::grow'
	equal "$(stacks --short-names <in)" 'outer;outer::{lambda}::operator();geo::twice;geo::(anonymous namespace)::Box::grow'
	equal "$(stacks --no-demangle <in)" '_Z5outerc;operator();_ZN3geo5twiceEl;grow'
}

agrees() {
	need llvm-symbolizer python3
	python3 "$ROOT/tests/bench/symbolize_race.py" --explain --addresses 1000 "$1" | tee verdict
	[[ $(<verdict) != *skipped* ]] || skip "$(<verdict)"
	contains "$(<verdict)" "of 1000 addresses agree"
}

@test "agrees with llvm-symbolizer on libc" {
	agrees "$(cc -print-file-name=libc.so.6)"
}

@test "agrees with llvm-symbolizer on C++ from gcc" {
	need g++
	g++ -O2 -g "$PROGRAMS/symbolize-library.cc" -o prog
	agrees prog
}

@test "agrees with llvm-symbolizer on C++ from clang" {
	need clang++
	clang++ -O2 -g "$PROGRAMS/symbolize-library.cc" -o prog
	agrees prog
}

@test "agrees with llvm-symbolizer on Rust" {
	need rustc
	rustc -O -g --edition 2021 --crate-name words "$PROGRAMS/symbolize-words.rs" -o prog
	agrees prog
}
