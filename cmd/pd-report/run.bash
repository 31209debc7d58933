# Runs or prints the pipeline, through a pager if the output is a terminal.

declare -A for_pager=() # by stage: further options
feeders=()              # the descriptor and process of each pipeline that add_run() has started

# Sets `pager` as git does, or leaves it empty.
choose_pager() {
	pager=''
	if [[ ! -t 1 ]] || given --no-pager || given --dry-run || given --output || has_need file; then
		return
	fi
	# Samples turn binary in a pipe.
	[[ ${last_stages[*]} == *pd-format ]] || given --text || given --header-only || given --stats || return 0
	pager=${PD_PAGER-${PAGER-$(command -v less)}}
	[[ $pager != cat ]] || pager=''
	[[ $pager && ${last_stages[*]} == *pd-format ]] || return 0

	# The aligned report is the one format that has a width. It shows the notes at its top.
	[[ ! -v own[pd-format] ]] || eval "pd-format --needs --width 80${own[pd-format]}" &>/dev/null || return 0
	local size=${COLUMNS-}
	[[ $size == [1-9]*([0-9]) ]] || { size=$(stty size <&3 2>/dev/null); } 3<&1
	size=${size#* }
	for_pager[$reporter]=' --hold-notes'
	for_pager[pd-format]=" --width $((size == 0 ? 80 : size < 20 ? 20 : size))"
	[[ ${NO_COLOR-} || ${TERM-} == dumb ]] || for_pager[pd-format]+=' --color always'
}

# The first stage to fail is the cause, since those after it fail for want of its output.
run() {
	local statuses=() status
	eval "$1"'; statuses=("${PIPESTATUS[@]}")'
	for status in "${statuses[@]}"; do
		((status == 0)) || return "$status"
	done
}

print_or_run() {
	if given --dry-run; then
		printf '%s\n' "$1"
	else
		run "$1"
	fi
}

report() {
	local pipeline status failure='' feeder fd
	if given --header; then
		build_header
		print_or_run "$pipeline" || return
	fi
	build_pipeline
	print_or_run "$pipeline"
	status=$?
	for feeder in "${feeders[@]}"; do
		fd=${feeder% *}
		exec {fd}<&-
	done
	for feeder in "${feeders[@]}"; do
		wait "${feeder#* }" || failure=${failure:-$?}
	done
	return "${failure:-$status}"
}
