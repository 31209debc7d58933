#!/bin/sh
grep '^#code' "$(dirname "$0")/../../formats/samples-1.3.txt" | cut -f5- | sed -n 1p | tr -d '\n' >"$1/code"
