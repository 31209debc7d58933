#!/usr/bin/env bats
# Tables are drawn from the kinds and units that they declare.
load common

# table LINE...: a table whose fields are given with spaces between them.
table() {
	printf '%s\n' "$@" | tr ' ' '\t'
}

@test "a script's table is drawn by its declaration, whatever its names" {
	table '#columns id new lat gain err part' \
		'#types id=text new=text lat=amount:ms gain=change:% err=margin:% part=share' \
		'1234 yes 1.5 2.0 0.1 50' '7 no 10.25 -3.0 0.2 5' >in.tsv
	equal "$(pd-format in.tsv)" "$(
		cat <<-'END'
			id    new  lat (ms)   gain    err  part
			1234  yes       1.5  +2.0%  ±0.1%   50%
			7     no      10.25  -3.0%  ±0.2%    5%
		END
	)"
	equal "$(pd-format --json in.tsv | head -1)" '{"id":"1234","new":"yes","lat":1.5,"gain":2.0,"err":0.1,"part":50}'
	equal "$(sort -r in.tsv | pd-format --json | sort)" "$(pd-format --json in.tsv | sort)"
}

@test "a declared amount must be a number, and a declared text need not be" {
	run -1 pd-format <(table '#columns lat' '#types lat=amount' 1,5)
	contains "$output" ":3: lat in row 1 is '1,5'"
	run -0 pd-format --csv <(table '#columns overhead samples' '#types overhead=text samples=text' 'low few')
	equal "${lines[1]}" low,few
}

@test "a profile may have a column called new, declared or not" {
	sample app 1 f | pd-aggregate --sort sym |
		awk -F'\t' -v OFS='\t' '/^#columns/ { $0 = $0 OFS "new" } !/^#/ { $0 = $0 OFS "yes" } 1' >in.tsv
	contains "$(pd-format in.tsv)" 'f       yes'
	contains "$(grep -v '^#types' in.tsv | pd-format)" 'f       yes'
}

@test "columns that are gone, and kinds from a later version, are passed over" {
	run -0 pd-format --json <(table '#columns a b' '#types gone=amount a=colour b=text junk' '1 2')
	equal "$output" '{"a":1,"b":"2"}'
}

@test "a period has its event's unit, not the one that its name suggests" {
	{
		EVENT=waiting sample app 2000000 f unit=nanoseconds
		EVENT=cpu-clock sample app 5 f unit=@bytes
		EVENT=cycles sample app 7 f
	} | pd-aggregate >in.tsv
	contains "$(<in.tsv)" $'\tperiod=amount:per-event\t'
	equal "$(pd-format in.tsv | head -3)" 'cpu-clock: 1 sample, period 5 @bytes
cycles: 1 sample, period 7
waiting: 1 sample, period 2000000 ns (2.00 ms)'
}

@test "a saved table with declarations opens" {
	run -0 pd-format "$ROOT/tests/formats/table-1-types.tsv"
	contains "$output" 'From example.data, 2.000 s; example-host'
	contains "$output" 'period 4608 @bytes'
	contains "$(pd-format --json "$ROOT/tests/formats/table-1-types.tsv")" '"period":4096,"@tenant":"acme","@bytes:log2":4096,'
}
