# Inputs for the tests of pd-format, here and in tests/consumers.

# tabs: standard input with each run of two or more spaces turned into a tab.
tabs() {
	sed -E 's/  +/\t/g'
}

# profile: ten samples with lines, an inlined function, kernel frames and a broken stack.
#   server, tid 7:  main;handle;parse (inlined)   6 samples, period 6000
#   server, tid 7:  main;handle;sys_read (kernel) 2 samples, period 3000
#   logger, tid 8:  flush, truncated              2 samples, period 1000
profile() {
	local modules='modules=file|server|/opt/server|c0ffee|7|0|0|0|0'
	modules+=';kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0|0xffffffff81000000|_text|6.1'
	local main='1|0x1021|rl|0x1000|-|-|main|main.c|12:0:0:10'
	local handle='1|0x2011|rl|0x2000|_Z6handlev|-|handle|handle.c|31:0:0:30'
	local parse='1|0x2040|l|0x2000|_Z6handlev|-|handle|handle.c|35:0:0:30|parse|parse.h|7:0:0:5'
	local read='2|0x5008|k|0x5000|-|-|sys_read|-|0'
	local flush='1|0x3004|l|0x3000|-|-|flush|log.c|21:0:0:20'
	local -x PID=7 TID=7 DSO=server
	local second
	for second in 1 2 3 6 7 8; do
		# The sym field is the symbol, not the one inlined in it.
		TIME=$second.000000000 sample server 1000 'main;handle;parse' - |
			awk -F'\t' -v OFS='\t' -v frames="frames=$main;$parse" -v modules="$modules" \
				'{ $9 = "handle"; $12 = "stop=complete"; print $0, frames, modules }'
	done
	for second in 4 5; do
		TIME=$second.000000000 DSO='[kernel.kallsyms]' sample server 1500 \
			'main;handle;sys_read' stop=complete "frames=$main;$handle;$read" "$modules"
		TIME=$second.500000000 TID=8 CPU=1 sample logger 500 flush stop=truncated \
			"frames=$flush" "$modules"
	done
}

# As the text formats escape them.
# shellcheck disable=SC2016
HOSTILE_NAMES=('</script><script>window.hacked=1</script>' '=cmd()' 'a|b' '\x1b[31mred\x07'
	'bad\xff\xfeutf8' ']]><!--&amp;"quoted"' 'two\nlines\tand tab' 'evil\xe2\x80\xaetxt.exe'
	'not\xef\xbf\xbfxml' '"><img src=x onerror="window.hacked=1">' '[link](http://x) `code` *em*')

# hostile_profile: a sample of period 100 for each of those, as both command and function.
hostile_profile() {
	local name
	for name in "${HOSTILE_NAMES[@]}"; do
		sample "$name" 100 "main;${name//;/\\x3b}"
	done
}

hostile_table() {
	local name
	printf '#pd-table\t1\n#columns\tsamples\tsym\n#note\tother\t%s\n' "${HOSTILE_NAMES[3]}"
	for name in "${HOSTILE_NAMES[@]}"; do
		printf '1\t%s\n' "$name"
	done
	printf '#end\n'
}

block_diff() {
	tabs <<-'EOF'
		#columns  baseline  old_cycles  new_cycles  delta  ci95  old_count  new_count  impact  match  start  end  start_line  end_line  dso  sym
		#total  cycles  100  5000
		#meta  diff  blocks
		#meta  new-total  120 6000 cycles
		#meta  hist  0 10:2,11:6 18:4
		#meta  hist  1 5:9 5:9
		#meta  hist  2 - 7:3
		80.00  10.75  18.00  7.25  0.50  8  4  12.00  source  0x10  0x24  src/div.c:22  src/div.c:25  div  churn
		80.00  5.00  5.00  -0.10  0.30  9  9  -0.20  source  0x0  0x8  div.c:20  flag.h:7  div  churn
		20.00  -  7.00  -  -  0  3  -  only-new  0x4  0x4  div.c:40  div.c:40  div  main
	EOF
}

two_events() {
	tabs <<-'EOF'
		#pd-table  1
		#columns  overhead  samples  period  comm  pid  dso  sym  event
		#total  cycles  10  1000
		#total  faults  4  4
		50.00  5  500  web  1  web  serve  cycles
		30.00  3  300  db  2  libc.so.6  memcpy  cycles
		20.00  2  200  web  1  libc.so.6  malloc  cycles
		75.00  3  3  db  2  db  load  faults
		25.00  1  1  web  1  web  serve  faults
		#end
	EOF
}

# is_harmless FILE: it is UTF-8 without control characters, other than newline and tab, and without
# the character that reverses text.
is_harmless() {
	iconv -f UTF-8 -t UTF-8 "$1" >/dev/null &&
		! LC_ALL=C grep -anP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$1"
}

# Ten milliseconds as pd-decode --wall gives them: hash runs, read waits, and lock does both.
wall_profile() {
	EVENT=wall-time sample app 4000000 'main;hash' unit=nanoseconds @state=running
	EVENT=wall-time sample app 1000000 'main;lock' unit=nanoseconds @state=running
	EVENT=wall-time sample app 2000000 'main;lock' unit=nanoseconds @state=sleeping
	EVENT=wall-time sample app 1000000 'main;lock' unit=nanoseconds @state=preempted
	EVENT=wall-time sample app 2000000 'main;read' unit=nanoseconds @state=disk
}
