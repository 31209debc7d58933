#!/usr/bin/env bash
set -eu
cc -O2 -g -gdwarf-5 -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro \
	"${BASH_SOURCE[0]%/*}/../../programs/symbolize-inline.c" -o "$1/library"
head -c 4096 /dev/zero | cat - "$1/library" >"$1/archive"
cp "$1/library" "$1/twin"
dwz -5 -m "$1/supplement" "$1/library" "$1/twin"
