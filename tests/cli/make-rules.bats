# The Makefile and the scripts behind it, tried on a toy project.
load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset MAKEFLAGS MAKELEVEL BUILD CC CFLAGS TESTS
	PATH=${PATH//"$BATS_LIBEXEC":/} # the bats in there is not to be started directly
	mkdir -p cmd/pd-toy common tests/cli tests/unit/common examples
	cp "$ROOT/Makefile" .
	cp -R "$ROOT/tests/tests.mk" "$ROOT/tests/scripts" tests
	echo 'int answer(void); int main(void) { return answer(); }' >cmd/pd-toy/main.c
	printf '%s\n' '#ifndef ANSWER' '#define ANSWER 7' '#endif' \
		'int answer(void); int answer(void) { return ANSWER; }' >common/answer.c
}

# unit_test NAME BODY [AFTER]: a cmocka program with a test that passes, then one with that body.
unit_test() {
	cat >"tests/unit/common/$1.c" <<-SOURCE
		#include <setjmp.h>
		#include <stdarg.h>
		#include <stdlib.h>
		#include <cmocka.h>
		static void first(void **state) { assert_non_null(state); }
		static void second(void **state) { (void)state; $2; }
		int main(void) {
			const struct CMUnitTest tests[] = { cmocka_unit_test(first), cmocka_unit_test(second) };
			int failed = cmocka_run_group_tests(tests, NULL, NULL);
			${3-};
			return failed;
		}
	SOURCE
}

# mock NAME BODY: a program in mocks/.
mock() {
	mkdir -p mocks
	printf '#!/bin/bash\n%s\n' "$2" >"mocks/$1"
	chmod +x "mocks/$1"
}

@test "make writes only under build, without -Werror, and then has nothing to do" {
	before=$(find . | sort)
	run -0 make
	lacks "$output" -Werror
	equal "$(find . -path ./build -prune -o -print | sort)" "$before"
	make -q
}

@test "other CFLAGS rebuild, quotes and all" {
	make -s
	run -7 build/bin/pd-toy
	make -s CFLAGS="-DANSWER=\"'A'\""
	run -65 build/bin/pd-toy
	make -q CFLAGS="-DANSWER=\"'A'\""
	make -s
	run -7 build/bin/pd-toy
}

@test "other LDFLAGS relink" {
	make -s
	make -s LDFLAGS=-Wl,--build-id=0x0123abcd
	contains "$(readelf -n build/bin/pd-toy)" 0123abcd
}

@test "a deleted source is no longer linked" {
	make -s
	rm common/answer.c
	run -2 make -s
	contains "$output" "answer"
}

@test "missing libraries are all named before anything is compiled" {
	echo 'NEEDS += stdio.h:m:libc6-dev absent.h:m:first-dev stdio.h:absent:second-dev' >cmd/pd-toy/libs.mk
	run -2 make -j2
	contains "$output" first-dev
	contains "$output" "libabsent or its header is missing; Debian has them in second-dev"
	lacks "$output" libc6-dev
	[ ! -e build/obj ]
}

@test "make test counts passes, failures and skips, and says why it skipped" {
	unit_test fails 'fail()'
	unit_test skips 'skip()'
	printf '@%s\n' 'test "a" { true; }' 'test "b" { false; }' 'test "c" { skip "no moon"; }' \
		>tests/cli/toy.bats
	run -2 --separate-stderr make -s test
	equal "${lines[-1]}" "3 passed, 2 failed, 2 skipped"
	contains "$output" "skipped: c: no moon"
	run -0 make -s test TESTS=skips
	equal "${lines[-1]}" "1 passed, 0 failed, 1 skipped"
	run -2 make -s test TESTS=nothing-of-the-kind
}

@test "make test counts a program that stops early or dies afterwards as failed" {
	unit_test early 'exit(0)'
	unit_test late '' 'abort()'
	echo 'if then' >tests/cli/broken.bats
	run -2 --separate-stderr make -s test
	equal "${lines[-1]}" "3 passed, 3 failed, 0 skipped"
}

@test "the layering check refuses another tool's header, and a tool's in common" {
	printf '#include "%s"\n' cmd/pd-toy/own.h common/answer.h >cmd/pd-toy/fine.h
	make -s lint-layers
	echo '#include "cmd/pd-toy-two/x.h"' >cmd/pd-toy/other.h
	echo '#include "../pd-two/x.h"' >cmd/pd-toy/relative.h
	echo '# include <cmd/pd-toy/own.h>' >common/upward.h
	run -2 make -s lint-layers
	equal "$(grep -c 'must not include' <<<"$output")" 3
}

@test "the layering check refuses cycles, upward includes, stray flags and names used twice" {
	mkdir -p cmd/pd-toy/inner common/{base,stream,cli}
	echo '#include "cmd/pd-toy/inner/low.h"' >cmd/pd-toy/high.h
	echo '#include "common/base/floor.h"' >common/stream/roof.h
	echo '#include "common/cli/cli.h"' >cmd/pd-toy/options.c
	make -s lint-layers
	refused() {
		echo "$2" >"$1"
		run -2 make -s lint-layers
		contains "$output" "$3"
		rm "$1"
	}
	refused cmd/pd-toy/inner/low.h '#include "cmd/pd-toy/high.h"' 'include each other'
	refused common/base/floor.h '#include "common/stream/roof.h"' 'not in a layer below'
	refused cmd/pd-toy/work.c '#include "common/cli/cli.h"' 'may know the command line'
	refused cmd/pd-toy/work.c '#include "cmd/pd-toy/options.h"' 'may know the command line'
	refused common/base/high.h '' 'several files are called high.h'
}

@test "make deps names what is missing, and installs it before anything is built" {
	# shellcheck disable=SC2016
	mock dpkg-query '[[ $4 == libdw-dev || $4 == mandoc ]] || echo installed'
	mock apt-get '[[ -e build ]] && exit 9; echo "$*" >>apt.log'
	mock sudo 'exec "$@"'
	PATH=$PWD/mocks:$PATH run -0 make -s -j2 deps all deps-lint
	contains "$output" "apt-get: libdw-dev mandoc"
	equal "$(grep -c 'install .* libdw-dev mandoc$' apt.log)" 1
	run -7 build/bin/pd-toy
}

@test "without apt-get, the packages are named" {
	mock uname 'echo x86_64'
	run -0 env PATH="$PWD/mocks" "$BASH" tests/scripts/deps.sh
	contains "$output" "no apt-get"
	contains "$output" " libdw-dev "
}
