#!/usr/bin/env bats
# Streams and tables that are compressed with zstd, gzip or xz.
load common

declare -gA PROGRAM=([zst]=zstd [gz]=gzip [xz]=xz)

# Several buffers' worth, with times.
setup() {
	need zstd xz
	cd "$BATS_TEST_TMPDIR" || return
	sample app 7 'main;f&' '@id=&' | awk -F'\t' '{
		for (i = 0; i < 20000; i++) { line = $0; gsub(/&/, i * 7919 % 10007, line); sub(/^1\./, i + 1 ".", line); print line }
	}' >plain.txt
	pd-symbolize -q plain.txt -o plain.pd
}

@test "-o writes what the ending says, and the real program undoes it" {
	for ending in "${!PROGRAM[@]}"; do
		pd-symbolize -q plain.txt -o "run.pd.$ending"
		"${PROGRAM[$ending]}" -dc "run.pd.$ending" | cmp - plain.pd
		pd-unwind -q --text plain.pd -o "run.txt.$ending"
		"${PROGRAM[$ending]}" -dc "run.txt.$ending" | cmp - <(pd-unwind -q --text plain.pd)
		(($(wc -c <"run.pd.$ending") < $(wc -c <plain.pd) / 2))
	done
}

@test "every reader takes a compressed stream, from a file or a pipe" {
	for program in "${PROGRAM[@]}"; do
		for form in pd txt; do
			$program -1 <plain.$form >packed
			for command in 'pd-unwind --text' 'pd-symbolize --text' 'pd-aggregate --children' \
				'pd-format --folded' 'pd-blockdiff -c ratio plain.pd' 'pd-decode --pass-streams --text'; do
				$command -q plain.$form >expected
				$command -q packed | cmp - expected
				$command -q - < <(cat packed) | cmp - expected
			done
		done
	done
}

@test "tables and joined files are read too" {
	pd-aggregate -q plain.pd -o table.gz
	equal "$(pd-format --csv table.gz)" "$(pd-aggregate -q plain.pd | pd-format --csv)"
	for program in "${PROGRAM[@]}"; do
		{ $program -1 <plain.pd && $program -1 <plain.pd; } >twice
		equal "$(pd-aggregate -q --sort comm twice | columns samples)" 40000
	done
}

@test "what reads its input twice gives the same answer" {
	tac plain.txt >backwards.txt
	for span in 10%/3 +100,+200; do
		expected=$(pd-aggregate -q --sort comm --time "$span" backwards.txt | columns samples)
		((expected > 100))
		gzip <backwards.txt >packed
		equal "$(pd-aggregate -q --sort comm --time "$span" packed | columns samples)" "$expected"
	done
	equal "$(gzip <plain.txt | pd-aggregate -q --sort comm --time 10%/3 | columns samples)" 2000
}

@test "a cut or damaged file is an error, and leaves no output" {
	for ending in "${!PROGRAM[@]}"; do
		pd-symbolize -q --text plain.txt -o "whole.$ending"
		head -c -3 "whole.$ending" >broken
		run -1 pd-symbolize broken -o out.pd.zst
		contains "$output" "broken: the compressed file is cut short"
		[ ! -e out.pd.zst ]
		{ head -c 5000 "whole.$ending" && printf damage && tail -c +5007 "whole.$ending"; } >broken
		run -1 pd-aggregate broken
		lacks "$output" '#columns'
	done
}

@test "a compressed recording, or something else, is named for what it is" {
	printf 'PERFILE2\x68\0\0\0\0\0\0\0' | zstd >perf.data.zst
	run -1 pd-symbolize perf.data.zst
	contains "$output" "is a perf.data recording, not a sample stream; start the pipeline with \`pd-decode"
	run -1 pd-aggregate <(gzip <plain.pd | gzip)
	contains "$output" "is compressed twice"
	run -1 pd-aggregate <(gzip </dev/null)
	contains "$output" "is empty"
}

@test "a profile for pprof is gzipped once" {
	pd-format -q --pprof plain.pd -o profile.pb.gz
	pd-format -q --pprof plain.pd | cmp - profile.pb.gz
}
