#!/bin/sh
# Holds the source to the layers that common/README.md draws. Run at the root.
status=0

# Checks each #include, and prints "FOLDER FOLDER-THAT-IT-INCLUDES" for it.
edges=$(find cmd common -name '*.[ch]' -exec awk '
	function refuse(why) {
		print FILENAME ":" FNR ": " why > "/dev/stderr"
		wrong = 1
	}
	function folder_of(file) {
		sub(/\/[^\/]*$/, "", file)
		return file
	}
	BEGIN {
		count = split("base io sample table binaries stream runtimes profile jit cli", names, " ")
		split("1 2 3 3 4 4 5 5 6 7", heights, " ")
		for (i = 1; i <= count; i++)
			height["common/" names[i]] = heights[i]
	}
	/^[ \t]*#[ \t]*include/ {
		split(FILENAME, part, "/")
		own = part[1] == "cmd" ? "cmd/" part[2] "/" : "common/"
		split($0, quoted, /["<>]/)
		path = quoted[2]
		from = folder_of(FILENAME)
		to = folder_of(path)
		knows_flags = FILENAME ~ /^cmd\/[^\/]*\/(main\.c|options\.[ch])$/ || from == "common/cli"
		if (path ~ /\.\.\// || (path ~ /^(\.\/)*(cmd|tests|examples)\// && index(path, own) != 1))
			refuse(own " must not include " path)
		else if (!knows_flags && path ~ /^(common\/cli\/|cmd\/[^\/]*\/options\.h$|getopt\.h$)/)
			refuse("only main.c and options.c may know the command line, by including " path)
		else if (from != to && from in height && to in height && height[to] >= height[from])
			refuse(from " must not include " path ", which is not in a layer below it")
		else if (path ~ /^(cmd|common)\//)
			print from, to
	}
	END { exit wrong }' {} +) || status=1

# tsort names the folders of any cycle.
echo "$edges" | tsort >/dev/null || {
	echo "those folders include each other" >&2
	status=1
}

# Every tool has a main.c, and its options and plan; any other name means one thing.
twice=$(find cmd common -name '*.[ch]' | sed 's|.*/||' | grep -vE '^(main\.c|options\.[ch]|plan\.h)$' |
	sort | uniq -d)
for name in $twice; do
	echo "several files are called $name; name each for its own job" >&2
	status=1
done
exit $status
