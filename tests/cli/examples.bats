load common
load demo-program

setup_file() {
	[ -x "$RECORDER" ] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	record_demo --stack 8192 --every 50 --truth truth.data
	export RECORDING=$PWD/perf.data TRUTH=$PWD/truth.data
}

hand_made_samples() {
	TIME=1.100000000 DSO=libc.so.6 sample web 10 'main;serve;malloc'
	TIME=1.900000000 DSO=libc.so.6 sample web 20 'main;parse;parse;parse;malloc;refill'
	TIME=2.000000000 sample web 40 'main;serve'
	TIME=10.500000000 sample db 3000000000 'main;query'
}

@test "every script in examples/ is named by a test" {
	scripts=$(find "$EXAMPLES" -maxdepth 1 -type f \( -perm -u+x -o -name '*sh' -o -name '*.awk' \))
	contains "$scripts" pd-report
	tests=$(grep -hvE '^\s*(#|@test)' "$ROOT"/tests/*/*.bats)
	while read -r script; do
		grep -qiE "examples\"?/${script#"$EXAMPLES"/}\b" <<<"$tests" || echo "$script" >>untested
	done <<<"$scripts"
	equal "$(cat untested 2>/dev/null)" ""
}

@test "demo.sh records with perf and shows who calls the hot function" {
	need_perf
	run -0 "$EXAMPLES/demo.sh" out
	contains "$output" '$ perf record'
	contains "$output" is_prime
	contains "$output" count_twin_primes
}

@test "demo.sh uses the recorder where perf may not record, and fails if it has neither" {
	printf '#!/bin/sh\nexit 255\n' >perf
	chmod +x perf
	PATH=$PWD:$PATH run -0 "$EXAMPLES/demo.sh" out
	contains "$output" "the recorder stands in"
	contains "$output" is_prime
	contains "$output" count_twin_primes
	PATH=$PWD:$PATH RECORDER='' run -1 "$EXAMPLES/demo.sh" out
	contains "$output" perf_event_paranoid
}

@test "pd-report is the whole pipeline, on perf.data unless told otherwise" {
	expected=$(symbolized "$TRUTH" | pd-aggregate --sort sym -g | pd-format | grep -v '^From ')
	contains "$expected" is_prime
	equal "$("$EXAMPLES/pd-report" "$RECORDING" --sort sym -g | grep -v '^From ')" "$expected"
	equal "$("$EXAMPLES/pd-report" - --sort sym -g <"$RECORDING" | grep -v '^From ')" "$expected"
	run -1 "$EXAMPLES/pd-report" --sort sym -g
	contains "$output" perf.data
	cp "$RECORDING" perf.data
	equal "$("$EXAMPLES/pd-report" --sort sym -g | grep -v '^From ')" "$expected"
}

@test "squash-recursion.awk rewrites stacks, and later stages believe it" {
	{
		hand_made_samples
		sample web 5 'main;odd;even;odd;odd'
	} | pd-symbolize --text | "$EXAMPLES/squash-recursion.awk" >squashed
	equal "$(pd-format --folded squashed | sort)" "db;main;query 3000000000
web;main;odd;even;odd 5
web;main;parse;malloc;refill 20
web;main;serve 40
web;main;serve;malloc 10"
}

@test "squash-recursion.awk leaves a recording without recursion as it was" {
	symbolized "$RECORDING" --text >before
	"$EXAMPLES/squash-recursion.awk" before | cmp - before
}

@test "one-liners.sh answers each of its questions" {
	ask() {
		hand_made_samples | pd-symbolize --text | "$EXAMPLES/one-liners.sh" "$@"
	}
	equal "$(ask command web | columns period sym)" $'40 serve\n20 refill\n10 malloc'
	equal "$(ask callers malloc)" $'20\tparse\n10\tserve'
	equal "$(ask callers query)" $'3000000000\tmain'
	equal "$(ask deepest | cut -f1 | xargs)" "6 3 2 2"
	equal "$(ask timeline)" $'1\t30\n2\t40\n10\t3000000000'
	equal "$(ask libraries)" $'libc.so.6\trefill\nprog\tquery'
	run -2 "$EXAMPLES/one-liners.sh" weather
}

@test "sqlite.sh loads numbers as numbers and names as they are" {
	need sqlite3
	name="f<'a', \"b\">(int); DROP TABLE profile"
	{
		hand_made_samples
		sample web 30 "main;${name/;/\\x3b}"
	} >samples
	run -0 "$EXAMPLES/sqlite.sh" profile.db samples
	equal "$(awk '$3 == "libc.so.6" { print $2, $4, $5 }' <<<"$output")" "web 2 30.0"
	"$EXAMPLES/sqlite.sh" profile.db <samples
	equal "$(sqlite3 profile.db 'SELECT sum(samples), sum(period), typeof(period) FROM profile')" \
		"5|3000000100|integer"
	equal "$(sqlite3 profile.db 'SELECT sym FROM profile WHERE period = 30')" "$name"

	run -1 "$EXAMPLES/sqlite.sh" profile.db missing
	equal "$(sqlite3 profile.db 'SELECT count(*) FROM profile')" 5
}

@test "two-machines.sh unwinds with a stripped program and names with only its debug file" {
	mkdir server debug-files
	cd server
	record_demo --stack 8192 --every 50
	expected=$(symbolized perf.data | pd-format --folded)
	contains "$expected" "main;count_primes;is_prime;divides "
	objcopy --only-keep-debug demo ../debug-files/kept.debug
	strip demo
	"$EXAMPLES/two-machines.sh" unwind perf.data ../bundle
	(($(stat -c %s ../bundle/stacks.pd) * 10 < $(stat -c %s perf.data)))
	cd "$BATS_TEST_TMPDIR"
	rm -r server
	equal "$("$EXAMPLES/two-machines.sh" symbolize bundle debug-files | pd-format --folded)" "$expected"
}
