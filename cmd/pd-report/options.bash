# Reads the command line, and files each option under the stage that takes it.

# By stage. Asking them all would take longer than many a report, so the build notes their answers
# here. They are asked again for an option that these lack.
declare -A help=()
# @HELP@

declare -A own=()  # by stage: the options that are for it alone, quoted
declare -A seen=() # by the long name of each option that was given: its argument
declare -A owner=() # likewise: its stage, if it is for one alone
reporter=pd-aggregate
inputs=()
old_runs=() new_runs=()
# Options that several stages take, quoted.
selection='' tests='' everywhere='' binaries=''

# takes STAGE FLAG: if the stage has that option, sets `name` to its long name, and `argument_is`.
takes() {
	local LC_ALL=C after='(\[| [^ ]|  )'
	[[ -v help[$1] ]] || help[$1]=$("$1" --help) || exit
	if [[ $2 == --* ]]; then
		[[ ${help[$1]} =~ $NEWLINE"  "(-.,|"   ")" "("$2")$after ]] || return
	else
		[[ ${help[$1]} =~ $NEWLINE"  "("$2",)" "(--[a-z-]+)$after ]] || return
	fi
	name=${BASH_REMATCH[2]}
	case ${BASH_REMATCH[3]} in
	'[') argument_is=optional ;;
	'  ') argument_is=absent ;;
	*) argument_is=required ;;
	esac
}

# Sets `stage` too.
find_owner() {
	stage=pd-report name=$1 argument_is=absent
	case $1 in
	-h | --help) print_help && exit ;;
	--version) echo "pd-report $VERSION" && exit ;;
	--diff | --dry-run | --header | --header-only | --inline | --no-cache | --no-pager) return ;;
	# These of perf's ask for what happens anyway.
	--stdio | -f | --force | --demangle | --show-total-period | --skip-empty) return ;;
	esac
	for stage in "$reporter" pd-format pd-decode pd-symbolize pd-unwind; do
		! takes "$stage" "$1" || return 0
	done
	return 1
}

# For a flag that no stage had: stops, unless one has it now, or it is the start of just one.
find_owner_of_stranger() {
	local advice names
	help=()
	! find_owner "$1" || return 0
	! advise "$1" || stop 2 "$1: $advice"
	[[ $reporter == pd-aggregate ]] || ! takes pd-aggregate "$1" || stop 2 "$1 does not apply to --diff"
	names=$({ print_help && printf '%s\n' "${help[@]}"; } |
		sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' | sort -u |
		start=$1 awk 'index($0, ENVIRON["start"]) == 1 { printf "%s%s", n++ ? " or " : "", $0 }')
	[[ $reporter == pd-blockdiff ]] || ! takes pd-blockdiff "$1" || stop 2 "$1 needs --diff"
	[[ $names != *' or '* ]] || stop 2 "$1 is ambiguous: it may be $names"
	if [[ -z $names ]] || ! find_owner "$names"; then
		stop 2 "unknown option $1; see \`pd-report --help\`"
	fi
}

# In `-g fractal` the word after -g is its argument; in `-g perf.data` it is not.
is_optional_argument() {
	[[ $1 != -* ]] && { [[ ! -e $1 ]] || "$stage" --needs "$name=$1" &>/dev/null; }
}

# keep FLAG [ARGUMENT]: files the option that find_owner() has just found.
keep() {
	seen[$name]=${2-}
	[[ $argument_is != optional || $# == 1 ]] || set -- "$name=$2"
	quote "$@"
	case $name in
	--input) inputs+=("$2") ;;
	--old) old_runs+=("$2") ;;
	--new) new_runs+=("$2") ;;
	--output | --text | --base) ;;
	--event | --comms | --pid | --tid | --cpu | --time)
		quote "$name" "$2"
		selection+=$quoted
		;;
	--where) tests+=$quoted ;;
	--quiet | --strict) everywhere+=$quoted ;;
	--symfs | --search) binaries+=$quoted ;;
	*) own[$stage]+=$quoted owner[$name]=$stage ;;
	esac
}

parse() {
	local word flag rest stage name argument_is
	for word; do
		[[ $word != -- ]] || break
		[[ $word != --diff ]] || reporter=pd-blockdiff
	done
	while (($#)); do
		word=$1
		shift
		case $word in
		--) inputs+=("$@") && break ;;
		--*) flag=${word%%=*} rest=${word:${#flag}} ;;
		-?*) flag=${word:0:2} rest=${word:2} ;;
		*) inputs+=("$word") && continue ;;
		esac
		find_owner "$flag" || find_owner_of_stranger "$flag"
		[[ $flag != --* ]] || flag=$name

		if [[ $argument_is == absent ]]; then
			[[ -z $rest || $flag != --* ]] || stop 2 "$flag takes no argument"
			[[ -z $rest ]] || set -- "-$rest" "$@"
			keep "$flag"
		elif [[ $rest ]]; then
			[[ $flag != --* ]] || rest=${rest#=}
			keep "$flag" "$rest"
		elif (($#)) && { [[ $argument_is == required ]] || is_optional_argument "$1"; }; then
			keep "$flag" "$1"
			shift
		elif [[ $argument_is == optional ]]; then
			keep "$flag"
		else
			stop 2 "$flag needs an argument"
		fi
	done
}

given() {
	[[ -v seen[$1] ]]
}
