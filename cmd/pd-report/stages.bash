# Settles the inputs, and chooses the last stages. Those say what they need of the earlier ones.

needs=''     # the words of --needs
last_stages=() # those after pd-symbolize

has_need() {
	[[ $NEWLINE$needs$NEWLINE == *"$NEWLINE$1$NEWLINE"* ]]
}

# ask STAGE [OPTIONS]: sets `needs`. A stage that refuses its options has said why, and ends this.
ask() {
	needs=$(eval "exec $1 --needs${own[$1]-}${2-}") || exit
}

# Sets `kind` to recording, stream or table; or to unknown, where only pd-decode can tell.
identify() {
	local LC_ALL=C start=''
	kind=unknown
	[[ $1 != - ]] || return 0
	[[ -e $1 ]] || stop 1 "there is no file $1; make a recording with perf record, or name another"
	[[ -r $1 ]] || stop 1 "cannot read $1: Permission denied; if root recorded it, chown it or use sudo"
	[[ ! -f $1 ]] || IFS= read -r -d '' -n 9 start <"$1"
	case $start in
	PERF* | 2ELIFREP*) kind=recording ;;
	$'\x89PD'* | '#pd-sampl') kind=stream ;;
	'#pd-table' | $'#columns\t') kind=table ;;
	*)
		[[ $1 != *.data.@(gz|xz|zst) && ! -d $1 ]] || kind=recording
		! names_stream "$1" || kind=stream
		;;
	esac
}

# Each input is a run of its own, and goes to the stage as an option's argument.
settle_diff_inputs() {
	((${#inputs[@]} + ${#old_runs[@]} + ${#new_runs[@]})) || inputs=(perf.data.old perf.data)
	if ((${#inputs[@]} == 2 && ${#old_runs[@]} + ${#new_runs[@]} == 0)); then
		old_runs=("${inputs[0]}") new_runs=("${inputs[1]}") inputs=()
	fi
	((${#inputs[@]} == 0 && ${#old_runs[@]} && ${#new_runs[@]})) ||
		stop 2 '--diff needs two files, OLD and NEW, or several after --old and --new'
}

# As perf does, read a pipe. But one that the calling script has too, as in a `while read` loop, is
# seldom meant for us.
choose_default_input() {
	inputs=(perf.data)
	[[ -p /dev/stdin || -f /dev/stdin ]] || return 0
	if [[ ! -e perf.data || ! /dev/stdin -ef /proc/$PPID/fd/0 ]]; then
		inputs=(-)
	elif ! given --quiet; then
		echo 'pd-report: reading perf.data, and not standard input; name it, or - for that' >&2
	fi
}

settle_inputs() {
	local file
	if given --diff; then
		settle_diff_inputs
	elif ((${#inputs[@]} == 0)); then
		choose_default_input
	fi
	for file in "${inputs[@]}" "${old_runs[@]}" "${new_runs[@]}" ${seen[--base]+"${seen[--base]}"}; do
		identify "$file"
	done
}

# skip_reporter WHY: pd-format takes the options that both have, and the others are refused.
skip_reporter() {
	local option name argument_is
	for option in "${!owner[@]}"; do
		[[ ${owner[$option]} != "$reporter" ]] || takes pd-format "$option" ||
			stop 2 "$option shapes a table, and $1"
	done
	own['pd-format']+=${own[$reporter]-}
	last_stages=(pd-format)
}

names_stream() {
	[[ $1 == *.pd?(.gz|.xz|.zst) ]]
}

choose_export() {
	skip_reporter 'the format that was chosen is made from samples'
	if given --diff; then
		((${#old_runs[@]} == 1 && ${#new_runs[@]} == 1)) || stop 2 'only a table compares several runs'
		seen[--base]=${old_runs[0]} inputs=("${new_runs[0]}") old_runs=() new_runs=()
	fi
	if [[ ${own[$reporter]-}$tests ]] || given --diff; then
		ask pd-format "$tests${seen[--base]+ --base OLD}"
	fi
}

choose_table() {
	! given --base || stop 2 '--base cannot be combined with --samples; save the samples first'
	if names_stream "${seen[--output]-}" && ! given --samples; then
		stop 2 "${seen[--output]} is named as a stream, and these options make a table; add --samples, or leave them out"
	fi
	# As perf diff does, compare functions unless an option is about blocks.
	if given --diff && ! { given --compute || given --by || given --order || given --annotate || given --hist; }; then
		own['pd-blockdiff']=" -c delta-abs${own[pd-blockdiff]-}"
	fi
	local format_needs=$needs
	ask "$reporter" "$tests"
	needs+=$NEWLINE$format_needs
	last_stages=("$reporter" pd-format)
	if [[ ! -v own[pd-format] ]] && { given --samples || given --text; }; then
		last_stages=("$reporter")
	fi
}

choose_stages() {
	needs=table
	if [[ -v own[pd-format] ]] || given --base; then
		ask pd-format "${seen[--base]+ --base OLD}"
	fi
	if given --header-only || given --stats; then
		own['pd-decode']+=${seen[--header-only]+ --header}${seen[--header]+ --header} needs=''
		unset 'seen[--header]' 'own[pd-unwind]' 'own[pd-symbolize]'
		! given --diff || stop 2 '--diff has no use for --header-only or --stats'
	elif [[ $kind == table ]] && ! given --diff; then
		skip_reporter 'the input is one already'
	elif [[ ! -v own[$reporter] && ! -v own[pd-format] ]] && ! given --diff &&
		{ given --text || names_stream "${seen[--output]-}"; }; then
		needs=callers${NEWLINE}names${NEWLINE}lines
	elif has_need table || given --samples; then
		choose_table
	else
		choose_export
	fi
	! given --text || [[ ${last_stages[*]} != *pd-format ]] || stop 2 '--text is a format of its own; choose one'
	! given --inline || needs+=${NEWLINE}lines
}
