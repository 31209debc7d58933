#!/usr/bin/env bash
set -eu
printf '%s' '?8:1500:/tmp/a\x2cb/jit-8.dump,7:0:' >"$1/two"
