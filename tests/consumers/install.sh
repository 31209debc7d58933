#!/bin/sh
# Installs the npm packages that the tests here need, under the build folder.
# Chromium, Firefox, Go, jq, Node.js and npm come from the system.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
target=${PD_BUILD:-$here/../../build}/consumers

if cmp -s "$here/package-lock.json" "$target/installed.json"; then
	exit 0
fi
mkdir -p "$target"
cp "$here/package.json" "$here/package-lock.json" "$target"
(cd "$target" && npm ci --ignore-scripts --no-audit --no-fund)
cp "$here/package-lock.json" "$target/installed.json"
