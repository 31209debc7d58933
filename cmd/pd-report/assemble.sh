#!/bin/bash
# assemble.sh VERSION TOOL...: writes pd-report as one file, which knows the options of these tools.
set -euo pipefail
here=${0%/*} version=$1
shift

# A tool that cannot run here, being for another machine, is left for pd-report to ask.
known_help() {
	local tool options
	for tool; do
		options=$("$tool" --help | grep -oE '^  (-., |    )--[a-z-]+..') || continue
		printf "help[%s]='\n%s\n'\n" "${tool##*/}" "$options"
	done
}

# expand FILE TOOL...
expand() {
	local line
	while IFS= read -r line; do
		case $line in
		'source '*)
			line=${line##*/}
			expand "${line%\"}" "${@:2}"
			;;
		'# @HELP@') known_help "${@:2}" ;;
		*) printf '%s\n' "${line/@VERSION@/$version}" ;;
		esac
	done <"$here/$1"
}

expand pd-report "$@"
