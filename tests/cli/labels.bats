#!/usr/bin/env bats
# Labels: how they travel, and --sort, --weight and --samples on them.
load common

# Seven writes, as an awk stage would have tagged them. The last has neither label.
requests() {
	local function
	while read -r _ _ function; do
		sample app 10 "main;$function"
	done <<<"$(facts)" | awk -F'\t' -v OFS='\t' -v facts="$(facts | paste -sd,)" '
		BEGIN { split(facts, fact, ",") }
		{ split(fact[NR], word, " "); print $0, "@tenant=" word[1], "@bytes=" word[2] }'
}

facts() {
	printf '%s\n' 'acme 9 put' 'acme 100 put' 'acme 1000 get' 'zeta 10 put' 'zeta 100 get' \
		'zeta 0 get' '- - idle'
}

listed() {
	columns "$@" | paste -sd,
}

labels_of() {
	grep -v '^#' | grep -oP '\t\K@[^\t]*' | paste -sd' '
}

@test "labels pass through every stage, in text and binary" {
	sample app 1 f '@a=1' stop=complete '@b=two words' '@c\x3dd=x\ty=z' '@e=\x312' '@f=\x2d' >in.txt
	expected='@a=1 @b=two words @c\x3dd=x\ty=z @e=\x312 @f=\x2d'
	equal "$(pd-unwind --text in.txt | labels_of)" "$expected"
	equal "$(pd-unwind --stitch in.txt | pd-symbolize | pd-unwind | pd-symbolize --text | labels_of)" "$expected"
}

@test "the last field of a name counts, and no value removes the label" {
	equal "$(sample app 1 f @a=1 @b=2 @c=3 @a=4 @b=- @d= | pd-unwind --text | labels_of)" '@c=3 @a=4'
}

@test "a sample may have very many labels" {
	# shellcheck disable=SC2046
	sample app 1 f $(seq -f '@n%g=1' 20000) | pd-unwind | pd-unwind --text | labels_of >got
	equal "$(wc -w <got)" 20000
}

@test "a malformed label is an error that names its line" {
	for field in @tenant @=x; do
		run -1 pd-aggregate <(sample app 1 f && sample app 1 f "$field")
		contains "$output" ":2: label: '$field' is not of the form @NAME=VALUE"
	done
	sample app 1 f @n=12 | pd-unwind | LC_ALL=C sed 's/nn\x0012/nn\x001}/' >bad.pd
	run -1 pd-format --json bad.pd
	contains "$output" 'malformed label'
}

@test "--sort groups by a label, and a sample without it has no value" {
	requests >in.txt
	pd-symbolize in.txt >in.pd
	for input in in.txt in.pd; do
		run -0 --separate-stderr pd-aggregate --sort @tenant "$input"
		equal "$(listed @tenant samples period <<<"$output")" 'acme 3 30,zeta 3 30,- 1 10'
		# shellcheck disable=SC2154
		equal "$stderr" ''
	done
	equal "$(pd-aggregate --sort @tenant,sym --children -S main in.pd | listed @tenant children_period)" \
		'acme 30,zeta 30,- 10'
}

@test "numbers sort as numbers, before text" {
	for value in 100 abc 9 -3 0x20 2.5 1e+03 007 18446744073709551615 18446744073709551614; do
		sample app 1 f "@v=$value"
	done >in.txt
	equal "$(pd-aggregate --sort @v in.txt | listed @v)" \
		'-3,2.5,9,0x20,100,1e+03,18446744073709551614,18446744073709551615,007,abc'
}

@test ":log2 names each bucket by its lower bound" {
	for value in 0 1 2 3 4 7 8 1023 1024 0.3 -1 -3 -4 18446744073709551615 0x11 big; do
		sample app 1 f "@v=$value"
	done >in.txt
	equal "$(pd-aggregate --sort @v:log2 in.txt | listed @v:log2 samples)" \
		'-4 2,2 2,4 2,-1 1,0 1,0.25 1,1 1,8 1,16 1,512 1,1024 1,9223372036854775808 1,big 1'
}

@test "a key that no sample has gets a note" {
	run -0 --separate-stderr pd-aggregate --sort @tennant <(requests)
	contains "$stderr" 'no sample has the label @tennant'
	run -2 pd-aggregate --sort @ /dev/null
}

@test "the data address, weight and source can be asked about as labels" {
	sample app 1 f addr=0x1000 weight=40 data_src=0x2 >in.txt
	sample app 1 f addr=0x1000 weight=2 data_src=0x2 >>in.txt
	equal "$(pd-aggregate --sort @addr,@data_src --weight @weight in.txt | listed @addr @data_src period)" \
		'0x1000 0x2 42'
	equal "$(pd-unwind --text in.txt | grep -c $'\taddr=0x1000\tweight=')" 2
}

@test "--weight makes a label the period in all three tools, and counts who lacks it" {
	requests >in.txt
	run -0 --separate-stderr pd-aggregate --sort @tenant --weight @bytes in.txt
	equal "$(listed @tenant samples period overhead <<<"$output")" 'acme 3 1109 90.98,zeta 3 110 9.02,- 1 0 0.00'
	contains "$stderr" '1 samples lack the label @bytes'
	contains "$(pd-format <<<"$output")" 'cpu-clock: 7 samples, period 1219 @bytes'

	equal "$(pd-format -q --folded --weight @bytes in.txt | paste -sd,)" \
		'app;main;get 1100,app;main;idle 0,app;main;put 119'
	svg=$(pd-format -q --flamegraph --weight @bytes in.txt)
	contains "$svg" 'period 1219 @bytes'
	lacks "$svg" '1219 ns'

	sed 's/@bytes=1000/@bytes=3000/' in.txt >new.txt
	equal "$(pd-blockdiff -q -c wdiff:1,1 --sort @tenant --weight @bytes in.txt new.txt |
		listed @tenant old_period wdiff)" 'acme 1109 2000,zeta 110 0,- 0 0'
}

@test "a weight that is text, negative or fractional is told" {
	for value in 5 abc -1 2.5 1e+30; do
		sample app 1 f "@v=$value"
	done >in.txt
	run -0 --separate-stderr pd-aggregate --sort sym --weight @v in.txt
	equal "$(listed samples period <<<"$output")" '5 8'
	contains "$stderr" '3 samples weigh nothing'
	contains "$stderr" '1 samples had their @v rounded'
}

@test "--weight samples counts samples, and --weight is refused where it means nothing" {
	requests >in.txt
	equal "$(pd-aggregate --sort sym --weight samples in.txt | listed sym period)" 'get 3,put 3,idle 1'
	run -2 pd-aggregate -b --weight @bytes in.txt
	run -2 pd-blockdiff --weight @bytes in.txt in.txt
	run -2 pd-aggregate --weight bytes in.txt
	run -2 pd-format --json --weight @bytes <(pd-aggregate in.txt)
}

@test "--samples keeps the labels that are keys, and later reports are the same" {
	cat <(requests) <(requests) >in.txt
	equal "$(pd-aggregate --samples --text --sort @tenant in.txt | labels_of)" \
		'@tenant=acme @tenant=acme @tenant=zeta @tenant=zeta'
	pd-aggregate --samples --sort @tenant,@bytes:log2 in.txt >small.pd
	for flags in '--sort @tenant,sym' '--sort @bytes:log2' '--sort @tenant --weight @bytes'; do
		# shellcheck disable=SC2086
		equal "$(pd-aggregate -q $flags small.pd)" "$(pd-aggregate -q $flags in.txt)"
	done
}

@test "--samples --weight keeps the unit, and mixing units is told" {
	requests >in.txt
	pd-aggregate --samples --weight @bytes in.txt >bytes.pd
	run -0 --separate-stderr pd-aggregate bytes.pd
	contains "$output" $'#total\tcpu-clock\t7\t1219\n#unit\tcpu-clock\t@bytes'
	contains "$stderr" '1 samples lack the label @bytes'
	run -0 --separate-stderr pd-aggregate bytes.pd <(sample app 1 f unit=nanoseconds)
	contains "$stderr" 'periods of cpu-clock in different units'
}

@test "--json has a labels object, with numbers as numbers" {
	run -0 pd-format --json <(sample app 1 f @n=-2.5 @hex=0x1f '@s=a"b' @id=007 '@t=\x312' && sample app 1 g)
	contains "${lines[0]}" ',"labels":{"n":-2.5,"hex":"0x1f","s":"a\"b","id":"007","t":"12"}}'
	lacks "${lines[1]}" labels
	contains "$(requests | pd-aggregate --sort @tenant,@bytes | pd-format --json)" '"@tenant":"acme","@bytes":9,'
}

@test "a label stays text in a spreadsheet" {
	equal "$(sample app 1 f '@v==1+1' | pd-aggregate --sort @v | pd-format --csv | cut -d, -f4 | paste -sd' ')" \
		"'@v '=1+1"
}

@test "streaming stages stay small when every string is new" {
	need_plain_build
	awk 'BEGIN { for (i = 0; i < 400000; i++)
		printf "-\te%d\t-\t-\t-\tcomm%d\t1\tdso%d\tf%0100d\tf%0100d\t-\t@id=%0100d\n", i, i, i, i, i, i }' >in.txt
	limited() { (ulimit -d 64000 && exec "$@"); }
	limited pd-unwind --where 'comm != x' in.txt | limited pd-symbolize | limited pd-unwind --text |
		grep -v '^#' | cut -f1-12 | cmp - in.txt
}

@test "notes outlive the strings that a stage forgets" {
	{
		printf '#note\tno-binary\tgone for good\tmodule=unknown|lost.so\n'
		awk 'BEGIN { for (i = 0; i < 150000; i++) printf "-\te\t-\t-\t-\tc\t1\td%d\tf%d\tf%d\t-\n", i, i, i }'
	} | pd-unwind | pd-symbolize --text --comms c >out.txt
	equal "$(grep -vc '^#' out.txt)" 150000
	contains "$(grep '^#note' out.txt)" $'gone for good\tmodule=unknown|lost.so|'
}
