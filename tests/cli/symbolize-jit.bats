#!/usr/bin/env bats
# JIT code, from perf maps and jitdump files.
load common
load symbolize

# No process can have this number, so no real map has it either.
ANON='jit|[JIT]|//anon|-|99999999'
DUMPED='jit|[JIT]|/gone/jit-99999999.dump|-|99999999'

setup_file() {
	gcc "$PROGRAMS/symbolize-jitdump.c" -o "$BATS_FILE_TMPDIR/jitdump"
}

write_dump() {
	"$BATS_FILE_TMPDIR/jitdump" "$@" >jit-99999999.dump
}

@test "a perf map names code; names keep their spaces" {
	printf '1000 10 first one\r\nnot a line\n\n0x2000 0x10 _Z6secondi' >perf-99999999.map
	{ at "$ANON" 0x100f && at "$ANON" 0x1010 && at "$ANON" 0x1010 r && at "$ANON" 0x2000; } >in
	equal "$(stacks --search . <in)" $'first one\n[JIT]+0x1010\nfirst one\nsecond(int)'
	has_no_name
	contains "$(notes <in)" "no-binary: the JIT map /tmp/perf-99999999.map is missing"
}

@test "a reused address takes the last name, with a warning only if it was sampled" {
	printf '%s\n' '1008 8 old' '1000 20 new' '3000 8 same' '3000 8 same' >perf-99999999.map
	{ at "$ANON" 0x1000 && at "$ANON" 0x3000; } >in
	equal "$(notes --search . <in)" ""
	at "$ANON" 0x1008 >in
	equal "$(stacks --search . <in)" new
	contains "$(notes --search . <in)" "ambiguous: "
}

@test "jitdump: the time decides between loads and moves, in either byte order" {
	for time in 0.000000017 0.000000033 0.000000049; do
		TIME=$time at "$DUMPED" 0x1004
	done >in
	for order in little big; do
		write_dump $order load,10,1000,10,1,early load,11,5000,10,2,moved line,20,1000,4,2a,a.js \
			load,20,1000,10,3,late move,30,1000,10,2
		equal "$(stacks --search . <in | xargs)" "early late moved"
		equal "$(places --search . <in | sed -n 2p)" a.js:42
		equal "$(notes --search . <in)" ""
	done
}

@test "jitdump: lines that LLVM has shifted for perf inject are put back, and others stay" {
	{ at "$DUMPED" 0x1004 && at "$DUMPED" 0x2044; } >in
	write_dump little line,10,1000,40,1,a.c load,10,1000,10,1,one line,10,2000,80,2,a.c load,10,2000,50,2,two
	equal "$(places --search . <in | xargs)" "a.c:1 a.c:2"
	write_dump little line,10,1000,0,1,a.c load,10,1000,10,1,one line,10,2000,40,2,a.c load,10,2000,50,2,two
	equal "$(places --search . <in | xargs)" "a.c:1 a.c:2"
}

@test "jitdump: a garbled file name costs only the line" {
	write_dump little $'line,10,1000,0,2a,\x1d\x99.js' load,10,1000,10,1,code
	at "$DUMPED" 0x1004 >in
	equal "$(stacks --search . <in) $(places --search . <in)" "code -:0"
}

@test "jitdump: times from another clock are reported" {
	write_dump little load,10,1000,10,1,early load,20,1000,10,2,late
	TIME=0.000000001 at "$DUMPED" 0x1004 >in
	contains "$(notes --search . <in)" "-k mono"
}

@test "jitdump: a cut file gives what is whole, and says so" {
	write_dump little load,10,1000,10,1,whole load,20,2000,10,2,torn
	truncate -s -3 jit-99999999.dump
	{ at "$DUMPED" 0x1000 && at "$DUMPED" 0x2000; } >in
	equal "$(stacks --search . <in)" $'whole\n[JIT]+0x2000'
	contains "$(notes --search . <in)" "cut short"
}

# record_node FLAG: the weight of hotLoop must then be found under its name.
record_node() {
	need node
	need_perf
	cat >hot.js <<-'EOF'
		function hotLoop(n) { let s = 1; while (n--) s = (s * 3 + 1) | 0; return s; }
		for (let i = 0; i < 200; i++) hotLoop(1000000);
		console.log(process.pid);
	EOF
	pid=$(record -e cpu-clock:u -F 499 -k mono "$(command -v node)" --no-turbo-inlining "$1" hot.js)
}

hottest() {
	pd-decode perf.data | pd-symbolize "${@:2}" | pd-aggregate -q --sort "$1" | columns "$1" | sed -n 1p
}

@test "Node.js with a perf map" {
	record_node --perf-basic-prof
	name=$(hottest sym)
	mv "/tmp/perf-$pid.map" .
	contains "$name" hotLoop
	lacks "$(hottest sym)" hotLoop
	contains "$(hottest sym --search .)" hotLoop
}

@test "Node.js with a jitdump file" {
	record_node --perf-prof
	contains "$(hottest sym)" hotLoop
	# Some versions garble the file names of some records, and those must give no line at all.
	pd-decode perf.data | pd-symbolize | pd-aggregate -q --sort srcline,sym | columns srcline sym >lines
	equal "$(grep hotLoop lines | grep -vE '^(hot.js:1|-) ')" ""
}
