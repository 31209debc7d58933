load common
load demo-program

# offered WORD...: what Tab offers for the last word.
offered() {
	# shellcheck source=examples/completion.bash
	source "$EXAMPLES/completion.bash"
	COMP_WORDS=("$@")
	COMP_CWORD=$(($# - 1))
	_pd "$1" || return
	printf '%s\n' "${COMPREPLY[@]}" | sort | xargs
}

@test "completion is set for every tool, and offers only flags that it takes" {
	for tool in $TOOLS pd-report; do
		bash -c "source '$EXAMPLES/completion.bash'; complete -p $tool"
		flags=$(offered "$tool" --)
		contains "$flags" --strict
		for flag in $flags; do
			lacks "$("$tool" "$flag" 2>&1 </dev/null || true)" "option $flag"
		done
	done
	equal "$(offered pd-format --fl)" --flamegraph
	equal "$(offered pd-format --hea)" --heatmap
	equal "$(offered pd-aggregate --fl)" ""
	equal "$(offered pd-aggregate --children --branch-h)" --branch-history
}

@test "completion offers sort keys, after a comma or an equals sign too" {
	equal "$(offered pd-aggregate --sort src)" "srcfile srcline srcline_from srcline_to"
	equal "$(offered pd-aggregate -s comm,dso,in)" comm,dso,inline
	equal "$(offered pd-aggregate --sort = co)" comm
	contains "$(offered pd-aggregate --sort =)" "addr addr_from addr_to comm cpu dso"
	equal "$(offered pd-blockdiff --sort co)" comm
}

@test "completion offers the values of options that have few" {
	equal "$(offered pd-unwind --engine '')" "fast libdw libunwind"
	equal "$(offered pd-unwind --verify lib)" "libdw libunwind"
	equal "$(offered pd-unwind --cache '')" "global none per-thread"
	equal "$(offered pd-format --weight '')" "period samples"
	equal "$(offered pd-blockdiff -c '')" "cycles delta delta-abs ratio wdiff:"
	equal "$(offered pd-aggregate --order '')" "key weight"
	equal "$(offered pd-blockdiff --by '')" "block function"
	equal "$(offered pd-aggregate -g fractal,0.5,cal)" "fractal,0.5,callee fractal,0.5,caller"
	equal "$(offered pd-aggregate -g --chi)" --children
}

@test "pd-report is offered every stage's options and values" {
	equal "$(offered pd-report --d)" "--diff --dry-run --dsos"
	equal "$(offered pd-report --of)" --off-cpu
	equal "$(offered pd-report --sort comm,ds)" "comm,dso comm,dso_from comm,dso_to"
	equal "$(offered pd-report --engine libd)" libdw
	equal "$(offered pd-report --order '')" "key weight"
	equal "$(offered pd-report --diff --order '')" "baseline impact"
}

# in_zsh LINE: the line after a Tab at its end.
in_zsh() {
	mkdir -p functions
	cp "$EXAMPLES/completion.zsh" functions/_pd
	zsh -f -s "$1" <<-'END' | tr -d '\r' | sed -n 's/.*<<\(.*\)>>.*/\1/p'
		zmodload zsh/zpty
		zpty shell zsh -f -i
		zpty -w shell 'fpath=(./functions $fpath); autoload -U compinit; compinit -u -D
			show() { print -r -- $'"'\\n<''<'"'"$BUFFER"">"">" }; zle -N show; bindkey ^T show; print RE""ADY'
		zpty -r shell said '*READY*'
		zpty -w -n shell "$1"$'\t\C-T'
		zpty -r shell said '*<<*>>*'
		print -r -- $said
		zpty -d shell
	END
}

@test "zsh completes options, keys, values and files" {
	need zsh
	touch some.data
	equal "$(in_zsh 'pd-report --flame')" 'pd-report --flamegraph '
	equal "$(in_zsh 'pd-report --sort comm,srcf')" 'pd-report --sort comm,srcfile,'
	equal "$(in_zsh 'pd-report --diff --by f')" 'pd-report --diff --by function '
	equal "$(in_zsh 'pd-aggregate -s inl')" 'pd-aggregate -s inline,'
	equal "$(in_zsh 'pd-aggregate -g fra')" 'pd-aggregate -g fractal '
	equal "$(in_zsh 'pd-unwind --engine=libd')" 'pd-unwind --engine=libdw '
	equal "$(in_zsh 'pd-decode --wall som')" 'pd-decode --wall some.data '
	equal "$(in_zsh 'pd-decode --flame')" 'pd-decode --flame'
}

@test "completion makes up no values, and writes no file" {
	mkdir empty
	cd empty
	for flag in --pid --time --comms --output --symfs --max-stack --text; do
		equal "$flag $(offered pd-unwind $flag '')" "$flag "
	done
	equal "$(ls -A)" ""
}
