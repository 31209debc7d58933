#!/usr/bin/env bash
set -eu
for flag in -gdwarf-4 -gdwarf-5 -gz; do
	cc -O2 -g $flag -shared -fPIC -nostdlib -Wl,-z,noseparate-code,-z,norelro \
		"${BASH_SOURCE[0]%/*}/../../programs/symbolize-inline.c" -o "$1/library$flag"
done
