#!/bin/sh
grep '^#code' "$(dirname "$0")/../../formats/samples-1.3.txt" | cut -f5- | head -1 | tr -d '\n' >"$1/code"
