#!/bin/sh
# Some tests need programs that Debian lacks, or newer ones. This installs conda-forge's under the
# build folder. Without micromamba those tests are skipped.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
folder=${PD_BUILD:-$here/../../build}/consumers
command -v micromamba >/dev/null || exit 0

# provide NAME PACKAGE: leaves the package's program in NAME/bin/NAME.
provide() {
	[ ! -x "$folder/$1/bin/$1" ] || return 0
	rm -rf "${folder:?}/$1"
	micromamba create -q -y -p "$folder/$1" --override-channels -c conda-forge "$2"
}

# go build -pgo came with Go 1.21.
case $(go version 2>/dev/null) in
'' | *' go1.1'[0-9][!0-9]* | *' go1.20'*) provide go 'go-nocgo>=1.21' ;;
esac
provide gcc 'gcc=16'
provide python 'python=3.13'
provide node 'nodejs=24'
provide duckdb duckdb-cli
