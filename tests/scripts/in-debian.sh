#!/bin/bash
# in-debian.sh RELEASE FOLDER COMMAND...: runs the command in a copy of the project, inside a minimal
# root of that Debian release. The root is made in FOLDER unless it is there already. Needs root.
set -euo pipefail
release=${1:?which release?} root=$(realpath -m "${2:?which folder?}")
shift 2
cd "$(dirname "$0")/../.."

if [[ ! -x $root/usr/bin/make ]]; then
	# shellcheck disable=SC2016
	mirror=$(apt-get indextargets --format '$(REPO_URI) $(ORIGIN) $(LABEL)' |
		awk '$2 == "Debian" && $3 == "Debian" && !found++ { print $1 }')
	debootstrap --variant=minbase --include=make "$release" "$root" \
		"${mirror:?apt knows no Debian mirror; run apt-get update}" | tail -n 1
fi
cp -L /etc/resolv.conf /etc/hosts "$root/etc/"
apt-config dump Acquire::http::Proxy Acquire::https::Proxy >"$root/etc/apt/apt.conf.d/proxy"

mkdir -p "$root/pd"
find "$root/pd" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
tar -c --exclude=./build --exclude=./.git . | tar -x -C "$root/pd"

# The mounts end with the namespace, so the folder is safe to delete afterwards.
# shellcheck disable=SC2016
exec unshare --mount bash -ec '
	root=$1
	shift
	mount --bind "$root" "$root"
	mount -t proc proc "$root/proc"
	mount --rbind /sys "$root/sys"
	mount --rbind /dev "$root/dev"
	exec chroot "$root" env -i -C /pd HOME=/root PATH=/usr/sbin:/usr/bin "$@"' - "$root" "$@"
