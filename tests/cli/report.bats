#!/usr/bin/env bats
# pd-report: the pipelines that it builds, and that they give the full pipeline's answers.
load common
load demo-program

setup_file() {
	[[ -x $RECORDER ]] || return 0
	cd "$BATS_FILE_TMPDIR" || return
	record_demo --stack 8192 --every 70 -o old.data
	record_demo --branches 16 --every 40 -o branches.data
	record_demo --stack 8192 --every 50
}

setup() {
	setup_with_recorder
	ln -s "$BATS_FILE_TMPDIR"/*.data .
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	exec </dev/null
}

plan() {
	pd-report --dry-run --no-cache "$@"
}

full() {
	pd-decode "$1" | pd-unwind | pd-symbolize --code
}

# wrap TOOL COMMANDS: has PATH find a script first, in which $real is the tool.
wrap() {
	mkdir -p wrappers
	printf '#!/bin/bash\nreal=%q\n%s\n' "$BUILD/bin/$1" "$2" >"wrappers/$1"
	chmod +x "wrappers/$1"
	PATH=$PWD/wrappers:$PATH
}

# on_terminal COMMAND
on_terminal() {
	need script
	TERM=xterm SHELL=/bin/bash script -qec "stty cols 70; $1" /dev/null | tr -d '\r'
}

@test "with no arguments it reports on perf.data, or on a pipe" {
	run -0 --separate-stderr pd-report
	equal "$output" "$(full perf.data | pd-aggregate | pd-format)"
	contains "$output" is_prime
	# shellcheck disable=SC2154
	equal "$stderr" ""
	equal "$(pd-report --csv <old.data)" "$(pd-report --csv -i old.data)"
	equal "$(pd-decode old.data | pd-report --csv)" "$(pd-report --csv old.data)"
	equal "$(seq 2 | bash -c 'while read -r n; do pd-report --csv --top $n; done' 2>told | wc -l)" 5
	contains "$(<told)" "reading perf.data, and not standard input"
	rm perf.data
	run -1 pd-report
	equal "$output" "pd-report: there is no file perf.data; make a recording with perf record, or name another"
}

@test "each kind of table has the rows of the full pipeline" {
	while read -r file flags; do
		echo "$file $flags"
		eval "full $file | pd-aggregate -q $flags" | pd-format --csv >expected
		(($(wc -l <expected) > 1))
		eval "pd-report -q --csv $file $flags" | diff expected -
	done <<-'END'
		perf.data --sort sym
		perf.data --sort comm,dso,addr
		perf.data --sort func,vaddr,symoff
		perf.data --sort inline,srcline,srcfile
		perf.data --sort stop
		perf.data --sort dso --children
		perf.data --children --sort sym
		perf.data -g fractal,caller,srcline
		perf.data --peek divides
		perf.data --sort dso --focus divides
		perf.data --sort sym --hide is_prime
		perf.data --sort dso -S is_prime
		perf.data --sort dso --where 'inline = divides'
		perf.data --sort dso --where 'stop = complete' --time 10%/2
		perf.data --annotate -S is_prime
		perf.data -H -F overhead,sym,srcline
		branches.data -b
		branches.data -b --sort srcline_from,addr_to
		branches.data --branch-history
	END
}

@test "each export and diff is that of the full pipeline" {
	for format in --flamegraph --heatmap --folded --speedscope --firefox --script '--folded --focus twin --reverse'; do
		# shellcheck disable=SC2086
		cmp <(pd-report -q $format) <(full perf.data | pd-format -q $format)
	done
	for format in --llvm-profile --bolt-profile --gcc-profile; do
		cmp <(pd-report -q $format -d demo branches.data) <(full branches.data | pd-format -q $format -d demo)
	done
	full old.data >old.pd && full perf.data >new.pd && full branches.data >branches.pd
	ln -s old.data perf.data.old
	equal "$(pd-report -q --diff --csv)" "$(pd-blockdiff -q -c delta-abs old.pd new.pd | pd-format --csv)"
	equal "$(pd-report -q --diff --csv -c ratio --children --old old.pd --new perf.data)" \
		"$(pd-blockdiff -q -c ratio --children old.pd new.pd | pd-format --csv)"
	for flags in '-c cycles' '--by function' --annotate; do
		# shellcheck disable=SC2086
		equal "$(pd-report -q --diff --csv $flags branches.data branches.data)" \
			"$(pd-blockdiff -q $flags branches.pd branches.pd | pd-format --csv)"
	done
	pd-format -q --flamegraph --base old.pd new.pd >expected
	pd-report -q --flamegraph --base old.data | cmp - expected
	pd-report -q --diff --flamegraph old.data perf.data | cmp - expected
}

@test "it leaves out the work that a report does not need" {
	equal "$(plan -s comm,@fd)" "pd-decode --no-callers perf.data | pd-aggregate -s comm,@fd | pd-format"
	equal "$(plan --sort=sym)" \
		"pd-decode --no-callers perf.data | pd-symbolize --no-inline | pd-aggregate --sort sym | pd-format"
	equal "$(plan -s srcline)" "pd-decode --no-callers perf.data | pd-symbolize | pd-aggregate -s srcline | pd-format"
	equal "$(plan --children)" \
		"pd-decode perf.data | pd-unwind | pd-symbolize --no-inline | pd-aggregate --children | pd-format"
	equal "$(plan --annotate)" "pd-decode --no-callers perf.data | pd-symbolize --code | pd-aggregate --annotate | pd-format"
	equal "$(plan --heatmap -o h.svg)" "pd-decode --no-callers perf.data | pd-format --heatmap -o h.svg"
	lacks "$(plan --inline)" --no-inline
	contains "$(plan -s @data_sym)" pd-symbolize
}

@test "each option goes to its stage, however it is spelled" {
	equal "$(plan --off-cpu -qnGs sym -g fractal,1 --symfs /r --stitch --short --pid=7 --where 'sym ~ x' --csv -o out)" \
		"pd-decode --off-cpu -q --pid 7 perf.data | pd-unwind --stitch --symfs /r -q | pd-symbolize --short-names --symfs /r -q | pd-aggregate -n -G -s sym --call-graph=fractal,1 --where 'sym ~ x' -q | pd-format --csv -o out -q"
	mkdir graph
	contains "$(plan -g graph old.data)" "old.data | pd-unwind | pd-symbolize | pd-aggregate --call-graph=graph |"
	contains "$(plan -g old.data)" "pd-decode old.data |"
	contains "$(plan -c demo)" "--comms demo perf.data"
}

@test "the options are those that the filters have today" {
	# shellcheck disable=SC2016
	wrap pd-unwind '"$real" "$@"; echo "  -Z, --brand-new THING    does more"'
	contains "$(plan --brand-new x -Zy)" "| pd-unwind --brand-new x -Z y |"
	for tool in $TOOLS; do
		for flag in $("$BUILD/bin/$tool" --help | grep -oP '^  (-., |    )\K--[a-z-]+'); do
			# shellcheck disable=SC2046
			lacks "$(plan $([[ $tool != pd-blockdiff ]] || echo --diff) "$flag" 2>&1)" "unknown option"
		done
	done
}

@test "saved streams and tables need no flag, alone, mixed, compressed or piped" {
	expected=$(pd-report -g --csv)
	pd-report -o run.pd.zst
	pd-report --samples -o compact.pd
	pd-decode perf.data -o decoded
	pd-report --text | gzip >text.gz
	for file in run.pd.zst compact.pd decoded text.gz; do
		equal "$(pd-report -g --csv $file)" "$expected"
		equal "$(pd-report -g --csv - < <(cat $file))" "$expected"
	done
	equal "$(plan -s dso run.pd.zst)" "pd-aggregate -s dso run.pd.zst | pd-format"
	equal "$(pd-report --csv -g run.pd.zst old.data)" "$(pd-report --csv -g perf.data old.data)"
	pd-aggregate run.pd.zst -o table
	equal "$(pd-report --top 1 table)" "$(pd-report --top 1)"
	equal "$(pd-report --text -s sym)" "$(pd-aggregate -s sym run.pd.zst)"
	run -2 pd-report --wall run.pd.zst
	contains "$output" "is decoded already"
}

@test "a file's name stays text, when it is run and when it is pasted" {
	expected=$(pd-report --csv -s sym)
	# shellcheck disable=SC2016
	for name in 'a b' "it's" '$(touch hacked)' '`touch hacked`;x' '-x' '*' $'two\nlines\e[2J' '!x' '~' '=ls' 'é"\x'; do
		ln -s perf.data "./$name"
		equal "$(pd-report --csv -s sym -- "$name")" "$expected"
		pipeline=$(XDG_CACHE_HOME=$PWD/$name.d pd-report --dry-run --csv -s sym -o "$name.csv" -i "$name")
		[[ $pipeline != *[[:cntrl:]]* ]]
		bash -c "$pipeline"
		equal "$(<"./$name.csv")" "$expected"
		equal "$(bash -c "$(plan -q --diff --csv -- "$name" old.data)")" "$(pd-report -q --diff --csv perf.data old.data)"
		run -1 pd-report -- "$name.missing"
		[[ $output != *[[:cntrl:]]* ]]
	done
	[ ! -e hacked ]
}

@test "the exit status is that of the stage that failed" {
	run -2 pd-report --sort nope
	equal "${#lines[@]}" 1
	run -2 pd-report --engine nope
	head -c 40 perf.data >cut.data
	run -1 pd-report cut.data
	for run in 1 2 3; do
		sample p $((10000 + run)) f count=1000 >old.$run
		sample p $((20000 + run)) f count=2000 >new.$run
	done
	run -3 pd-report --diff -c ratio --fail-over 1 --old=old.{1..3} --new=new.{1..3}
	# shellcheck disable=SC2016
	wrap pd-symbolize '[[ $1 == --help ]] && exec "$real" "$@"; exit 42'
	run -42 pd-report
	run -42 pd-report --diff old.data perf.data
	PD_PAGER='cat -u' run -42 on_terminal pd-report
}

@test "the cache is under XDG_CACHE_HOME, unless the user says otherwise" {
	pd-report --no-cache >/dev/null
	[ ! -e cache ]
	pd-report >/dev/null
	[ -d cache/pd ]
	contains "$(XDG_CACHE_HOME=relative HOME=$PWD pd-report --dry-run)" "| PD_CACHE_DIR=$PWD/.cache/pd pd-symbolize"
	# A home that is another user's, or cannot be written, is left alone without a word.
	mkdir foreign
	chown 1 foreign 2>/dev/null || ln -sfn /proc foreign/.cache
	lacks "$(XDG_CACHE_HOME='' HOME=$PWD/foreign pd-report --dry-run)" PD_CACHE_DIR
	PD_CACHE_DIR=$PWD/own pd-report --no-cache -g >/dev/null
	[ ! -e own ]
	PD_CACHE_DIR=$PWD/own pd-report >/dev/null
	[ -d own ]
}

@test "a terminal gets the pager, with colour, its width, and each note once" {
	# shellcheck disable=SC2016
	wrap less 'echo "less $LESS"; exec cat'
	unset PAGER PD_PAGER LESS COLUMNS NO_COLOR
	{ sample p 1 "$(printf 'long%.0s' {1..40})" && printf '#note\tother\tbeware\n'; } >run.pd
	page=$(on_terminal 'pd-report run.pd')
	equal "$(head -n 1 <<<"$page")" "less FRX"
	equal "$(grep -c beware <<<"$page")" 1
	contains "$page" $'\e[0;33mNote: beware'
	equal "$(sed -E 's/\x1b[^m]*m//g; /^$/d' <<<"$page" | wc -L)" 70
	contains "$(on_terminal 'pd-report --csv run.pd')" "pd-aggregate: beware"
	lacks "$(NO_COLOR=1 on_terminal 'pd-report run.pd')" $'\e'
	contains "$(PAGER=nope PD_PAGER='sed s/^/own:/' on_terminal 'pd-report --folded run.pd')" own:p
	for command in 'pd-report --no-pager' 'PAGER=cat pd-report' 'PD_PAGER= pd-report' 'pd-report | cat' \
		'pd-report --samples' 'pd-report -o out'; do
		lacks "$(on_terminal "$command")" "less FRX"
	done
	run -2 on_terminal 'pd-report --pprof'
	PAGER=nope run -127 on_terminal pd-report
}

@test "perf report's command lines work" {
	while read -r flags; do
		eval "run -0 pd-report $flags" </dev/null
		contains "$output" demo
	done <<-'END'
		-n --stdio
		-f -i perf.data --stdio
		--stdio --no-children --sort comm,dso,symbol
		--sort=dso,symbol --show-total-period
		-g 'graph,.5,caller' --no-child
		--stdio --call-graph=no
		-g folded --percent-limit 1.0
		-F +period,sample
		-F overhead,comm -t ,
		--hierarchy
		--group --demangle
		--time 0%-10%,30%-40%
		-c demo -d demo
		--header-only
	END
	header=$(pd-report --header)
	contains "$header" $'# arch\tx86_64'
	equal "$(grep -v '^# ' <<<"$header")" "$(pd-report)"
}

@test "any other option of perf report gets one line on what to use" {
	need perf
	count=0
	for flag in $(perf report -h 2>&1 | grep -oP '^    (-\w(?=,)|    --[\w-]+)|(?<=^    -., )--[\w-]+'); do
		run pd-report --dry-run "$flag"
		((count += 1, status == 0 || ${#lines[@]} == 1))
		lacks "$output" "unknown option"
		lacks "$output" "ambiguous"
	done
	((count > 60))
	run -2 pd-report -U
	equal "$output" "pd-report: -U: use --where 'sym !~ [+]0x'"
}

@test "misuse is told in pd-report's terms" {
	for case in '--nope:unknown option' '--no:ambiguous' '--fail-over 1:needs --diff' '--diff -g:does not apply' \
		'--diff old.data:two files' '--sort:needs an argument' '--csv=1:takes no argument' \
		'--flamegraph -g:shapes a table' '-g -o run.pd:add --samples' '--text --csv:choose one' \
		'--header -:twice'; do
		# shellcheck disable=SC2086
		run -2 pd-report ${case%%:*}
		contains "$output" "pd-report: "
		contains "$output" "${case#*:}"
	done
	equal "$(pd-report --version)" "pd-report $(pd-decode --version | cut -d' ' -f2)"
}

@test "a filter that is given another stage's option names that stage" {
	declare -A flags
	for tool in $TOOLS; do
		flags[$tool]=" $($tool --help | sed -nE 's/^  ((-.), |    )(--[a-z-]+).*/\2 \3/p' | xargs) "
	done
	for owner in $TOOLS; do
		for tool in $TOOLS; do
			for flag in ${flags[$owner]}; do
				[[ ${flags[$tool]} != *" $flag"* ]] || continue
				said=$($tool "$flag" 2>&1) && false
				[[ $said == *"$flag is another stage's option; give it to "*"$owner"* ]] || equal "$said" "$owner"
			done
		done
	done
	for command in pd-unwind pd-symbolize pd-aggregate pd-format 'pd-blockdiff old.data'; do
		# shellcheck disable=SC2086
		run -1 $command perf.data
		contains "$output" "start the pipeline with \`pd-decode"
	done
}
