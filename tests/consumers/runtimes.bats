#!/usr/bin/env bats
# Real runtimes, recorded as pd(7) says. Each program prints its pid.
# shellcheck disable=SC2154
load ../cli/common
load ../cli/unwind
load ../cli/runtimes

# The runtimes write to /tmp, whatever they are told.
teardown() {
	[[ ! -s output ]] || rm -f "/tmp/perf-$(<output).map" "/tmp/jit-$(<output).dump"
}

# mostly_under LEAF CALLERS: of the samples that end in LEAF, at least 95% are complete and match
# CALLERS. Both are regular expressions.
mostly_under() {
	stacks_of run.pd | awk -v leaf="$1" -v callers="$2" '
		$0 ~ leaf { all++; right += $1 == "complete" && $0 ~ callers }
		END { print right, "of", all; exit all < 50 || right < 0.95 * all }'
}

@test "Node.js, by its perf map or its jitdump" {
	need node
	cat >app.js <<-'END'
		function inner(n) { let s = 1; while (n--) s = (s * 3 + 1) | 0; return s; }
		function outer() { return inner(1000000) + 1; }
		for (let i = 0; i < 400; i++) outer();
		process.stdout.write(`${process.pid}\n`);
	END
	for flag in --perf-basic-prof --perf-prof; do
		COPY=32768 profile_dwarf "$(command -v node)" --no-turbo-inlining --interpreted-frames-native-stack $flag app.js
		teardown
		mostly_under 'inner [^;]*$' 'node::Start.*outer [^;]*;[^;]*inner'
	done
}

@test "Java is whole with frame pointers, and is told of them otherwise" {
	need java javac
	cat >App.java <<-'END'
		class App {
			static long inner(long s) { for (int i = 0; i < 100000; i++) s = s * s + i; return s; }
			static long outer(long s) { return inner(s) + 1; }
			public static void main(String[] arguments) {
				long s = 0;
				for (int i = 0; i < 10000; i++) s = outer(s);
				System.out.println(ProcessHandle.current().pid());
			}
		}
	END
	javac App.java
	java=("$(command -v java)" -XX:-Inline -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit)
	profile_dwarf "${java[@]}" -XX:+PreserveFramePointer App
	teardown
	mostly_under 'App.inner[^;]*$' 'JavaMain.*;[^;]*;[^;]*(App.outer|Interpreter)[^;]*;[^;]*App.inner'
	lacks "$told" PreserveFramePointer
	profile_dwarf "${java[@]}" App
	contains "$told" -XX:+PreserveFramePointer
}

@test "Python's functions are interleaved with C's, and the interpreter's can be hidden" {
	python=$BUILD/consumers/python/bin/python
	[[ -x $python ]] || skip "CPython 3.13 is not installed; it takes micromamba"
	cat >app.py <<-'END'
		import os
		def inner(n):
		    while n: n -= 1
		    return n
		def outer():
		    sorted([1000000] * 20, key=inner)
		outer()
		print(os.getpid())
	END
	for flag in perf perf_jit; do
		profile_dwarf "$python" -I -S -X $flag app.py
		teardown
		mostly_under py::inner 'Py_BytesMain.*py::outer.*list_sort.*py::inner'
		equal "$(pd-format --folded --hide '^([^p]|p[^y]|py[^:])' run.pd | sort -t' ' -k2 -rn |
			sed -n 's/:[^:;]*app.py//g; 1s/ [0-9]*$//p')" 'python;py::<module>;py::outer;py::inner'
	done
	profile_dwarf "$python" -I -S app.py
	contains "$(pd-aggregate run.pd)" "with -X perf"
}
