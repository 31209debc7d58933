# Bash completion for the pd tools. `make install` puts it where bash-completion finds it;
# otherwise, source it. It keeps no list of its own: options come from --help, and an option's
# values from what the tool says when it is given a wrong one.

# Prints "TOOL FLAG LONG-FLAG ARGUMENT" for each spelling of each option of a tool.
_pd_options() {
	"$1" --help 2>/dev/null | awk -v tool="$1" '/^(  |      )-/ {
		sub(/^ +/, ""); sub(/  .*/, ""); gsub(/, -/, " -"); sub(/\[=/, " [")
		for (last = 1; $(last + 1) ~ /^-/; last++)
			;
		argument = $(last + 1) ~ /^\[?[A-Z]+([^a-z]|$)|\|/ ? $(last + 1) : ""
		for (i = 1; i <= last; i++)
			print tool, $i, $last, argument
	}'
}

# Prints the values that TOOL LONG-FLAG takes. The --help ends a run that accepts any value.
_pd_values() {
	"$1" "$2=?" --help 2>&1 >/dev/null </dev/null |
		sed -nE 's/:[A-Z,]+/:/g; s/, and @.*//; s/,//g; s/.*(one of|keys are) //p'
}

_pd() {
	local tool=$1 word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
	# Bash makes three words of --flag=value.
	if [[ $word == = ]]; then
		word=
	elif [[ $flag == = ]]; then
		flag=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	# pd-report has the options of every stage. Of two with one name, the first counts.
	local stages=("$tool") reporter=pd-aggregate
	[[ " ${COMP_WORDS[*]} " != *' --diff '* ]] || reporter=pd-blockdiff
	[[ $tool != *pd-report ]] || stages+=("$reporter" pd-format pd-decode pd-symbolize pd-unwind)

	local stage name long argument wanted='' flags=' ' given=$flag
	while read -r stage name long argument; do
		[[ $flags != *" $name "* ]] || continue
		flags+="$name "
		[[ $name != "$given" ]] || wanted=$argument flag=$long tool=$stage
	done < <(for stage in "${stages[@]}"; do _pd_options "$stage"; done)
	# After an option whose argument is optional, another option may come.
	[[ $wanted != \[* || $word != -* ]] || wanted=''

	COMPREPLY=()
	case $wanted in
	'') [[ $word != -* ]] || mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word") ;;
	FILE | OLD) ;;
	DIR) compopt +o default -o dirnames 2>/dev/null ;;
	*)
		local last=${word##*,}
		mapfile -t COMPREPLY < <(
			compgen -P "${word%"$last"}" -W "$(_pd_values "$tool" "$flag")" -- "$last"
		)
		[[ $wanted == \[* ]] || compopt +o default 2>/dev/null
		[[ $wanted != KEYS && ${COMPREPLY[*]} != *: ]] || compopt -o nospace 2>/dev/null
		;;
	esac
	return 0
}

complete -o default -F _pd pd-report pd-decode pd-unwind pd-symbolize pd-aggregate pd-blockdiff pd-format
