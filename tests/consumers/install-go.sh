#!/bin/sh
# The tests of go build -pgo need Go 1.21, and Debian 12 has 1.19. Where the system's Go is too old,
# this installs conda-forge's under the build folder. Without micromamba those tests are skipped.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
target=${PD_BUILD:-$here/../../build}/consumers/go

case $(go version 2>/dev/null) in
'' | *' go1.1'[0-9][!0-9]* | *' go1.20'*) ;;
*) exit 0 ;;
esac
if [ -x "$target/bin/go" ] || ! command -v micromamba >/dev/null; then
	exit 0
fi
rm -rf "$target"
micromamba create -q -y -p "$target" --override-channels -c conda-forge 'go-nocgo>=1.21'
