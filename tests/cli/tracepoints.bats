# The fields of tracepoints and uprobes, as labels and in --script.
load common

TRACING=/sys/kernel/tracing

teardown() {
	local probe
	for probe in ${PROBES:-}; do
		echo "-:$probe" >>"$TRACING/uprobe_events"
	done
}

build_program() {
	need cc
	cc -O1 -g -fno-omit-frame-pointer -o calls "$ROOT/tests/programs/tracepoints-calls.c"
}

# add_probe p|r NAME ARGUMENT...: on probed(), in a group of this test's own.
add_probe() {
	need_perf
	need objdump
	[[ $(uname -m) == x86_64 ]] || skip "the probe names the registers of x86-64"
	[[ -w $TRACING/uprobe_events ]] || skip "uprobes cannot be added here"
	GROUP=${GROUP:-pd_test_$$_$RANDOM}
	local offset
	offset=$(objdump -dF calls | sed -n 's/.*<probed> (File Offset: \(.*\)):$/\1/p')
	echo "$1:$GROUP/$2 $PWD/calls:$offset ${*:3}" >>"$TRACING/uprobe_events"
	PROBES+=" $GROUP/$2"
}

# The event and the fields of each heading on standard input.
fields() {
	sed -nE 's/^.* [0-9]+\.[0-9]{6}: +([0-9]+ +)?([a-z_0-9]+:[a-z_0-9]+: )/\2/p'
}

# stream PRINT_FMT [FIELD OFFSET SIZE SIGNED]...: a text stream's start, with a format that by default
# has a signed byte and a string.
stream() {
	(($# > 1)) || set -- "$1" 's8 n' 0 1 1 'char s[3]' 1 3 0
	printf '#format\t1\t%s' 'machine: little-endian, 64-bit\nname: e\nID: 1\nformat:\n'
	printf '\\tfield:%s;\\toffset:%s;\\tsize:%s;\\tsigned:%s;\\n' "${@:2}"
	printf '%s\n' "\\nprint fmt: $1\\n"
}

traced_sample() {
	EVENT=sys:call sample p 1 'main;f' "raw=${1:-fe610a62}" format=1 @n=-2 '@s=a\nb'
}

@test "--sort @fd --weight @count gives the bytes written by descriptor, with stacks" {
	need_events -e syscalls:sys_enter_write
	build_program
	record -e syscalls:sys_enter_write --call-graph dwarf ./calls
	pd-decode --strict perf.data 2>errors | pd-unwind | pd-symbolize >run.pd
	equal "$(<errors)" ""
	equal "$(pd-aggregate -q --sort @fd --weight @count run.pd | columns @fd samples period)" \
		$'20 10 5500\n21 10 70'
	equal "$(pd-format -q --folded --where '@fd == 21' --weight @count run.pd |
		awk '/;main;/ { sum += $NF } END { print sum }')" 70
}

@test "--script prints the fields that perf script does, from a file, a pipe and text" {
	local events=raw_syscalls:sys_enter,raw_syscalls:sys_exit,signal:signal_generate
	events+=,sched:sched_process_exec,sched:sched_process_fork,sched:sched_waking
	need_events -e $events
	local work=(/bin/sh -c '/bin/ls /no/such/file; /bin/sleep 0.01; trap : USR1; kill -USR1 $$')
	record -e $events "${work[@]}" 2>/dev/null
	perf script -i perf.data | fields >expected
	contains "$(<expected)" "sched:sched_process_exec: filename=/bin/ls pid="
	contains "$(<expected)" " = -2"
	equal "$(pd-decode perf.data | pd-format --script | fields)" "$(<expected)"
	equal "$(pd-decode --text perf.data | pd-format --script | fields)" "$(<expected)"

	record -e $events -o - "${work[@]}" >pipe.data 2>/dev/null
	equal "$(pd-decode - <pipe.data | pd-format --script | fields)" \
		"$(perf script -i - <pipe.data | fields)"
}

@test "labels have the values that perf script prints" {
	need_events -e raw_syscalls:sys_exit
	record -e raw_syscalls:sys_exit /bin/sh -c '/bin/ls /no/such/file || :' 2>/dev/null
	pd-decode perf.data | pd-aggregate --sort @id,@ret | columns samples @id @ret | sort >ours
	grep -q ' -2$' ours
	equal "$(<ours)" "$(perf script -i perf.data |
		awk '{ n[$(NF - 2) " " $NF]++ } END { for (key in n) print n[key], key }' | sort)"
}

@test "a uprobe's arguments have their types" {
	build_program
	add_probe p in 'x=%di s=%di:s8 u=%di:u16 text=+0(%si):string list=+0(%dx):s32[3]'
	add_probe r out "value=\$retval:s64"
	record -e "$GROUP:in,$GROUP:out" ./calls
	pd-decode --strict perf.data >run.pd
	equal "$(pd-aggregate --event "$GROUP:in" --sort @x,@s,@u,@text,@list run.pd |
		columns @x @s @u @text @list)" '0xfffffffffffffffb -5 65531 two\nlines 1,-2,3'
	local ip
	ip=$(pd-aggregate --event "$GROUP:in" --sort @__probe_ip run.pd | columns @__probe_ip)
	pd-format --script run.pd | fields >ours
	equal "$(head -n 1 ours)" \
		"$GROUP:in: (${ip#0x}) x=0xfffffffffffffffb s=-5 u=65531 text=\"two\\nlines\" list={1,-2,3}"
	equal "$(tail -n 1 ours)" "$(perf script -i perf.data | fields | tail -n 1)"
	contains "$(tail -n 1 ours)" "value=-10"
}

@test "a uprobe's array of strings is a list" {
	build_program
	add_probe p in 'texts=+0(%cx):string[2]'
	record -e "$GROUP:in" ./calls 2>/dev/null || skip "this perf refuses such a format"
	equal "$(pd-decode --strict perf.data | pd-aggregate --sort @texts | columns @texts)" other,her
	contains "$(pd-decode perf.data | pd-format --script)" 'texts={"other","her"}'
}

@test "a damaged format costs that event's fields, with a note, and no sample" {
	need_events -e raw_syscalls:sys_exit
	record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit /bin/true
	LC_ALL=C sed 's/field:long ret;/field:long ret?/' perf.data >damaged.data
	run -0 --separate-stderr sh -c 'pd-decode damaged.data | pd-aggregate --sort event,@id'
	# shellcheck disable=SC2154
	contains "$stderr" "the format of raw_syscalls:sys_exit has a malformed line"
	equal "$(columns event @id <<<"$output" | grep -e ' -$' -e sys_exit)" "raw_syscalls:sys_exit -"
	equal "$(pd-decode damaged.data | pd-aggregate -q --sort event | columns event samples)" \
		"$(pd-decode perf.data | pd-aggregate --sort event | columns event samples)"
	run -1 pd-decode --strict -o /dev/null damaged.data
	contains "$output" "the format of raw_syscalls:sys_exit"
}

@test "--script keeps the period, and a field's newline does not end the heading" {
	{ stream '"n:%d\t%s\\n", REC->n, REC->s' && traced_sample; } >run.txt
	pd-format --script run.txt >out
	equal "$(head -n 1 out)" $'p     100 [000]     1.000000:          1 sys:call: n:-2\ta\\nb'
	equal "$(wc -l <out)" 4
}

@test "--script prints pairs where the format is dropped, cannot be evaluated, or does not fit" {
	local pairs='sys:call: n=-2 s=a\nb'
	equal "$(traced_sample | pd-format --script | fields)" "$pairs"
	equal "$({ stream '"%d", helper(REC->n)' && traced_sample; } | pd-format --script | fields)" "$pairs"
	equal "$({ stream '"%s!", REC->s' && traced_sample fe61 && traced_sample fe616200; } |
		pd-format --script | fields)" "$pairs"$'\nsys:call: ab!'
}

@test "a field that points into a kernel function gets its name, by its own boot's addresses" {
	printf 'ffffffff8100%s\n' '0000 T _text' '0100 T allocate' '0200 T caller' '0300 T _etext' >kallsyms
	local site base
	{
		stream '"%pS %ps", REC->site, (void *)REC->site' 'void * site' 0 8 0
		for site in a5:1002 a5:0002 a5:0009 b7:1002; do
			base=0xffffffff${site%:*}000000 site=${site#*:}
			EVENT=sys:call DSO='[kernel.kallsyms]' sample p 1 '[kernel.kallsyms]+0x110' \
				"raw=${site}00a5ffffffff" format=1 "@site=0xffffffffa500${site:2}${site::2}" 'frames=1|0x110|k' \
				"modules=kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0|$base|_text|0.1-other|0x300"
		done
	} >in
	pd-symbolize --kallsyms kallsyms in | pd-symbolize --kallsyms kallsyms --text >named
	equal "$(grep -o '@site_sym=[^[:space:]]*' named | xargs)" '@site_sym=caller+0x10 @site_sym=caller+0x0'
	equal "$(pd-format --script named | fields | cut -d' ' -f2- | paste -sd,)" \
		'caller+0x10 caller,caller+0x0 caller,0xffffffffa5000900 0xffffffffa5000900,0xffffffffa5000210 0xffffffffa5000210'
}

@test "--script prints no labels of other samples" {
	{
		EVENT=cycles:u sample p 1 f raw=00ff @n=1
		EVENT=span-time sample p 1 f @n=1
	} | pd-format --script >out
	equal "$(grep -c -e 'cycles:u: $' -e 'span-time: $' out)" 2
}
