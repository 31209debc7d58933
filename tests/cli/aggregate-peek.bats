#!/usr/bin/env bats
load common
load aggregate

brief() {
	columns sym relation frame period | paste -sd,
}

@test "a function has its callers, itself and its callees, each heaviest first" {
	run -0 pd-aggregate --peek 'work|leaf' <(profile)
	equal "$(grep -v '^#[^c]' <<<"$output")" "$(tr ' ' '\t' <<-END
		#columns overhead samples period sym event relation frame self self_period
		50.00 2 50 leaf cpu-clock caller work - -
		25.00 1 25 leaf cpu-clock caller main - -
		75.00 3 75 leaf cpu-clock self leaf 75.00 75
		70.00 3 70 work cpu-clock caller main - -
		70.00 3 70 work cpu-clock self work 20.00 20
		50.00 2 50 work cpu-clock callee leaf - -
	END
	)"
	equal "$(profile | pd-aggregate --peek 'work|leaf' --children)" "$output"
}

@test "recursion through other functions counts once" {
	equal "$(sample app 7 'main;a;b;a;b;a;c' | pd-aggregate --peek '^a$' | brief)" \
		'a caller b 7,a caller main 7,a self a 7,a callee b 7,a callee c 7'
}

@test "an inlined function is a function, and the weights are those of --children" {
	local stream=$ROOT/tests/formats/samples-1.txt
	sed -n 2p "$stream" >in.txt
	equal "$(pd-aggregate --peek 'step|work' in.txt | columns sym relation frame | paste -sd,)" \
		'step caller work(int),step self step,work(int) caller main,work(int) self work(int),work(int) callee step (inlined)'
	equal "$(pd-aggregate -q --peek . --sort inline "$stream" |
		columns relation event inline period self_period | sed -n 's/^self //p')" \
		"$(pd-aggregate -q --children --sort inline "$stream" | columns event inline children_period period)"
}

@test "a sample whose own address is not in its stack counts, and gets no caller" {
	sample app 9 'main;f' | awk -F'\t' -v OFS='\t' '{ $9 = "g"; print }' >in.txt
	equal "$(pd-aggregate --peek '^[fg]$' in.txt | brief)" 'g self g 9,f caller main 9,f self f 9'
}

@test "keys and events make separate groups" {
	{ sample a 1 'x;f' && sample b 2 'y;f' && EVENT=faults sample a 4 'z;f'; } >in.txt
	equal "$(pd-aggregate --peek f --sort comm in.txt | columns event comm sym frame overhead | paste -sd,)" \
		'cpu-clock b f y 66.67,cpu-clock b f f 66.67,cpu-clock a f x 33.33,cpu-clock a f f 33.33,faults a f z 100.00,faults a f f 100.00'
	equal "$(pd-aggregate --peek f --top 1 in.txt | brief)" \
		'f caller y 2,f caller x 1,f self f 3,f caller z 4,f self f 4'
}

@test "the filters choose samples and functions, and leave the total alone" {
	equal "$(profile | pd-aggregate --peek leaf --ignore work | columns frame overhead | paste -sd,)" \
		'main 25.00,leaf 25.00'
	equal "$(profile | pd-aggregate --peek leaf --hide work | brief)" 'leaf caller main 75,leaf self leaf 75'
	equal "$(profile | pd-aggregate --peek . -S work | brief)" \
		'work caller main 70,work self work 70,work callee leaf 50'
}

@test "--top and --percent-limit keep groups whole, in both tools" {
	local limit expected='main self main 100,main callee work 70,main callee leaf 25'
	expected+=',leaf caller work 50,leaf caller main 25,leaf self leaf 75'
	for limit in --top=2 --percent-limit=72; do
		equal "$(profile | pd-aggregate --peek . $limit | brief)" "$expected"
		equal "$(profile | pd-aggregate --peek . | pd-format --csv $limit)" \
			"$(profile | pd-aggregate --peek . $limit | pd-format --csv)"
	done
}

@test "a selection in pd-format does not take the rows for all the samples" {
	{ sample a 1 'main;f' && sample a 1 'main;g'; } | pd-aggregate --peek f --sort comm >table
	contains "$(pd-format --comm a table)" 'still of the whole'
}

@test "the function is drawn between its callers and its callees" {
	run -0 pd-format <(profile | pd-aggregate --peek 'work|leaf' --sort comm)
	equal "$output" "$(
		cat <<-END
			cpu-clock: 5 samples, period 100 ns

			 Total    Self  Samples  Period  Function
			50.00%                2      50    from work
			25.00%                1      25    from main
			75.00%  75.00%        3      75  leaf  comm=app

			70.00%                3      70    from main
			70.00%  20.00%        3      70  work  comm=app
			50.00%                2      50    calls leaf
		END
	)"
	sample app 1 "main;$(printf 'long%.0s' {1..40});f" | pd-aggregate --peek . >table
	equal "$(pd-format --width 40 table | grep -cE '.{41}')" 0
}

@test "a table that was sorted or cut is drawn as plain rows" {
	profile | pd-aggregate --peek . >table
	run -0 pd-format --top 4 <(sort -rn table)
	contains "$output" relation
	equal "$(grep -c % <<<"$output")" 4
	run -0 pd-format <(grep -E '^#|caller' table)
	equal "$(grep -c caller <<<"$output")" 3
}

@test "a pattern that matches nothing is told, with the nearest names" {
	run -0 --separate-stderr pd-aggregate --peek '^wrok$' <(profile)
	# shellcheck disable=SC2154
	contains "$stderr" '--peek ^wrok$ matches no function; the nearest are work'
	equal "$(columns sym <<<"$output")" ''
	contains "$(profile | pd-aggregate --peek work --ignore work 2>&1)" 'in the stacks of the chosen samples'
	equal "$(profile | pd-aggregate -q --peek none 2>&1 >/dev/null)" ''
}

@test "what makes no sense with --peek is wrong usage" {
	local flags
	for flags in -g -b --branch-history --samples '--order key' '--peek g'; do
		# shellcheck disable=SC2086
		run -2 pd-aggregate /dev/null --peek f $flags
		contains "$output" --peek
	done
	run -2 pd-aggregate --peek '(' /dev/null
	contains "$output" 'not a regular expression'
}
