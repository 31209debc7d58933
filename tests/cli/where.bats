#!/usr/bin/env bats
# --where, in every stage and on tables.
load common
load demo-program

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	{
		TIME=1.000000001 PID=9 sample nginx 1 'main;read' @bytes=9 @tenant=acme stop=complete
		TIME=1.000000002 PID=10 sample nginx 2 'main;write' @bytes=10 '@tenant=big co' stop=truncated
		TIME=2.000000000 PID=100 DSO=libc sample db 4 'main;write' @bytes=100 @tenant=10
		TIME=- PID=- BRANCHES='a>b;c>d' sample db 8 'main;idle'
	} >in.txt
}

# kept TEST...: the sum of the periods that pass, which tells the samples apart.
kept() {
	pd-aggregate -q --sort event "${@/#/--where=}" in.txt | columns period
}

@test "each operator, on numbers" {
	equal "$(kept '@bytes = 10')" 2
	equal "$(kept '@bytes == 1e1')" 2
	equal "$(kept '@bytes != 10')" 13
	equal "$(kept '@bytes < 10')" 1
	equal "$(kept '@bytes<=10')" 3
	equal "$(kept '@bytes > 9.5')" 6
	equal "$(kept '@bytes >= 0x64')" 4
	equal "$(kept '@bytes ~ ^10')" 6
	equal "$(kept '@bytes !~ ^10')" 9
	equal "$(kept '@bytes:log2 = 8')" 3
}

@test "text, quotes and missing values" {
	equal "$(kept '@tenant = big co')" 2
	equal "$(kept '@tenant = "big co"')" 2
	equal "$(kept '@tenant > b')" 2
	equal "$(kept '@tenant > 5')" 4
	equal "$(kept '@tenant = -')" 8
	equal "$(kept '@tenant != -')" 7
	equal "$(kept 'pid = -')" 8
}

@test "any sort key, and all tests must hold" {
	equal "$(kept 'comm = nginx')" 3
	equal "$(kept 'pid >= 10')" 6
	equal "$(kept 'time > 1.000000001')" 6
	equal "$(kept 'sym ~ ^(read|idle)$')" 9
	equal "$(kept 'dso = libc')" 4
	equal "$(kept 'stop = truncated')" 2
	equal "$(kept 'symbol_to = d')" 8
	equal "$(kept 'sym = write' '@bytes < 50')" 2
}

@test "it is a selection, so percentages are of what is left" {
	equal "$(pd-aggregate -q --sort sym --where 'comm = nginx' in.txt | columns overhead | paste -sd,)" 66.67,33.33
}

@test "every stage has it" {
	for stage in pd-unwind 'pd-unwind --stitch' pd-symbolize 'pd-aggregate --samples'; do
		equal "$(pd-unwind in.txt | $stage --where '@bytes >= 10' | pd-aggregate -q --sort event | columns period)" 6
	done
	equal "$(pd-format -q --folded --where '@tenant = acme' in.txt)" 'nginx;main;read 1'
	equal "$(pd-blockdiff -q -c ratio --where '@bytes > 50' in.txt in.txt | columns sym)" write
}

@test "a stage tests what it has worked out itself" {
	need_recorder
	RECORDING=perf.data
	record_demo --stack 8192 --every 50
	all=$(pd-decode "$RECORDING" | pd-unwind | pd-symbolize | pd-aggregate -q --sort sym -S is_prime | columns samples)
	equal "$(pd-decode "$RECORDING" | pd-symbolize --where 'sym = is_prime' | pd-aggregate -q --sort event | columns samples)" "$all"
	equal "$(pd-decode "$RECORDING" | pd-unwind --where 'stop = complete' | pd-aggregate -q --sort stop | columns stop)" complete
	equal "$(pd-decode --where 'dso = libc.so.6' "$RECORDING" | pd-aggregate -q --sort dso | columns dso)" libc.so.6
	run -0 pd-decode --where 'sym != is_prime' -o out.pd "$RECORDING"
	contains "$output" 'no sample has a symbol'
}

@test "on a table it chooses rows, and recounts as other selections do" {
	pd-aggregate -q --sort @bytes,sym in.txt >table
	equal "$(pd-format --csv --where '@bytes >= 10' table | cut -d, -f1,4 | sed 1d | paste -sd' ')" '66.67,100 33.33,10'
	run -2 pd-format --where '@tenant = acme' table
	contains "$output" 'this table has no @tenant column'
	run -0 pd-format --where 'sym = main' <(pd-aggregate -q --sort sym --children in.txt)
	contains "$output" 'still of the whole'
	contains "$output" 100.00%
}

@test "a test that matches nothing, or has nothing to look at, says so" {
	run -0 pd-unwind -o out.pd --where '@tenant = acne' in.txt
	equal "$output" "pd-unwind: --where '@tenant = acne' matches no sample: the values of @tenant include acme, big co, 10"
	run -0 pd-unwind -o out.pd --where '@tennant != acme' in.txt
	contains "$output" 'no sample has a value for @tennant; the labels include @bytes, @tenant'
	run -0 pd-unwind -o out.pd --where 'comm = db' --where '@bytes = 9' in.txt
	contains "$output" 'each matches some'
	run -0 pd-unwind -o out.pd --where '@bytes > 9' in.txt <(sample db 1 f @bytes=1,200)
	contains "$output" "left out the samples whose @bytes is not a number, such as '1,200'"
	run -0 pd-unwind -o out.pd --where 'comm = db' in.txt
	equal "$output" ''
}

@test "a malformed test is wrong usage" {
	for test in comm '= a' 'comm =' 'comm ! a' 'pid => 1' 'comm =~ a' 'pid = abc' 'colour = red' 'sym ~ ('; do
		run -2 pd-aggregate --where "$test" in.txt
		contains "$output" '--where: '
	done
}
