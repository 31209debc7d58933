# Writes the pipeline, as text that a shell can run.

# Under sudo, a folder made in the user's home would be of no use to them afterwards.
may_create() {
	local existing=$1
	while [[ ! -e $existing && $existing == ?*/* ]]; do
		existing=${existing%/*}
	done
	[[ -O $existing || (-w $existing && $EUID != 0) ]]
}

# Sets `cache` to what goes before pd-symbolize and pd-unwind, if anything.
choose_cache() {
	local folder=${XDG_CACHE_HOME-}
	cache=''
	[[ $folder == /* ]] || folder=${HOME:+$HOME/.cache}
	if given --no-cache; then
		cache=${PD_CACHE_DIR:+'PD_CACHE_DIR= '}
	elif [[ ! -v PD_CACHE_DIR && $folder ]] && may_create "$folder/pd"; then
		quote "$folder/pd"
		cache="PD_CACHE_DIR=${quoted# } "
	fi
}

# quote_files FILE...: as quote(), but so that none can be taken for an option.
quote_files() {
	local file files=()
	for file; do
		[[ $file != -?* ]] || file=./$file
		files+=("$file")
	done
	quote "${files[@]}"
}

# early_stages FILE...: sets `stages` to those that must come before the report. An option of a
# stage's own keeps it in.
early_stages() {
	local file kinds='' unwinds='' added=''
	stages=()
	for file; do
		identify "$file"
		kinds+=" $kind"
	done
	[[ $kinds != *table* ]] || return 0
	if [[ -v own[pd-unwind] ]] || { has_need callers && ! given --no-callers; }; then
		unwinds=yes
	fi
	if [[ $kinds == *@(recording|unknown)* || -v own[pd-decode] ]]; then
		if ! given --header-only && ! given --stats; then
			[[ $kinds != *@(stream|unknown)* ]] || added+=' --pass-streams'
			[[ $unwinds ]] || given --no-callers || added+=' --no-callers'
		fi
		stages+=("pd-decode$added${own[pd-decode]-}")
	fi
	[[ ! $unwinds ]] || stages+=("${cache}pd-unwind${own[pd-unwind]-}$binaries")
	if has_need names || [[ -v own[pd-symbolize] ]]; then
		added=''
		has_need lines || given --no-inline || added+=' --no-inline'
		! has_need code || given --code || added+=' --code'
		stages+=("${cache}pd-symbolize$added${own[pd-symbolize]-}$binaries")
	fi
}

# Sets `pipeline` to the stages. The arguments go to the first.
join_stages() {
	local stage
	pipeline=${stages[0]}$everywhere$1
	for stage in "${stages[@]:1}"; do
		pipeline+=" | $stage$everywhere"
	done
}

# add_run OPTION FILE: appends the option, with the file or the pipeline that prepares it, to `runs`.
add_run() {
	local stages pipeline fd
	early_stages "$2"
	quote_files "$2"
	if ((${#stages[@]} == 0)); then
		runs+=" $1$quoted"
		return
	fi
	join_stages "$quoted"
	if given --dry-run; then
		runs+=" $1 <($pipeline)"
		return
	fi
	# The same, but so that its status can be had.
	exec {fd}< <(run "$pipeline")
	feeders+=("$fd $!")
	runs+=" $1 /dev/fd/$fd"
}

build_pipeline() {
	local stages=() runs='' file stage first_options=$selection
	for file in "${old_runs[@]}"; do add_run --old "$file"; done
	for file in "${new_runs[@]}"; do add_run --new "$file"; done
	! given --base || add_run --base "${seen[--base]}"
	((${#inputs[@]} == 0)) || early_stages "${inputs[@]}"

	# Tests may be of names, so they come late. A selection comes early, unless it is for both sides.
	local tester=$((${#stages[@]} - (${#last_stages[@]} == 0)))
	for stage in "${last_stages[@]}"; do
		stages+=("$stage${for_pager[$stage]-}${own[$stage]-}")
	done
	stages[tester]+=$tests${runs:+$selection}$runs
	[[ ! $runs ]] || first_options=''
	if given --text && ! given --diff; then
		stages[-1]+=' --text'
	fi
	if given --output; then
		quote -o "${seen[--output]}"
		stages[-1]+=$quoted
	fi
	quote_files "${inputs[@]}"
	join_stages "$first_options$quoted"
}

# Sets `pipeline` to the command that prints the header, as # lines like perf's.
build_header() {
	local file files=("${inputs[@]}" "${old_runs[@]}" "${new_runs[@]}")
	for file in "${files[@]}"; do
		[[ -f $file || -d $file ]] || stop 2 "--header would have to read $file twice; save it first"
	done
	quote_files "${files[@]}"
	pipeline="pd-decode --header$everywhere$quoted | sed 's/^/# /'"
}
