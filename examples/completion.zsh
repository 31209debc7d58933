#compdef pd-report pd-decode pd-unwind pd-symbolize pd-aggregate pd-blockdiff pd-format
# Zsh completion for the pd tools. `make install` puts it on fpath as _pd. It keeps no list of its
# own: options come from --help, and an option's values from what the tool says of a wrong one.

# _pd_values TOOL FLAG: the --help ends a run that accepts any value.
_pd_values() {
	local -a values=($("$1" "$2=?" --help 2>&1 >/dev/null </dev/null |
		sed -nE 's/:[A-Z,]+/:/g; s/, and @.*//; s/,//g; s/.*(one of|keys are) //p'))
	compset -P '*,'
	if [[ $3 == KEYS ]]; then
		compadd -q -S , -a values
	else
		compadd -a values
	fi
}

_pd() {
	setopt local_options extended_glob
	local tool line flag argument action summary MATCH MBEGIN MEND
	local -a tools=($service) specs match mbegin mend
	local -A listed
	if [[ $service == pd-report ]]; then
		tools+=(pd-aggregate)
		((${words[(I)--diff]})) && tools[2]=pd-blockdiff
		tools+=(pd-format pd-decode pd-symbolize pd-unwind)
	fi

	for tool in $tools; do
		for line in ${(f)"$($tool --help 2>/dev/null)"}; do
			[[ $line =~ '^  (-.,|   ) (--[a-z-]+)(\[=[A-Z]+\]| [^ ]+)? +(.*)' ]] || continue
			argument=${match[3]# } summary=${match[4]//(#m)[][:\\]/\\$MATCH}
			case $argument in
			FILE | OLD) action=_files ;;
			DIR) action='_files -/' ;;
			*) action="{_pd_values $tool $match[2] ${(q)argument}}" ;;
			esac
			for flag in ${${match[1]%,}// /} $match[2]; do
				((${+listed[$flag]})) && continue
				listed[$flag]=1
				[[ $argument && $flag == --* ]] && flag+='='
				[[ $argument && $flag != --* ]] && flag+='+'
				specs+=("*${flag}[$summary]${argument:+${${(M)argument#\[}:+:}:${argument//[^A-Za-z|]/}:$action}")
			done
		done
	done
	_arguments -s -S $specs '*:file:_files'
}

_pd "$@"
