#!/bin/bash
# deps.sh [SET...]: installs the packages for building, the demo and `make test`, and those of each
# SET: test-all, deb, lint, fuzz, bench or all. Without apt, it names them.
set -euo pipefail

# PACKAGE:COMMAND is left out where COMMAND is there already, from whatever source.
declare -A sets=(
	[base]='gcc g++ make binutils libc6-dev libelf-dev libdw-dev libunwind-dev libzstd-dev
		liblzma-dev zlib1g-dev libdeflate-dev libisal-dev libiberty-dev libdebuginfod-dev
		libzydis-dev libcapstone-dev libmd-dev
		libcmocka-dev bats:bats linux-perf:perf xz-utils zstd time jq:jq parallel sqlite3:sqlite3
		clang lld llvm mold dwz debuginfod curl libc6-dbg python3:python3 rustc:rustc
		nodejs:node golang-go:go binutils-gold:ld.gold e2fsprogs:lsattr zip musl-tools
		zsh:zsh less:less'
	[test-all]='npm:npm chromium:chromium firefox-esr fonts-dejavu-core debootstrap clang-19
		llvm-19 bolt-19 ocaml-nox:ocamlopt binutils-powerpc64-linux-gnu default-jdk-headless:javac
		build-essential debhelper lintian'
	[deb]='build-essential debhelper'
	[lint]='clang clang-format clang-tidy shellcheck:shellcheck mandoc'
	[fuzz]='clang libclang-rt-dev'
	[bench]='python3:python3 python3-dbg stress clang llvm libc6-dbg rustc:rustc clang-19 llvm-19
		bolt-19'
)
if [[ $(uname -m) == x86_64 ]]; then
	sets[base]+=' gcc-multilib'
fi

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

[[ " $* " != *' all '* ]] || set -- "${!sets[@]}"
missing=()
for set in base "$@"; do
	for entry in ${sets[$set]?is no set of packages}; do
		package=${entry%:*}
		if [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null; then
			continue
		fi
		is_installed "$package" || [[ " ${missing[*]} " == *" $package "* ]] ||
			missing+=("$package")
	done
done

if ((${#missing[@]} == 0)); then
	echo 'deps: everything is installed'
	exit
fi
if ! command -v apt-get >/dev/null; then
	echo "deps: there is no apt-get here. Install what Debian calls: ${missing[*]}"
	exit
fi

as_root=()
if ((EUID != 0)); then
	if ! command -v sudo >/dev/null; then
		echo "deps: there is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
		exit 1
	fi
	as_root=(sudo)
fi
echo "deps: installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
"${apt[@]}" update || echo 'deps: going on with the package lists that there are' >&2
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
