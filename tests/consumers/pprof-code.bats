#!/usr/bin/env bats
# What --pprof says about code, as pprof's disassembler and Go's compiler take it.
load ../cli/common
load ../cli/format

pprof() {
	HOME=$BATS_RUN_TMPDIR go tool pprof -nodefraction=0 "$@" profile.pb.gz
}

# Each instruction that the tests look for runs a number of times that no neighbour does.
write_c_program() {
	cat >spin.c <<-'END'
		void spin(void)
		{
			__asm__ volatile("mov $37, %%ecx; 1: dec %%ecx; jz 2f; bswap %%eax; jmp 1b; 2: cltd"
					 ::: "eax", "ecx", "edx");
		}
	END
	echo 'void spin(void); int main(void) { spin(); return 0; }' >main.c
}

# weights FUNCTION MNEMONIC: the flat and cumulative samples on that instruction.
weights() {
	pprof -sample_index=samples -disasm="$1" |
		awk -v symbol="$1" -v name="$2" '$1 == "ROUTINE" { inside = $3 == symbol } inside && $4 ~ "^" name { print $1, $2 }'
}

step_through() {
	"$RECORDER" -o perf.data --call-chain ./prog
	pd-decode perf.data | pd-symbolize -q -o run.pd
}

check_disassembly() {
	pd-format --pprof -o profile.pb.gz "$1"
	equal "$(weights spin BSWAP), $(weights spin DEC), $(weights spin CDQ)" '36 36, 37 37, 1 1'
	equal "$(weights main CALL | cut -d' ' -f1)" 1
	(($(weights main CALL | cut -d' ' -f2) > 4 * 37))
}

@test "pprof -disasm puts samples on their instructions, however the program was linked" {
	need go ld.lld
	need_recorder
	write_c_program
	for linker in bfd lld; do
		for kind in -pie -no-pie; do
			cc -O1 -g -fPIE -fuse-ld=$linker $kind -o prog main.c spin.c
			step_through
			check_disassembly run.pd
		done
	done
	pd-symbolize --text run.pd >run.txt
	check_disassembly run.txt
	pd-aggregate --samples run.pd >compact.pd
	check_disassembly compact.pd
}

@test "pprof -disasm does so in a shared library" {
	need go ld.lld
	need_recorder
	write_c_program
	for flag in -fuse-ld=bfd -fuse-ld=lld -Wl,-Ttext-segment=0x7000000; do
		cc -O1 -g -shared -fPIC "$flag" -o libspin.so spin.c
		cc -O1 -g -o prog main.c -L. -lspin -Wl,-rpath,"$PWD",-z,now
		step_through
		check_disassembly run.pd
	done
}

@test "a stream without virtual addresses keeps its offsets, which suit a plain PIE" {
	need go
	need_recorder
	write_c_program
	cc -O1 -g -fPIE -pie -fuse-ld=bfd -o prog main.c spin.c
	step_through
	pd-symbolize --text run.pd | sed 's/\tshifts=[^\t]*//' >old.txt
	equal "$(pd-aggregate -s vaddr old.txt | columns vaddr)" -
	check_disassembly old.txt
}

@test "the type samples comes last, and counts the processor's time where there is any" {
	need go
	{
		EVENT=cycles:u sample prog 70 'main;a' count=7
		EVENT=faults sample prog 90 'main;b' count=9
	} >in.txt
	pd-format --pprof -o profile.pb.gz in.txt
	contains "$(pprof -raw)" 'cycles:u_samples/count cycles:u/count faults_samples/count faults/count[dflt] samples/count'
	contains "$(pprof -top -sample_index=samples)" 'of 7 total'
	pd-format --pprof --event faults -o profile.pb.gz in.txt
	contains "$(pprof -top -sample_index=samples)" 'of 9 total'
}

# leaves TYPE: each function that has samples of its own, and their number.
leaves() {
	pprof -top -sample_index="$1" | awk 'listing && $1 { print $6, $1 } $1 == "flat" { listing = 1 }' | xargs
}

@test "only a Go program's kernel time moves, and only in the type samples" {
	need go
	profile | pd-format -q --pprof -o profile.pb.gz
	equal "$(leaves samples)" 'parse 6 flush 2 sys_read 2'
	profile | sed 's/main\.c/main.go/; s/flush/flush.abi0/g' | pd-format -q --pprof -o profile.pb.gz
	equal "$(leaves samples)" 'parse 6 flush 2 handle 2'
	equal "$(leaves cpu-clock_samples)" 'parse 6 flush 2 sys_read 2'
	contains "$(pprof -raw)" '(flush.abi0)'
}

need_go_with_pgo() {
	PATH=$BUILD/consumers/go/bin:$PATH
	need go
	export GOCACHE=$BATS_TEST_TMPDIR/cache GOPATH=$BATS_TEST_TMPDIR/path GOTOOLCHAIN=local CGO_ENABLED=0
	[[ $(go help build) == *-pgo* ]] || skip 'this Go has no -pgo; install micromamba, or Go 1.21'
}

@test "go build -pgo inlines and devirtualizes the hot calls, and the program works" {
	need_go_with_pgo
	need_perf
	cp "$ROOT/tests/programs/pprof-shapes.go" main.go
	go build -o plain main.go
	record -e cpu-clock -F 2000 --call-graph dwarf,1024 ./plain 2>expected
	pd-decode perf.data | pd-unwind -q | pd-symbolize -q | pd-format -q --pprof -o profile.pb.gz

	run -0 go build -o plain -gcflags=-m main.go
	lacks "$output" 'inlining call to mix'
	lacks "$output" devirtualizing
	run -0 go build -o guided -pgo=profile.pb.gz -gcflags='-m -d=pgodebug=1' main.go
	contains "$output" 'hot-node enabled increased budget=2000 for func=main.mix'
	contains "$output" 'inlining call to mix'
	contains "$output" 'PGO devirtualizing interface call s.area to (*square).area'
	equal "$(./guided 2>&1)" "$(<expected)"

	# An edge is a caller, a callee, and the line of the call counted from the caller's first.
	[[ -x $(go env GOTOOLDIR)/preprofile ]] || return 0
	edges=$(go tool preprofile -i profile.pb.gz | tail -n +2 | paste -d' ' - - -)
	contains "$edges" 'main.total main.measure 2 '
	contains "$edges" 'main.measure main.(*square).area 1 '
	contains "$edges" 'syscall.Getppid syscall.rawSyscallNoError '
	lacks "$edges" do_syscall
}
