#!/usr/bin/env bats
# The programs that the exports are for read them, and show the totals that went in.
load ../cli/common
load ../cli/format
load consumers

pprof() {
	HOME=$BATS_RUN_TMPDIR go tool pprof -nodefraction=0 "$@" profile.pb.gz
}

# The flat and cumulative weight of each function.
pprof_top() {
	pprof -top "$@" | awk 'listing { print $6, $1 + 0, $4 + 0 } $1 == "flat" { listing = 1 }'
}

speedscope() {
	node "$BATS_TEST_DIRNAME/speedscope.js" "$1"
}

@test "pprof shows each function's period and samples" {
	need go
	profile | pd-format -q --pprof -o profile.pb.gz
	equal "$(pprof_top -unit=ns | xargs)" \
		'parse 6000 6000 sys_read 3000 3000 flush 1000 1000 handle 0 9000 main 0 9000'
	equal "$(pprof_top -sample_index=cpu-clock_samples | xargs)" \
		'parse 6 6 flush 2 2 sys_read 2 2 handle 0 8 main 0 8'
	equal "$(pprof_top -unit=ns -tagfocus=comm=logger)" 'flush 1000 1000'
}

@test "pprof has mappings, inlines, lines and notes" {
	need go
	profile | pd-format -q --pprof -o profile.pb.gz
	run -0 pprof -top -lines
	contains "$output" 'parse parse.h:7 (inline)'
	contains "$output" 'handle handle.c:35'
	contains "$output" 'handle handle.c:31'
	contains "$output" 'File: server'
	contains "$output" 'Build ID: c0ffee'
	contains "$output" 'broken stacks'
	contains "$(pprof -raw)" '0x1020 M=1 main main.c:12'
}

@test "pprof keeps events apart" {
	need go
	{
		EVENT=cycles sample prog 70 'main;a' count=7
		EVENT=faults sample prog 3 'main;b'
	} | pd-format --pprof -o profile.pb.gz
	equal "$(pprof_top | xargs)" 'a 70 70 main 0 70'
	equal "$(pprof_top -sample_index=cycles_samples | xargs)" 'a 7 7 main 0 7'
	equal "$(pprof_top -sample_index=faults | xargs)" 'b 3 3 main 0 3'
}

@test "pprof gets labels, and a weight's unit" {
	need go
	{
		sample app 1 'main;put' @tenant=acme @bytes=4096 @retries=0 @pid=7
		sample app 2 'main;put' @tenant=zeta @bytes=100 @retries=3 @ratio=0.5
	} >in.txt
	pd-symbolize in.txt | pd-format --pprof -o profile.pb.gz
	equal "$(pprof_top -unit=ns -tagfocus=tenant=zeta | xargs)" 'put 2 2 main 0 2'
	equal "$(pprof_top -unit=ns -tagfocus=bytes=1kb: | xargs)" 'put 1 1 main 0 1'
	run -0 pprof -raw
	contains "$output" 'retries:[0 retries]'
	contains "$output" 'ratio:[0.5]'
	contains "$output" '@pid:[7'
	pd-format --pprof --weight @bytes -o profile.pb.gz in.txt
	contains "$(pprof -top -unit=B)" 'of 4196B total'
}

@test "pprof prints hostile names harmlessly" {
	need go
	hostile_profile | pd-format --pprof -o profile.pb.gz
	pprof -top -unit=ns >top.txt
	is_harmless top.txt
	contains "$(<top.txt)" "of $((100 * ${#HOSTILE_NAMES[@]}))ns total"
}

@test "speedscope has a profile for each thread, in time order" {
	need_browser
	profile | pd-format -q --speedscope -o run.speedscope.json
	equal "$(speedscope run.speedscope.json)" "$(tabs <<-'EOF'
		server (pid 7, tid 7)  main;handle;parse  3000
		server (pid 7, tid 7)  main;handle;sys_read  3000
		server (pid 7, tid 7)  main;handle;parse  3000
		logger (pid 7, tid 8)  flush  1000
	EOF
	)"
}

@test "speedscope's reader of perf script takes --script" {
	need_browser
	profile | sort | pd-format -q --script -o run.linux-perf.txt
	equal "$(speedscope run.linux-perf.txt | cut -f 2 | sort -u | xargs)" \
		'flush main;handle;parse main;handle;sys_read'
}

@test "pprof, speedscope and jq agree with pd-aggregate on a real recording" {
	need go jq
	need_browser
	recorded_profile
	local samples period
	samples=$(total 3) period=$(total 4)
	[ "$samples" -gt 10 ]

	pd-format -q --pprof -o profile.pb.gz run.pd
	contains "$(pprof -top -unit=ns)" " of ${period}ns total"
	contains "$(pprof -top -sample_index=cpu-clock_samples)" " of $samples total"
	pd-format -q --speedscope -o run.speedscope.json run.pd
	equal "$(speedscope run.speedscope.json | awk -F'\t' '{ sum += $3 } END { printf "%.0f", sum }')" \
		"$period"
	equal "$(pd-format -q --json run.pd | jq -sr '"\(map(.count) | add) \(map(.period) | add)"')" \
		"$samples $period"
	equal "$(pd-aggregate -q run.pd | pd-format --json |
		jq -sr '"\(map(.samples) | add) \(map(.period) | add)"')" "$samples $period"
}

@test "a Markdown renderer finds only table cells and text" {
	need_npm_packages
	hostile_table | pd-format --markdown >table.md
	node -e 'process.stdout.write(require("marked").parse(fs.readFileSync(0, "utf8")))' \
		<table.md >table.html
	equal "$(grep -o '<[a-z!]\+' table.html | sort -u | xargs)" '<li <table <tbody <td <th <thead <tr <ul'
	equal "$(grep -c '<td' table.html)" $((2 * ${#HOSTILE_NAMES[@]}))
	contains "$(<table.html)" '<td>a|b</td>'
	# shellcheck disable=SC2016
	contains "$(<table.html)" '<td>[link](http://x) `code` *em*</td>'
}
