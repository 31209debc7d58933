#!/bin/sh
# A tool includes only its own headers and common/; common/ includes only itself. Run at the root.
find cmd common -name '*.[ch]' -exec awk '
	/^[ \t]*#[ \t]*include/ {
		split(FILENAME, folder, "/")
		own = folder[1] == "cmd" ? "cmd/" folder[2] "/" : "common/"
		split($0, quoted, /["<>]/)
		path = quoted[2]
		if (path ~ /\.\.\// || (path ~ /^(\.\/)*(cmd|tests|examples)\// && index(path, own) != 1)) {
			print FILENAME ":" FNR ": " own " must not include " path
			wrong = 1
		}
	}
	END { exit wrong }' {} +
