#!/usr/bin/env bats
# examples/duckdb.sh, and so pd-format --json, in DuckDB.
load ../cli/common

setup() {
	PATH=$PATH:$BUILD/consumers/duckdb/bin
	need duckdb
	cd "$BATS_TEST_TMPDIR" || return
	{ sample app 10 'main;parse' @tenant=acme && sample app 5 'main;hash' @tenant=7; } | pd-symbolize -q -o web1.pd.zst
	{
		sample app 25 'main;hash' @tenant=acme
		sample app 25 'main;parse' @tenant=acme @other=1
		sample app 35 'main;idle'
	} >"web'2.pd"
}

ask() {
	"$ROOT/examples/duckdb.sh" "$@" | sed -E '1,2d; s/ *\| */ /g; s/^ | $//g'
}

@test "DuckDB weighs a label across hosts, as the merge does" {
	equal "$(ask tenant web1.pd.zst "web'2.pd")" "cpu-clock acme 60 60.0 2 web'2 83.33 parse
cpu-clock NULL 35 35.0 1 web'2 100.0 idle
cpu-clock 7 5 5.0 1 web1 100.0 hash"
	equal "$(pd-aggregate --sort @tenant web1.pd.zst "web'2.pd" | columns @tenant period | xargs)" "acme 60 - 35 7 5"
}

@test "a label's name is never SQL, and a bad stream gives no answer" {
	equal "$(ask "x'); SELECT 1; --" web1.pd.zst)" "cpu-clock NULL 15 100.0 1 web1 100.0 parse"
	head -c 30 web1.pd.zst >cut.pd.zst
	run -1 "$ROOT/examples/duckdb.sh" tenant "web'2.pd" cut.pd.zst
	lacks "$output" acme
}
