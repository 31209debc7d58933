load common
load demo-program

# The build under test is installed as it is, whatever flags it was made with.
make_here() {
	env -u MAKEFLAGS make -s -C "$ROOT" --old-file=all BUILD="$BUILD" "$@"
}

@test "install puts everything under DESTDIR and PREFIX, and uninstall takes only that away" {
	prefix="$PWD/staging area/opt/pd"
	mkdir -p "$prefix/bin"
	touch "$prefix/bin/other"
	make_here install DESTDIR="$PWD/staging area" PREFIX=/opt/pd
	for tool in $TOOLS pd-report; do
		[ -x "$prefix/bin/$tool" ]
		cmp "$ROOT/man/$tool.1" "$prefix/share/man/man1/$tool.1"
		cmp "$EXAMPLES/completion.bash" "$prefix/share/bash-completion/completions/$tool"
	done
	equal "$(find "$prefix/bin" -type f | wc -l)" 8
	cmp "$EXAMPLES/completion.zsh" "$prefix/share/zsh/site-functions/_pd"
	[ -s "$prefix/share/man/man5/pd-stream.5" ]
	[ -s "$prefix/share/man/man7/pd.7" ]
	diff -r -x debian "$EXAMPLES" "$prefix/share/doc/pd/examples"

	make_here uninstall DESTDIR="$PWD/staging area" PREFIX=/opt/pd
	equal "$(find "staging area" -type f)" "staging area/opt/pd/bin/other"
	[ ! -e "$prefix/share/doc/pd" ]
}

@test "the installed pipeline runs outside the checkout" {
	record_demo --stack 8192 --every 50
	make_here install PREFIX="$PWD/prefix"
	run -0 env -i PATH="$PWD/prefix/bin:/usr/bin:/bin" prefix/share/doc/pd/examples/pd-report \
		perf.data --sort sym -g
	contains "$output" is_prime
	contains "$output" count_twin_primes
	lacks "$(readelf -d prefix/bin/pd-[!r]*)" PATH\) # no RPATH or RUNPATH leads back
	equal "$(env -i PATH=/usr/bin:/bin prefix/bin/pd-report --sort sym -g perf.data)" "$output"
}

@test "the source archive has the sources and no more, and is the same each time" {
	make_here dist BUILD="$PWD/first"
	make_here dist BUILD="$PWD/second"
	cmp first/pd-*.tar.gz second/pd-*.tar.gz
	tar -xzf first/pd-*.tar.gz
	cd "pd-$(pd-decode --version | cut -d' ' -f2)"
	for part in Makefile LICENSE README.md .ci cmd common examples man tests; do
		diff -r -x __pycache__ -x node_modules "$ROOT/$part" $part
	done
	[ ! -e build ]
	make -n all >/dev/null
}
