# What the tests of pd-symbolize share. They write their samples by hand, so they need no perf.
# shellcheck disable=SC2034
PROGRAMS=$ROOT/tests/programs
INLINE=$PROGRAMS/symbolize-inline.c
CHAIN='outer;mid_inl;leaf_inl'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export PERF_BUILDID_DIR=$PWD/cache
}

build_id() {
	readelf -n "$1" 2>/dev/null | awk '/Build ID/ { print $3 }'
}

# address_of FILE SYMBOL
address_of() {
	readelf -sW "$1" 2>/dev/null | awk -v name="$2" '$8 == name && !found++ { print "0x" $2 }'
}

# file_offset FILE ADDRESS
file_offset() {
	local type offset address size
	while read -r type offset address _ size _; do
		if [[ $type == LOAD ]] && (($2 >= address && $2 < address + size)); then
			printf '0x%x\n' $(($2 - address + offset))
		fi
	done < <(readelf -lW "$1" 2>/dev/null)
}

# offset_of FILE SYMBOL [DISTANCE]
offset_of() {
	file_offset "$1" $(($(address_of "$1" "$2") + ${3:-0}))
}

# module FILE: as a recording with build-ids would describe it.
module() {
	echo "file|${1##*/}|$PWD/$1|$(build_id "$1")"
}

# at MODULE OFFSET [FLAGS]: a sample that has no name yet.
at() {
	local name=${1#*|}
	name=${name%%|*}
	DSO=$name sample prog 1 "$name+$2" "frames=1|$2|${3:--}" "modules=$1"
}

# at_symbol FILE SYMBOL [DISTANCE [FLAGS]]
at_symbol() {
	at "$(module "$1")" "$(offset_of "$1" "$2" "${3:-0}")" "${4:-}"
}

# stacks [OPTION]...: symbolizes standard input, and prints each sample's stack.
stacks() {
	timeout 60 pd-symbolize --text "$@" | awk -F'\t' '!/^#/ { print $10 }'
}

# notes [OPTION]...: likewise, the kind and text of each note.
notes() {
	timeout 60 pd-symbolize --text "$@" | awk -F'\t' '$1 == "#note" { print $2 ": " $3 }'
}

# places [OPTION]...: likewise, file:line of each level of each sample's only frame.
places() {
	pd-symbolize --text "$@" | sed -n 's/.*\tframes=\([^\t]*\).*/\1/p' | awk -F'|' '{
		for (i = 8; i <= NF; i += 3) {
			sub(".*/", "", $i)
			printf "%s:%d%s", $i, $(i + 1), (i + 3 <= NF ? " " : "\n")
		}
	}'
}

# build_inline [FLAG]...: makes `prog` with $COMPILER, and `in`, a sample at its mark.
build_inline() {
	"${COMPILER:-gcc}" -O1 -g -Wl,--build-id "$@" "$INLINE" -o prog
	at_symbol prog mark >in
}

# has_chain [OPTION]...: the sample in `in` gets all of its names and lines, and no note.
has_chain() {
	equal "$(stacks "$@" <in)" "$CHAIN"
	equal "$(places "$@" <in)" "symbolize-inline.c:24 symbolize-inline.c:18 symbolize-inline.c:11"
	equal "$(notes "$@" <in)" ""
}

# has_no_name [OPTION]...
has_no_name() {
	equal "$(stacks "$@" <in)" "$(cut -f10 in)"
}

# id_path FILE: where a debug folder keeps it.
id_path() {
	local id
	id=$(build_id "$1")
	echo ".build-id/${id:0:2}/${id:2}"
}

# section_range FILE SECTION: its offset and size in the file.
section_range() {
	local offset size
	read -r offset size < <(readelf -SW "$1" 2>/dev/null | sed 's/.*\] //' |
		awk -v name="$2" '$1 == name { print $4, $5 }')
	echo $((0x$offset)) $((0x$size))
}
