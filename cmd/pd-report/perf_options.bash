# What to use in place of the options of perf report that pd lacks.

# advise FLAG: sets `advice`, or fails.
advise() {
	case $1 in
	--tui | --gtk | --stdio2) advice='there is no interactive viewer; use the pager, --flamegraph or --firefox' ;;
	-D | --dump-raw-trace) advice='use --stats to count the records, or --text for the samples' ;;
	-I | --show-info) advice='use --header' ;;
	-M | --disassembler-style | --objdump | --asm-raw)
		advice='leave it out; --annotate disassembles by itself, in AT&T syntax on x86' ;;
	--source | --percent-type) advice="--annotate shows the source, and each instruction's share of its function" ;;
	--prefix | --prefix-strip) advice='use --annotate --source-map OLD=NEW' ;;
	-m | --modules) advice="leave it out; kernel modules' symbols are always read" ;;
	-p | --parent | -x | --exclude-other) advice='use --focus REGEX for the stacks with that caller, or --peek REGEX' ;;
	-T | --threads | --pretty | --tasks) advice='use --sort pid,tid,comm' ;;
	-U | --hide-unresolved) advice="use --where 'sym !~ [+]0x'" ;;
	-v | --verbose) advice='use --sort sym,vaddr for addresses; a report always says why names are missing' ;;
	-w | --column-widths) advice='use --width N to fit the whole report, or -t SEP for no padding' ;;
	--addr2line | --addr2line-style) advice='leave it out; lines are read without another program' ;;
	--demangle-kernel) advice='leave it out; all names are demangled unless --no-demangle is given' ;;
	--disable-order) advice='leave it out; samples are always put in time order' ;;
	--no-group) advice='leave it out; events are apart unless --group is given' ;;
	--group-sort-idx) advice='use --lead EVENT' ;;
	--ignore-callees) advice='use --peek REGEX for its callers, or --hide REGEX to take frames out' ;;
	--ignore-vmlinux) advice="use --kallsyms FILE to choose the kernel's symbols" ;;
	--itrace) advice='hardware traces are not decoded; make samples of them with perf inject --itrace --strip' ;;
	--mem-mode) advice='use --weight @mem_latency --sort @mem_level,sym,@data_sym' ;;
	--mmaps) advice='use --header-only for the build-ids, or --sort pid,dso' ;;
	--ns) advice='leave it out; times always have nine decimals' ;;
	--parallelism) advice='use --latency, which brings the serial parts to the top' ;;
	--percentage) advice="--dsos and --symbols keep the whole as 100%; for the rest alone, use --where 'dso = NAME'" ;;
	--raw-trace) advice='each field of a tracepoint is a key, as in --sort @fd; --script prints them' ;;
	--show-cpu-utilization | --showcpuutilization) advice='use --sort dso, in which the kernel is [kernel.kallsyms]' ;;
	--show-ref-call-graph) advice='use --lead EVENT -g, for the trees of that event beside the others' ;;
	--socket-filter) advice="use --cpu with that socket's CPUs" ;;
	--stdio-color) advice='use --color auto, always or never' ;;
	--stitch-lbr) advice='LBR stacks are not stitched; record with --call-graph dwarf, and use --stitch' ;;
	--switch-on | --switch-off | --show-on-off-events) advice='use --span ENTER,EXIT, or --time START,STOP' ;;
	--symbol-filter) advice="use --where 'sym ~ TEXT', or --symbols for whole names" ;;
	--total-cycles) advice='use --annotate, which gives the cycles of each block of perf record -b' ;;
	--unwind-style) advice='use --engine fast, libdw or libunwind' ;;
	*) return 1 ;;
	esac
}
