#!/bin/bash
# sqlite.sh DATABASE [SAMPLES]...: loads symbolized samples into the table `profile`, replacing it,
# and asks which binaries each command spends its time in.
#
#	pd-decode perf.data | pd-unwind | pd-symbolize | sqlite.sh profile.db
#	sqlite3 profile.db "SELECT sym, sum(period) FROM profile WHERE comm = 'nginx' GROUP BY sym"
set -euo pipefail

database=${1:?usage: sqlite.sh DATABASE [SAMPLES]...}
shift
# Through a file, so that the database is left alone if a stage fails.
rows=$(mktemp)
trap 'rm -f "$rows"' EXIT
pd-aggregate --sort comm,dso,sym "$@" | pd-format --csv >"$rows"

sqlite3 -bail "$database" <<SQL
BEGIN;
DROP TABLE IF EXISTS profile;
CREATE TABLE profile (overhead REAL, samples INTEGER, period INTEGER,
	comm TEXT, dso TEXT, sym TEXT, event TEXT);
.import --csv --skip 1 '$rows' profile
COMMIT;
.headers on
.mode column
SELECT event, comm, dso, sum(samples) AS samples,
	round(100.0 * sum(period) / sum(sum(period)) OVER (PARTITION BY event, comm), 1) AS percent
FROM profile GROUP BY event, comm, dso ORDER BY event, sum(period) DESC LIMIT 20;
SQL
