#!/usr/bin/env bats
# Symbol tables, PLT stubs, the vDSO and the kernel.
load common
load symbolize

assemble() {
	gcc -x assembler -nostdlib -shared -Wl,--build-id - -o prog
}

# stubs_agree DISASSEMBLER: every instruction of every stub that it names has that name.
stubs_agree() {
	"$1" -d --no-show-raw-insn prog | awk '
		/^Disassembly/ { name = "" }
		/^[0-9a-f]+ </ { name = $2 ~ /^<[a-z]+[@$]plt>:$/ ? substr($2, 2, length($2) - 7) "@plt" : "" }
		name && $1 ~ /:$/ { print "0x" substr($1, 1, length($1) - 1), name }' >stubs
	contains "$(cat stubs)" tiny@plt
	contains "$(cat stubs)" zzz@plt
	described=$(module prog)
	read -r first _ <stubs
	shift_by=$(($(file_offset prog "$first") - first))
	while read -r address _; do
		at "$described" "$(printf 0x%x $((address + shift_by)))"
	done <stubs >in
	equal "$(stacks <in)" "$(cut -d' ' -f2 stubs)"
}

write_caller() {
	echo 'void aaa(void), tiny(void), zzz(void); void *outer(void) { aaa(); zzz(); tiny(); return zzz; }' >caller.c
}

@test "a return address is looked up one byte back" {
	assemble <<<'.type first,@function; first: nop; .size first,1; .type second,@function; second: nop; .size second,1'
	equal "$({ at_symbol prog second && at_symbol prog second 0 r; } | stacks)" $'second\nfirst'
}

@test "aliases: sized, then global, local and weak, then fewer underscores, then longer" {
	assemble <<-'EOF'
		.macro f name; .type \name,@function; .size \name,1; \name:; .endm
		.globl label; label: f sized; nop
		.weak a_weak; .globl __a_global; f a_weak; f a_local; f __a_global; nop
		.weak b_weak; f b_weak; f _b_local; nop
		f __c_very_long; f c; f c_long; nop
	EOF
	equal "$(for name in label a_weak b_weak c; do at_symbol prog $name; done | stacks)" \
		$'sized\n__a_global\n_b_local\nc_long'
}

@test "a name that is kept only for old callers loses to the current one" {
	echo 'OLD { global: old_release; }; NEW { global: release; local: *; };' >versions
	echo 'void release(void) {} __asm__(".symver release, old_release@OLD");' >library.c
	gcc -shared -fPIC -Wl,--version-script=versions library.c -o prog
	at "$(module prog)" "$(file_offset prog "0x$(nm prog | awk '$3 ~ /^old_release@/ { print $1 }')")" >in
	equal "$(stacks <in)" release
	strip prog
	equal "$(stacks <in)" release
}

@test "a symbol without a size reaches to the next, within its section; a sized one does not" {
	assemble <<-'EOF'
		.type sized,@function; sized: nop; inside: nop; nop; .size sized,3
		nop
		bare: nop; nop
		last: nop; nop
		.section .other,"ax"; nop
	EOF
	gap=$(offset_of prog sized 3) beyond=$(offset_of prog last 2)
	equal "$(for distance in {1..8}; do at_symbol prog sized "$distance"; done | stacks | xargs)" \
		"sized sized prog+$gap bare bare last last prog+$beyond"
}

@test "a Thumb function starts one byte below its symbol" {
	need clang ld.lld
	COMPILER=clang build_inline --target=armv7-linux-gnueabihf -mthumb -nostdlib -fuse-ld=lld -Wl,-e,main
	equal "$(at_symbol prog main -1 | stacks --no-inline)" main
	equal "$(at_symbol prog main 0 r | stacks --no-inline)" outer
}

@test ".dynsym and .gnu_debugdata complete each other" {
	need xz
	build_inline -Wl,--export-dynamic-symbol=main
	at_symbol prog main >>in
	objcopy --only-keep-debug prog mini
	objcopy -S --keep-symbol=outer mini
	xz mini
	strip prog
	equal "$(stacks <in | tail -1)" main
	objcopy --add-section .gnu_debugdata=mini.xz prog
	equal "$(stacks <in)" $'outer\nmain'
}

@test "static functions of one name stay apart" {
	for name in one two; do
		echo "static void helper(void) {} void $name(void) { helper(); }" >$name.c
	done
	gcc -shared -fPIC one.c two.c -o prog
	for address in $(nm prog | awk '$3 == "helper" || $3 == "one" { print "0x" $1 }'); do
		at "$(module prog)" "$(file_offset prog "$address")"
	done >in
	equal "$(pd-symbolize --text in | awk -F'|' '!/^#/ { print $7, $6 }' | sort)" $'helper one.c\nhelper two.c\none -'
}

@test "x86 stubs in .plt, .plt.sec and .plt.got, from each linker" {
	[[ $(uname -m) == x86_64 ]] || skip "not an x86-64 machine"
	need ld.lld mold
	write_caller
	for flags in -Wl,-z,lazy -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt' -m32 \
		'-m32 -fcf-protection -Wl,-z,ibtplt' -fuse-ld=lld -fuse-ld=gold; do
		echo "$flags"
		# shellcheck disable=SC2086
		gcc -shared -fPIC -nostdlib $flags caller.c -o prog
		stubs_agree objdump
	done
	gcc -shared -fPIC -nostdlib -fuse-ld=mold caller.c -o prog
	for name in aaa tiny; do
		at_symbol prog "$name\$plt" 10
	done >in
	strip prog
	equal "$(stacks <in)" $'aaa@plt\ntiny@plt'
}

@test "AArch64 stubs" {
	need clang ld.lld llvm-objdump
	write_caller
	for flags in -O0 '-mbranch-protection=standard -Wl,-z,pac-plt'; do
		# shellcheck disable=SC2086
		clang --target=aarch64-linux-gnu -fuse-ld=lld -shared -fPIC -nostdlib $flags caller.c -o prog
		stubs_agree llvm-objdump
	done
}

@test "ARM stubs" {
	need clang ld.lld
	write_caller
	clang --target=armv7-linux-gnueabihf -fuse-ld=lld -shared -fPIC -nostdlib caller.c -o prog
	read -r offset _ < <(section_range prog .plt)
	for stub in 0 1 2; do
		at "$(module prog)" "$(printf 0x%x $((offset + 32 + 16 * stub + 8)))"
	done >in
	equal "$(stacks <in)" "$(readelf -rW prog | awk '/JUMP_SLOT/ { print $5 "@plt" }')"
}

@test "a stub for an indirect function takes that function's name" {
	[[ $(uname -m) == x86_64 ]] || skip "not an x86-64 machine"
	cat >ifunc.c <<-'EOF'
		static void fast(void) {}
		static void *choose_implementation(void) { return fast; }
		static void work(void) __attribute__((ifunc("choose_implementation")));
		int main(void) { work(); }
	EOF
	for flags in -pie -static; do
		gcc $flags ifunc.c -o prog
		stub=$(objdump -d --disassemble=main prog | awk '/call/ { print "0x" $(NF - 1) }')
		equal "$(at "$(module prog)" "$(file_offset prog "$stub")" | stacks)" work@plt
	done
}

@test "the vDSO of another kernel is not taken from this one" {
	for ((offset = 0x400; offset < 0x2000; offset += 8)); do
		at "vdso|[vdso]|[vdso]|-|0|0|0|0|0|0x0|-|RELEASE" "$(printf 0x%x $offset)"
	done >in
	contains "$(sed "s/RELEASE/$(uname -r)/" in | stacks)" clock_gettime
	has_no_name
	contains "$(notes <in)" vdso.so
}

# kernel [BUILD_ID [RELEASE]]: loaded far from where the lists below have it.
kernel() {
	echo "kernel|[kernel.kallsyms]|[kernel.kallsyms]|${1:--}|0|0|0|0|0|0xffffffffa5000000|_text|${2:-0.1-other}"
}

write_kallsyms() {
	cat >kallsyms <<-EOF
		0000000000000000 A fixed_percpu_data
		ffffffff81000000 T _text
		ffffffff81000000 T __pi_startup
		ffffffff81000000 t startup
		ffffffff81000100 T __sched_text_start
		ffffffff81000100 t __schedule
		ffffffff81000200 T _etext
		ffffffff81000300 D jiffies
		ffffffffc0002000 t pcm_open$(printf '\t')[snd_pcm]
		ffffffffc0002040 t pcm_close$(printf '\t')[snd_pcm]
	EOF
}

@test "--kallsyms, plain or packed, is corrected for relocation" {
	need xz zstd
	write_kallsyms
	xz -k kallsyms && gzip -k kallsyms && zstd -q kallsyms
	{
		for offset in 0x10 0x1ff 0x210 0x310; do
			at "$(kernel)" $offset k
		done
		at "kernel-module|[snd_pcm]|/lib/snd-pcm.ko|-|0|0|0|0|0|0xffffffffc0777000|-|0.1-other" 0x44 k
	} >in
	for list in kallsyms kallsyms.{xz,gz,zst}; do
		equal "$(stacks --kallsyms "$list" <in | xargs)" \
			"startup __schedule [kernel.kallsyms]+0x210 [kernel.kallsyms]+0x310 pcm_close"
	done
}

@test "a list or image of another kernel is told by where the kernel ends" {
	write_kallsyms
	echo 'ffffffff81000408 D _edata' | cat kallsyms - >with-data
	for size in 0x200 0x408 0x1000 0x5affffff 0x800000; do
		at "$(kernel)|$size" 0x10 k >in
		equal "$(stacks --kallsyms with-data <in) $(notes --kallsyms with-data <in)" "startup "
	done
	for size in 0x1f0 0x300 0x510; do
		at "$(kernel)|$size" 0x10 k >in
		has_no_name --kallsyms with-data
		contains "$(notes --kallsyms with-data <in)" "with-data is another kernel's"
	done
	contains "$(notes --kallsyms kallsyms <in)" "kernel names may be wrong"
	at "kernel-module|[snd_pcm]|/lib/snd-pcm.ko|-|0|0|0|0|0|0xffffffffc0777000|-|0.1-other" 0x44 k >>in
	equal "$(stacks --kallsyms with-data <in | tail -n 1)" "[snd_pcm]+0x44"

	build_inline -no-pie -Wl,--defsym=_text=_start,--defsym=_etext=_start+0x800
	at "$(kernel)|0x123" 0x10 k >in
	contains "$(notes --vmlinux prog <in)" "prog is another kernel's"
}

@test "a module whose code starts pages into its mapping is placed, or doubted" {
	printf '%s\n' 'ffff800080000000 T _text' $'ffff80007a001200 t first\t[big]' \
		$'ffff80007a002200 t second\t[big]' >kallsyms
	big="kernel-module|[big]|/lib/big.ko|-|0|0|0|0|0"
	at "$big|0xffff80007a000000|-|0.1-other|0x4000" 0x1210 k >in
	equal "$(stacks --kallsyms kallsyms <in) $(notes --kallsyms kallsyms <in)" "first "
	at "$big|0xffff80007b000000|-|0.1-other|0x4000" 0x1210 k >in
	contains "$(notes --kallsyms kallsyms <in)" "names in [big] may be wrong"

	gcc -x assembler -c - -o plain.o <<<'.section .plt,"ax"; .byte 0; .text; f: .fill 9000,1,0'
	echo 'SECTIONS { .plt 0 : { *(.plt) } .text 0 : { *(.text) } }' >module.lds
	ld -r -T module.lds -o big.ko plain.o
	has_no_name --search .
	contains "$(notes --search . <in)" "puts stubs before it"
}

@test "a --kallsyms or --vmlinux file that is of no use is an error" {
	echo '0000000000000000 T _text' >hidden
	write_kallsyms
	gzip <kallsyms | head -c 40 >cut.gz
	at "$(kernel)" 0x10 k >in
	for arguments in '--kallsyms hidden' '--kallsyms cut.gz' '--kallsyms absent' '--vmlinux hidden'; do
		# shellcheck disable=SC2086
		run -1 pd-symbolize $arguments in
		contains "$output" "pd-symbolize: ${arguments#* }: "
	done
	run -2 pd-symbolize --short-names --no-demangle in
}

@test "this machine's kallsyms serves this kernel alone" {
	read -r text _ < <(grep -m1 ' _text$' /proc/kallsyms) || skip "this kernel has no _text"
	((0x$text)) || skip "kernel addresses are hidden"
	read -r address _ < <(grep -m1 ' T vfs_read$' /proc/kallsyms)
	offset=$(printf 0x%x $((0x$address - 0x$text + 1)))
	equal "$(at "$(kernel - "$(uname -r)")" "$offset" k | stacks)" vfs_read
	# The reading is paused while no kernel frame comes, and must then go on.
	user=$(sample prog 1 main)
	equal "$({
		for _ in {1..300}; do echo "$user"; done
		at "$(kernel - "$(uname -r)")" "$offset" k
	} | stacks | tail -1)" vfs_read
	for other in "$(kernel)" "$(kernel 0123456789abcdef "$(uname -r)")" "$(kernel - -)"; do
		at "$other" "$offset" k >in
		has_no_name
		contains "$(notes <in)" "--kallsyms FILE"
	done
}

@test "--vmlinux gives inlines too, and is checked by build-id" {
	build_inline -no-pie -Wl,--defsym=_text=_start
	offset=$(printf 0x%x $(($(address_of prog mark) - $(address_of prog _text))))
	at "$(kernel "$(build_id prog)")" "$offset" k >in
	has_chain --vmlinux prog
	has_chain --search .
	at "$(kernel 0123456789abcdef)" "$offset" k >in
	has_no_name -k prog
	contains "$(notes -k prog <in)" mismatch
}

@test "a kernel module's file is laid out as the kernel loads it" {
	need xz
	gcc -x assembler -c - -o driver.ko <<-'EOF'
		.text; hot: .fill 20,1,0
		.section .init.text,"ax"; probe: .fill 100,1,0
		.section .text.unlikely,"ax"; .balign 16; cold: .fill 8,1,0
	EOF
	xz driver.ko
	for offset in 0x4 0x22; do
		at "kernel-module|[driver]|/lib/driver.ko.xz|-|0|0|0|0|0|0xffffffffc0777000|-|0.1-other" $offset k
	done >in
	has_no_name
	equal "$(stacks --search . <in)" $'hot\ncold'
}

@test "branch ends are named, and finished frames are left alone" {
	build_inline
	from=$(offset_of prog mark) to=$(offset_of prog main)
	BRANCHES="prog+$from>prog+$to" sample prog 1 edited "from=1|$from|-" "to=1|$to|-" \
		"modules=$(module prog)" >in
	equal "$(pd-symbolize --text in | awk -F'\t' '!/^#/ { print $10, $11 }')" 'edited outer>main'
}

@test "a mangled name that the recording gave is demangled without the binary" {
	sample prog 1 _Z4worki 'frames=1|0x14|-|0x10|-|-|_Z4worki|-|0' 'modules=file|prog|/gone/prog' >in
	equal "$(stacks <in) $(stacks --no-inline <in) $(stacks --no-demangle <in)" 'work(int) work(int) _Z4worki'
	equal "$(notes <in)" ""
}
