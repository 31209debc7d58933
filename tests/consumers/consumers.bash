# What the tests that run other people's programs load, after ../cli/common.
export NODE_PATH=$BUILD/consumers/node_modules

need_npm_packages() {
	need node
	[ -d "$NODE_PATH" ] || skip 'run tests/consumers/install.sh first'
}

# CHROMIUM may name the browser.
need_browser() {
	need_npm_packages
	CHROMIUM=${CHROMIUM:-$(command -v chromium chromium-browser google-chrome | head -n 1)} || true
	[ -n "$CHROMIUM" ] || skip 'chromium is not installed'
	export CHROMIUM
}

# FIREFOX likewise.
need_firefox() {
	FIREFOX=${FIREFOX:-$(command -v firefox-esr firefox | head -n 1)} || true
	[ -n "$FIREFOX" ] || skip 'firefox is not installed'
	export FIREFOX
}

# recorded_profile: run.pd, from a real recording with stacks.
recorded_profile() {
	need_perf
	# shellcheck disable=SC2016
	record -e cpu-clock -F 2000 --call-graph dwarf -- "$(command -v bash)" -c \
		'for ((i = 0; i < 50000; i++)); do x=$((i * i)); done'
	pd-decode -q perf.data | pd-unwind -q | pd-symbolize -q >run.pd
}

# total FIELD: run.pd's samples (3) or period (4), by pd-aggregate.
total() {
	pd-aggregate -q run.pd | awk -F'\t' -v field="$1" '$1 == "#total" { print $field }'
}
