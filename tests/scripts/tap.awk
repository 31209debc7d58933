# Sums up the TAP output of one test program. The environment gives its `name`, its exit `status`,
# and a file for its `counts`. A crash, a leak found at exit or a missing result is a failure.

/^1\.\.[0-9]+/ { planned += substr($1, 4); next }

# cmocka calls a skipped test "not ok".
/^(not )?ok [0-9]+.* # (skip|SKIP)/ {
	skipped++
	sub(/^(not )?ok [0-9]+ /, "")
	sub(/ ?# (skip|SKIP) ?/, $0 ~ /^#/ ? "" : ": ")
	skips = skips "    skipped: " $0 "\n"
	next
}
/^ok [0-9]+/ { passed++; next }
/^not ok [0-9]+/ { failed++ }
!/^# ok - / { detail = detail "    " $0 "\n" }

END {
	status = ENVIRON["status"] + 0
	ran = passed + failed + skipped
	if (!ran || ran != planned || (status && !failed)) {
		failed++
		detail = detail sprintf("    %s after %d of %d tests\n",
			status == 124 ? "timed out" : "exited with " status, ran, planned)
	}
	printf "%-4s %s (%d)\n%s%s", failed ? "FAIL" : "ok", ENVIRON["name"], ran, skips,
		failed ? detail : ""
	print passed + 0, failed + 0, skipped + 0 > ENVIRON["counts"]
}
