#!/usr/bin/env bats
# pd-symbolize --code, and the keys vaddr and symoff.
load common
load symbolize

CALLS=$PROGRAMS/code-calls.c
DUMPED='jit|[JIT]|/gone/jit-99999999.dump|-|99999999'

# code FIELD [OPTION]...: lists the samples on standard input, and prints each item of that field.
code() {
	pd-symbolize --code --text "${@:2}" | awk -F'\t' -v field="$1=" '$1 == "#code" {
		for (i = 5; i <= NF; i++)
			if (index($i, field) == 1)
				print substr($i, length(field) + 1)
	}' | if [[ $1 == why ]]; then cat; else tr ';' '\n'; fi
}

# The address of each instruction that is listed, and the target if it has one.
boundaries() {
	pd-symbolize --code --text | perl -F'\t' -lane '
		my %field = map { split /=/, $_, 2 } @F[4 .. $#F] if $F[0] eq "#code";
		my $at = hex($field{vaddr} // 0);
		for (split /;/, $field{insns} // "") {
			my ($size, undef, $target) = split /\|/;
			printf "%x %s\n", $at, $target =~ s/^0x//r;
			$at += $size;
		}' | sort -u
}

# objdump_boundaries FILE SYMBOL...: the same from objdump.
objdump_boundaries() {
	local name size start
	for name in "${@:2}"; do
		read -r start size < <(readelf -sW "$1" |
			awk -v name="$name" '($8 == name || index($8, name "@@") == 1) && !found++ { print "0x" $2, $3 }')
		objdump -dzw --no-show-raw-insn --start-address=$((start)) --stop-address=$((start + size)) "$1"
	done | perl -lne 'print "$1 ", /^[^#]*\s([0-9a-f]+) </ ? $1 : "-" if /^\s*([0-9a-f]+):\t/' | sort -u
}

# The distinct states of the places.
states() {
	code places | cut -d'|' -f9 | sort -u | xargs
}

@test "each machine's instructions have their kind, text and target" {
	need clang ld.lld
	local target machine
	for target in x86_64-linux-gnu i386-linux-gnu aarch64-linux-gnu armv7-linux-gnueabihf; do
		clang --target=$target -nostdlib -static -fuse-ld=lld -Wl,--build-id "$PROGRAMS/code-kinds.S" -o prog
		machine=${target%%-*}
		[[ $machine == *86* ]] && machine="x86\|$machine" || machine=${machine%v7}
		equal "$(at_symbol prog _start | code insns | cut -d'|' -f2,5 | sed -E 's/\|/ /; s/0x[0-9a-f]+ </X </')" \
			"$(sed -n "s#.*// \($machine\) ##p" "$PROGRAMS/code-kinds.S")"
	done
}

@test "boundaries and targets equal objdump's in libc" {
	need_recorder
	local names=(malloc qsort_r __strtod_internal vfprintf getaddrinfo regcomp syscall) name start
	cp "$(gcc -print-file-name=libc.so.6)" .
	for name in "${names[@]}"; do
		start=$(readelf --dyn-syms -W libc.so.6 | awk -v name="$name@@" 'index($8, name) == 1 { print "0x" $2 }')
		at "$(module libc.so.6)" "$(file_offset libc.so.6 "$start")"
	done >in
	boundaries <in >ours
	(($(wc -l <ours) > 1000))
	equal "$(cat ours)" "$(objdump_boundaries libc.so.6 "${names[@]}")"
}

@test "vaddr and the code's addresses are objdump's, however the program was linked" {
	need_recorder
	need ld.lld
	local flags
	for flags in -pie -no-pie '-pie -fuse-ld=lld' '-no-pie -fuse-ld=lld' -static \
		'-no-pie -ffunction-sections -Wl,--section-start=.fini=0x900000'; do
		# shellcheck disable=SC2086
		gcc -O1 -g -Wl,--build-id $flags "$CALLS" -o prog
		{ at_symbol prog main 4 && at_symbol prog _fini 4; } >in
		equal "$(pd-symbolize <in | pd-aggregate --sort vaddr,symoff --order key | columns vaddr symoff | sort)" \
			"$(printf '0x%x main+0x4\n0x%x _fini+0x4\n' $(($(address_of prog main) + 4)) \
				$(($(address_of prog _fini) + 4)) | sort)"
		equal "$(head -1 in | boundaries)" "$(objdump_boundaries prog main)"
	done
}

@test "vaddr is compared as a number, and symoff falls back on the address" {
	gcc -O1 -g -no-pie -Wl,--build-id "$CALLS" -o prog
	{ at_symbol prog main && at_symbol prog main 4 && at 'file|gone|/gone/gone' 0x10; } | pd-symbolize >in
	equal "$(pd-aggregate -q --where "vaddr > $(address_of prog main)" --sort symoff in | columns symoff)" main+0x4
	equal "$(pd-aggregate -q --dsos gone --sort vaddr,symoff in | columns vaddr symoff)" '- gone+0x10'
}

@test "calls and operands are named: functions, stubs, slots of the GOT and variables" {
	need_recorder
	gcc -O1 -g -pie -fPIE -Wl,--build-id "$CALLS" -o prog
	{ at_symbol prog main && at_symbol prog countdown; } >in
	run -0 code insns <in
	contains "$output" ' <puts@plt>'
	contains "$output" ' <table+0x4>'
	equal "$(grep -c 'call 0x[0-9a-f]* <countdown>$' <<<"$output")" 2
	equal "$(code local <in)" 1
	gcc -O1 -g -pie -fPIE -fno-plt -Wl,--build-id "$CALLS" -o prog
	at_symbol prog main | code insns | grep -q 'call \*0x[0-9a-f]*(%rip) # 0x[0-9a-f]* <puts@got>$'
}

@test "each instruction has the lines and inlined calls that addr2line gives it" {
	build_inline
	local ours
	ours=$(pd-symbolize --code --text <in | perl -F'\t' -lane '
		next if $F[0] ne "#code";
		my %field = map { split /=/, $_, 2 } @F[4 .. $#F];
		my @texts = ("", split /;/, $field{texts});
		my @places = ("", map { [split /\|/] } split /;/, $field{places});
		for (split /;/, $field{insns}) {
			for (my $at = (split /\|/)[3]; $at; $at = $places[$at][0]) {
				print "$texts[$places[$at][1]]\n$texts[$places[$at][3]]:$places[$at][4]";
			}
		}')
	contains "$ours" leaf_inl
	equal "$ours" "$(boundaries <in | cut -d' ' -f1 | addr2line -fi -e prog | sed 's/ (discriminator.*//')"
}

@test "the ends of branches are listed, callers are not, and nothing is without the flag" {
	gcc -O1 -g -Wl,--build-id "$CALLS" -o prog
	local main countdown start
	main=$(offset_of prog main) countdown=$(offset_of prog countdown) start=$(offset_of prog _start)
	BRANCHES="prog+$main>prog+$countdown" sample prog 1 "prog+$start;prog+$countdown" \
		"frames=1|$start|-;1|$countdown|-" "from=1|$main|-" "to=1|$countdown|-" "modules=$(module prog)" >in
	equal "$(pd-symbolize --code --text in | awk '$1 == "#code" { print $3 }' | sort | xargs)" 'countdown main'
	lacks "$(pd-symbolize --text in)" '#code'
	# A second run adds what the first could not, and repeats nothing.
	equal "$(pd-symbolize in | pd-symbolize --code --no-inline | pd-symbolize --code | pd-symbolize --code --text | sort)" \
		"$(pd-symbolize --code --text in | sort)"
	contains "$(pd-symbolize --text in | sed 's/\tshifts=[^\t]*//' | pd-symbolize --code --text)" shifts=
}

@test "source lines are the same whatever their line ends, and stay text" {
	local ends expected
	for ends in '\n' '\r\n' '\r'; do
		perl -pe "s/\n/$ends/; print qq(\xef\xbb\xbf) if \$. == 1 && length qq($ends) > 1" "$CALLS" >prog.c
		gcc -O1 -g -Wl,--build-id prog.c -o prog
		run -0 code texts < <(at_symbol prog main)
		contains "$output" '\t\ttable[2] += countdown(i)\x3b /* a\x7cb\x3b "c" \\d */'
		equal "$output" "${expected:=$output}"
	done
}

@test "a source that is newer than the binary, or has another checksum, is flagged" {
	need clang
	cp "$CALLS" prog.c
	gcc -O1 -g -Wl,--build-id prog.c -o plain
	clang -O1 -g -gdwarf-5 -Wl,--build-id prog.c -o summed
	equal "$(at_symbol plain main | states) $(at_symbol summed main | states)" '- -'
	touch -d tomorrow prog.c
	equal "$(at_symbol plain main | states) $(at_symbol summed main | states)" 'n -'
	echo >>prog.c
	touch -d yesterday prog.c
	equal "$(at_symbol summed main | states)" x
}

@test "--source-map finds sources that have moved; what is no regular file is not read" {
	mkdir old
	cp "$CALLS" old/prog.c
	gcc -O1 -g -Wl,--build-id "$PWD/old/prog.c" -o prog
	mv old new
	mkdir old
	mkfifo old/prog.c
	at_symbol prog main >in
	lacks "$(code texts <in)" puts
	lacks "$(code texts --source-map "$PWD/ol=$PWD/ne" <in)" puts
	contains "$(code texts --source-map /other=/none --source-map "$PWD/old/=new" <in)" 'puts(argv[0])'
	run -2 pd-symbolize --code --source-map new in
	run -2 pd-symbolize --source-map old=new in
}

@test "a function without code says why" {
	gcc -O1 -g -Wl,--build-id "$CALLS" -o prog
	at_symbol prog main >in
	mkdir debug
	objcopy --only-keep-debug prog debug/prog.debug
	strip prog
	contains "$(code why <in)" 'has no symbol for it'
	rm prog
	contains "$(code why <in)" 'prog is missing'
	contains "$(code why --search debug <in)" 'is only a debug file'
	contains "$(sample prog 1 f | code why)" 'no file holds it'
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000010 T work' 'ffffffff81000100 T _etext' >kallsyms
	contains "$(at 'kernel|[kernel.kallsyms]|-|-|0|0|0|0|0|0xffffffff81000000|_text' 0x10 k |
		code why --kallsyms kallsyms)" --vmlinux
}

@test "the kernel's code and vaddrs are those of vmlinux, wherever it was loaded" {
	need_recorder
	gcc -O1 -g -no-pie -Wl,--build-id "$CALLS" -o prog
	at "kernel|[kernel.kallsyms]|-|$(build_id prog)|0|0|0|0|0|0xffffffff9a000000|main" 0x0 k >in
	equal "$(pd-symbolize -k prog in | pd-aggregate --sort vaddr | columns vaddr)" \
		"$(printf '0x%x' "$(address_of prog main)")"
	contains "$(code insns -k prog <in)" '<countdown>'
}

@test "JIT code comes from the jitdump, by the time of the sample" {
	gcc "$PROGRAMS/symbolize-jitdump.c" -o jitdump
	./jitdump little load,10,2000,1,1,callee=c3 load,10,1000,2,2,early=90c3 line,20,1000,0,2a,a.js \
		load,20,1000,6,3,late=e8fb0f0000c3 load,20,3000,1,4,twice=90 load,30,3000,1,5,twice=c3 \
		load,20,4000,4,6,bare >jit-99999999.dump
	equal "$(TIME=0.000000017 at "$DUMPED" 0x1000 | code insns --search . | xargs)" '1|-|-|0|nop 1|r|-|0|ret'
	equal "$(TIME=0.000000033 at "$DUMPED" 0x1000 | code insns --search . | xargs)" \
		'5|c|0x2000|1|call 0x2000 <callee> 1|r|-|1|ret'
	contains "$(at "$DUMPED" 0x3000 | code why --search .)" 'has different code'
	contains "$(at "$DUMPED" 0x4000 | code why --search .)" 'lacks its bytes'
	echo '5000 10 mapped' >perf-99999999.map
	contains "$(at "$DUMPED" 0x5000 | code why --search .)" 'only a jitdump file'
}
