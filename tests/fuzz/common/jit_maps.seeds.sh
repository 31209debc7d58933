#!/usr/bin/env bash
set -eu
cc "${BASH_SOURCE[0]%/*}/../../programs/symbolize-jitdump.c" -o "$1/writer"
for order in little big; do
	"$1/writer" $order line,10,1000,4,2a,a.js load,10,1000,10,1,early load,20,1008,10,2,late \
		move,30,1000,10,2 >"$1/$order.dump"
done
rm "$1/writer"
printf '1000 10 first one\r\n0x1008 0x10 second\n' >"$1/perf.map"
