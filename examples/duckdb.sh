#!/bin/bash
# duckdb.sh LABEL STREAM...: asks DuckDB what each value of a label costs across many hosts, on which
# host it costs most, and in which function. Each stream is one host's, and is named after it.
#
#	duckdb.sh tenant web1.pd.zst web2.pd.zst web3.pd.zst
#
# Where only the sums matter, merging is quicker: see fleet.sh. SQL is for the questions that compare
# hosts, or that join samples to other data.
set -euo pipefail

if (($# < 2)); then
	echo 'usage: duckdb.sh LABEL STREAM...' >&2
	exit 2
fi
export PD_LABEL=${1#@}
shift

PD_SAMPLES=$(mktemp -d)
export PD_SAMPLES
trap 'rm -rf "$PD_SAMPLES"' EXIT
count=0
for stream; do
	host=$(basename -- "$stream")
	pd-format --json -i "$stream" -o "$PD_SAMPLES/$((count += 1)) ${host%%.pd*}.json.zst"
done

# The label and the folder come through the environment, so that neither can be taken for SQL.
duckdb -bail -markdown <<'SQL'
WITH samples AS (
	SELECT regexp_extract(filename, '/\d+ ([^/]*)\.json\.zst$', 1) AS host,
		labels[getenv('PD_LABEL')] AS value, event, sym, period
	FROM read_ndjson(getenv('PD_SAMPLES') || '/*', filename = true, columns = {
		event: 'VARCHAR', sym: 'VARCHAR', period: 'UBIGINT', labels: 'MAP(VARCHAR, VARCHAR)'})
), hosts AS (
	SELECT event, value, host, sum(period) AS period FROM samples GROUP BY ALL
), functions AS (
	SELECT event, value, sym, sum(period) AS period FROM samples GROUP BY event, value, sym
	QUALIFY row_number() OVER (PARTITION BY event, value ORDER BY sum(period) DESC, sym) = 1
)
SELECT h.event, h.value, sum(h.period) AS period,
	round(100 * sum(h.period) / sum(sum(h.period)) OVER (PARTITION BY h.event), 2) AS percent,
	count(*) AS hosts, arg_max(host, h.period) AS top_host,
	round(100 * max(h.period) / sum(h.period), 2) AS on_top_host, any_value(sym) AS top_function
FROM hosts h JOIN functions f ON h.event = f.event AND h.value IS NOT DISTINCT FROM f.value
GROUP BY h.event, h.value ORDER BY h.event, period DESC, h.value;
SQL
