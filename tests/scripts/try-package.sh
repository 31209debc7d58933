#!/bin/bash
# try-package.sh RELEASE PACKAGE: installs the .deb in a fresh root of that Debian release, with only
# what it depends on, and has pd-report answer there. Needs root, and a build with the recorder.
set -euo pipefail
release=${1:?which release?} package=$(realpath "${2:?which package?}")
cd "$(dirname "$0")/../.."

root=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
mkdir "$root/trial"
cp "$package" "$root/trial/pd.deb"
cc -O2 -g -o "$root/trial/demo" examples/demo.c
build/tests/recorder --stack 8192 --every 50 -o "$root/trial/perf.data" "$root/trial/demo" 300 >/dev/null

# shellcheck disable=SC2016
tests/scripts/in-debian.sh "$release" "$root" bash -euc '
	rm -rf /pd/* && cd /trial
	apt-get -qq update
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends ./pd.deb >/dev/null
	report=$(pd-report -q --search . --sort sym -g --top 1)
	echo "$report"
	[[ $report == *is_prime*count_twin_primes*main* ]]
	pd-report -q --search . --annotate -o annotation
	grep -q "div " annotation
	ls /usr/share/man/man1/pd-report.1.gz /usr/share/bash-completion/completions/pd-report \
		/usr/share/zsh/vendor-completions/_pd' </dev/null
