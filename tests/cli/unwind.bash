# What pd-unwind's tests share.
PROGRAMS=$ROOT/tests/programs
export PROGRAMS

# The stop reason and the stack of each sample of a text stream.
stops_and_stacks() {
	awk -F'\t' '!/^#/ {
		stop = "-"
		for (i = 12; i <= NF; i++) if ($i ~ /^stop=/) stop = substr($i, 6)
		gsub(/\[JIT\] tid [0-9]+/, "anon", $10) # as the recorder calls it
		print stop, $10
	}'
}

# unwound [OPTION]...: those of perf.data.
unwound() {
	pd-decode perf.data | pd-unwind --text "$@" | stops_and_stacks
}

# named [OPTION]...: those of the stream on standard input, with the names of functions.
named() {
	pd-unwind "$@" | pd-symbolize --no-inline --text | stops_and_stacks
}

# is_true [OPTION]...: every stack of perf.data is complete, and is the line of the file `truth`.
is_true() {
	[ -s truth ] && unwound "$@" >found || return
	sed 's/^/complete /' truth | diff found - >differences && return
	head -n 20 differences >&2
	return 1
}

# snapshot ARCH FILE REGISTERS WORD...: a stream of one sample, in a process that has all of FILE
# mapped at 0x400000. REGISTERS is NUMBER=VALUE pairs in rising order of the kernel's numbers; the
# words lie from 0x7000 up. In a value, @SYMBOL is that symbol's address. CHAIN in the environment
# is a recorded chain, root first, and leaves the sample without stack bytes.
snapshot() {
	perl -e '
		no warnings "portable";
		my ($arch, $file, $registers, @words) = @ARGV;
		my %at = map { /^(\w+) \w (\S+)/ ? ($2, 0x400000 + (hex($1) & ~($arch eq "arm"))) : () }
			`llvm-nm $file`;
		sub value { eval($_[0] =~ s/\@(\w+)/$at{$1} \/\/ die "no symbol $1"/ger) // die $@ }
		my %pc = (x86_64 => 8, "x86-64" => 8, i386 => 8, arm => 15, aarch64 => 32);
		my ($mask, $values, @chain) = (0, "", map { value($_) } split " ", $ENV{CHAIN} // "");
		for (split " ", $registers) {
			my ($number, $value) = split /=/;
			$mask |= 1 << $number;
			$values .= sprintf ";0x%x", value($value);
			@chain = value($value) if $number == ($pc{$arch} // 0);
		}
		my $module = "file|$file|$ENV{PWD}/$file|-|0|0|0|0|0";
		my @offsets = map { sprintf "0x%x", $_ - 0x400000 } @chain;
		my $names = join ";", map { "$file+$_" } @offsets;
		my $frames = join("|r;", map { "1|$_" } @offsets) . "|-";
		my $bytes = unpack "H*", pack $arch =~ /64/ ? "Q<*" : "V*", map { value($_) } @words;
		print "#pd-samples\t1\n#space\t0\n#map\t0\t0x400000\t0x500000\t0x0\tx\t$module\n";
		print join("\t", "1.0", "cpu-clock", 0, 1, 1, "test", 1, $file, "$file+$offsets[-1]",
			$names, "-", "frames=$frames", "modules=$module", "arch=$arch", "space=0",
			sprintf("regs=0x%x%s", $mask, $values), $ENV{CHAIN} ? "stop=complete" :
			("stack_limit=" . length($bytes) / 2, "stack_bytes=$bytes")), "\n#end\n";
	' "$@"
}

# assemble TARGET OUTPUT SOURCE [OPTION]...: a program whose addresses are its file offsets.
assemble() {
	clang --target="$1" -nostdlib -static-pie -fuse-ld=lld -Wl,-z,separate-loadable-segments \
		-Wl,-z,max-page-size=4096 -o "$2" "$PROGRAMS/$3" "${@:4}"
}
