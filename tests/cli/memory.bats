#!/usr/bin/env bats
# Data addresses, from a recording to their variables.
load common
load symbolize

VARIABLES=$PROGRAMS/memory-variables.c

# faults [OPTION]... COMMAND: records each page fault with its address.
faults() {
	record -e page-faults -c 1 -d "$@" >expected
	[ -s expected ]
}

# Each address that the program printed has the labels that it printed, and no others.
has_expected_labels() {
	pd-decode perf.data | pd-unwind "$@" | pd-symbolize |
		pd-aggregate --sort @addr,@data_dso,@data_sym | columns @addr @data_dso @data_sym >actual
	equal "$(grep -wFf <(cut -d' ' -f1 expected) actual | sort)" "$(sort expected)"
}

# data_at MODULE OFFSET [FIELD]...: a sample with that data place.
data_at() {
	local name=${1#*|}
	sample prog 1 main "@data_dso=${name%%|*}" "data_place=1|$2" "modules=$1" "${@:3}"
}

# in_variable FILE SYMBOL [DISTANCE [FIELD]...]: for a file that is linked at address 0.
in_variable() {
	data_at "$(module "$1")" "$(printf 0x%x $(($(address_of "$1" "$2") + ${3:-0})))" "${@:4}"
}

# label NAME: its value in each sample of the text on standard input, or -.
label() {
	sed -E "/^#/d; s/.*\t@$1=([^\t]*).*/\1/; t; s/.*/-/" | paste -sd' '
}

variables() {
	pd-symbolize --text "$@" | label data_sym
}

@test "page faults get their files and variables, however the program was linked" {
	need_perf
	need ld.lld mold
	local flags
	for flags in -pie -no-pie -static -static-pie -fuse-ld={lld,gold,mold} '-fuse-ld=lld -no-pie' \
		-Wl,-z,{noseparate-code,norelro,max-page-size=0x200000} '-no-pie -Wl,-z,max-page-size=0x200000'; do
		echo "$flags"
		# shellcheck disable=SC2086
		cc -O1 -fPIE $flags "$VARIABLES" -o prog
		faults ./prog
		# The kernel puts such a program's heap far from it, and may not name it.
		[[ $flags != -static-pie ]] || sed -i /heap/d expected
		has_expected_labels
	done
}

@test "so do those in a library, with DWARF stacks and by way of text" {
	need_perf
	cc -O1 -shared -fPIC -Dmain=work "$VARIABLES" -o prog
	echo 'int work(void); int main(void) { return work(); }' | cc -x c - -x none "$PWD/prog" -o caller
	faults --call-graph dwarf,256 ./caller
	has_expected_labels --text
}

@test "DWARF stacks alone bring no labels" {
	need_perf
	record -e page-faults -c 1 --call-graph dwarf,256 /bin/ls -d / >/dev/null
	run -0 pd-decode --text perf.data
	contains "$output" page-faults
	lacks "$output" $'\t@'
	lacks "$output" data_place=
}

@test "cgroups and page sizes are those that perf reads" {
	need_events -e page-faults -d --all-cgroups --data-page-size
	cc -O1 "$VARIABLES" -o prog
	faults -W --all-cgroups --data-page-size ./prog
	has_expected_labels
	equal "$(pd-decode perf.data | pd-aggregate --sort @cgroup | columns samples @cgroup)" \
		"$(perf report --stdio -q -F sample,cgroup | xargs)"
	equal "$(pd-decode perf.data | pd-aggregate --sort @data_page_size | columns @data_page_size samples | awk '$1 != "-" { print $1 / 1024 "K", $2 }' | sort)" \
		"$(perf script -F data_page_size | awk '{ sub(/^2M/, "2048K", $1) } $1 != "N/A" { n[$1]++ } END { for (size in n) print size, n[size] }' | sort)"
}

@test "a variable holds only the bytes of its size" {
	cc -shared -nostdlib -Wl,--build-id -x assembler - -o lib.so <<-'END'
		.text
		.type code, %function
		code: .fill 8
		.size code, 8
		.section .tbss, "awT", %nobits
		.type of_thread, %tls_object
		of_thread: .fill 0x8000
		.size of_thread, 0x8000
		.data
		.type _ZN2db5cacheE, %object
		_ZN2db5cacheE: .fill 16
		.size _ZN2db5cacheE, 8
		.type sizeless, %object
		sizeless: .fill 8
		.bss
		untyped: .fill 8
		.size untyped, 8
	END
	{
		for distance in -1 0 7 8; do
			in_variable lib.so _ZN2db5cacheE $distance
		done
		for name in sizeless code of_thread untyped; do
			in_variable lib.so $name
		done
	} >in
	equal "$(variables <in)" "- db::cache db::cache - - - - untyped"
	equal "$(sed -n 2p in | variables --no-demangle)" _ZN2db5cacheE
}

@test "memory past the end of a file's .bss is anonymous after all" {
	cc -O1 -pie -fPIE -Wl,--build-id "$VARIABLES" -o prog
	{ in_variable prog _end -1 @kept=1 && in_variable prog _end 0 @kept=2; } | pd-symbolize --text >out
	equal "$(label data_dso <out), $(label kept <out)" "prog [anon], 1 2"
}

@test "variables come from debug files and .dynsym, and a second run retries only the unnamed" {
	cc -O1 -g -pie -fPIE -Wl,--build-id -Dstatic= -Wl,--export-dynamic-symbol=filled "$VARIABLES" -o prog
	{ in_variable prog filled && in_variable prog zeros 9 && in_variable prog zeros 9 @data_sym=mine; } >in
	mkdir debug
	objcopy --only-keep-debug prog debug/prog.debug
	strip prog
	pd-symbolize in >once.pd
	equal "$(variables <once.pd)" "filled - mine"
	equal "$(variables --search debug <once.pd)" "filled zeros mine"
	equal "$(pd-symbolize --search debug --text once.pd | grep -o @data_sym | wc -l)" 3
	rm prog
	equal "$(variables --search debug <in)" "filled zeros mine"
	equal "$(variables <in)$(notes <in)" "- - mine"
	cc -O0 -pie -fPIE -Wl,--build-id "$VARIABLES" -o prog
	equal "$(variables <in)" "- - mine"
}

@test "the kernel's variables come from a vmlinux, or from a kallsyms that lists them" {
	local kernel='kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0|0xffffffffa5000000|_text|0.1-other'
	printf 'ffffffff8100%s\n' '0000 T _text' '0200 T _etext' '0200 R banner' '0300 D init_task' '0300 D _sdata' \
		'0340 d jiffies' '0380 D __start___bug_table' '0400 D _edata' '0500 b last' '0500 B __bss_start' \
		'0600 B __bss_stop' >kallsyms
	for offset in 0x10 0x210 0x300 0x37f 0x380 0x400 0x5ff 0x600; do
		data_at "$kernel" $offset
	done >in
	equal "$(variables --kallsyms kallsyms <in)" "- - init_task jiffies - - last -"
	grep -v -e _sdata -e __bss kallsyms >partial
	equal "$(variables --kallsyms partial <in)" "- - - - - - - -"

	cc -O1 -no-pie -Wl,--defsym=_text=_start "$VARIABLES" -o vmlinux
	offset=$(printf 0x%x $(($(address_of vmlinux zeros) - $(address_of vmlinux _text))))
	equal "$(data_at "$kernel" "$offset" | variables --vmlinux vmlinux)" zeros
}

@test "memory does not grow with the number of distinct places" {
	need_plain_build
	need /usr/bin/time
	cc -O1 -pie -fPIE -Wl,--build-id "$VARIABLES" -o prog
	local count
	for count in 50000 300000; do
		in_variable prog zeros | awk -F'\t' -v OFS='\t' -v count=$count -v start=$(($(address_of prog zeros))) \
			'{ for (i = 0; i < count; i++) { $13 = sprintf("data_place=1|0x%x", start + i); print } }' >in
		/usr/bin/time -o kilobytes.$count -f %M pd-symbolize -o named.pd in
		equal "$(pd-aggregate --sort @data_sym named.pd | columns samples @data_sym)" "$count zeros"
	done
	(($(<kilobytes.300000) < $(<kilobytes.50000) + 4096))
}
