# A made-up program for the tests of profiles for compilers, as text streams. BUILD_ID, FILE and
# LEAF in the environment change its build-id, its path and the name of its function leaf.
#
#   main, declared on line 10               leaf, line 20, and local    other, line 30
#   0x0  mov          line 11               0x0  add  line 21           0x0  ret  line 31
#   0x2  add          helper, inlined       0x4  ret  line 22
#   0x5  call *%rax   line 13
#   0x7  jne 0x2      line 12, unrolled 4 times
#   0x9  call leaf    line 13
#   0xe  ret          line 15

declare -gA STARTS=([main]=0x100 [leaf]=0x200 [other]=0x300 [qsort]=0x900 [irq]=0x900)

own_module() {
	echo "file|prog|${FILE:-/opt/prog}|${BUILD_ID:-c0ffee}|7|0|0|0|0"
}

# code NAME FIELD...: the listing of a function. The program's addresses are its offsets + 0x1000.
code() {
	local IFS=$'\t' start=${STARTS[$1]}
	printf '#code\t%s\t%s\t%s\tvaddr=0x%x\t%s\n' "$(own_module)" "$(name_of "$1")" "$start" \
		$((start + 0x1000)) "${*:2}"
}

name_of() {
	if [[ $1 == leaf ]]; then printf %s "${LEAF:-leaf}"; else echo "$1"; fi
}

main_code() {
	local insns='2|-|-|1|mov;3|-|-|3|add;2|c|-|4|call;2|j?|0x1102|5|jne;5|c|0x1200|4|call;1|r|-|6|ret'
	local places='0|1|0|0|11|0|10|0|-;0|1|0|0|12|2|10|0|-;2|2|0|0|4|0|3|0|-'
	places+=";0|1|0|0|13|0|10|0|-;0|1|0|0|12|${DISCRIMINATOR:-1026}|10|0|-;0|1|0|0|15|0|10|0|-"
	code main size=15 "insns=$insns" "places=$places" 'texts=main;helper'
}

leaf_code() {
	code leaf size=5 local=2 'insns=4|-|-|1|add;1|r|-|2|ret' \
		'places=0|1|0|0|21|0|20|0|-;0|1|0|0|22|0|20|0|-' "texts=${SOURCE_NAME:-$(name_of leaf)}"
}

other_code() {
	code other size=1 'insns=1|r|-|1|ret' 'places=0|1|0|0|31|0|30|0|-' texts=other
}

all_code() {
	main_code && leaf_code && other_code
}

# frame FUNCTION+HEX: qsort is in libc, and irq in the kernel.
frame() {
	local name=${1%+*} module=1 flags=l
	[[ $name != qsort ]] || module=2
	[[ $name != irq ]] || module=3 flags=k
	printf '%s|0x%x|%s|%s|-|-|%s|-|0' $module $((STARTS[$name] + 0x${1#*+})) $flags \
		"${STARTS[$name]}" "$(name_of "$name")"
}

# ran COUNT ADDRESS [FROM-TO[!]]...: a sample, with its branches oldest first. ! is a misprediction.
ran() {
	local name dso=prog branch names='' from='' to='' flags='' fields=()
	name=$(name_of "${2%+*}")
	[[ $2 != qsort* ]] || dso=libc.so.6
	for branch in "${@:3}"; do
		if [[ $branch == *! ]]; then flags="m;$flags"; else flags="p;$flags"; fi
		branch=${branch%!}
		from="$(frame "${branch%-*}");$from" to="$(frame "${branch#*-}");$to"
		branch=${branch#*-}-${branch%%+*}
		names="$(name_of "${branch#*-}")>$(name_of "${branch%%+*}");$names"
	done
	[[ -z $names ]] || fields=("from=${from%;}" "to=${to%;}" "branch_flags=${flags%;}"
		"branch_filter=${FILTER:-0x9}")
	EVENT=${EVENT:-cycles} DSO=$dso BRANCHES=${names%;} sample prog "$1" "$name" "count=$1" \
		"frames=$(frame "$2")" "${fields[@]}" \
		"modules=$(own_module);file|libc.so.6|/lib/libc.so.6|11bc|7|0|0|0|0;kernel|[kernel.kallsyms]|[kernel.kallsyms]|-|0|0|0|0|0|0xffffffff81000000|_text|6.1"
}

# Ten times, main goes twice round its loop, calling leaf and then other, and calls leaf after it.
whole_runs() {
	ran 10 qsort+8 qsort+0-main+0 main+5-leaf+0 leaf+4-main+7 main+7-main+2! main+5-other+0 \
		other+0-main+7 main+9-leaf+0 leaf+4-main+e main+e-qsort+5
}

plain_samples() {
	ran 6 main+2
	ran 1 main+7
	ran 5 main+e
	ran 3 leaf+4
}
