#!/bin/bash
# exports.seeds.sh DIR: small sample streams in both encodings.
set -euo pipefail
tests=$(dirname "$0")/../..
bats_require_minimum_version() { :; }
# shellcheck source=../../cli/common.bash
source "$tests/cli/common.bash"
# shellcheck source=../../cli/format.bash
source "$tests/cli/format.bash"
# shellcheck source=../../cli/compilers.bash
source "$tests/cli/compilers.bash"

profile | sed -n '1p;7,8p' >"$1/text"
pd-aggregate -q --samples "$1/text" >"$1/binary"
hostile_profile >"$1/hostile"
BRANCHES='a>b' EVENT=cycles sample p 1 b cycles=4 addr=0x10 weight=9 raw=00ff count=2 >"$1/extras"
wall_profile >"$1/waits"
for TIME in 0.5 0.52 300 - 18446744073.7; do sample p 1 f; done >"$1/times"
{ ran 2 leaf+0 main+7-main+2! main+5-leaf+0 leaf+4-main+7 main+9-leaf+0 && all_code; } >"$1/code"
pd-aggregate -q --samples -b "$1/code" >"$1/binary-code"
{ ran 3 main+2 && main_code; } >"$1/plain-code"
