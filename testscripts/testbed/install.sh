#!/bin/sh
# Usage: install.sh [NAME...]
#
# Runs the installers of the named servers or peers; by default those of all
# servers. An installer is a script in servers/ or peers/ that uses the functions
# below to put its programs in $PREFIX/bin. It runs again only once it has changed.
set -eu
cd "$(dirname "$0")"
home=${BELAY_TESTBED:-${XDG_CACHE_HOME:-$HOME/.cache}/belay-testbed}
PATH=$PATH:/usr/sbin:/sbin

# debian PACKAGE... installs those of the packages that are missing.
debian() {
	missing=
	for package; do
		dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	$sudo apt-get -q update
	# Debian starts each server that it installs, on every address, unless this file says no.
	policy=/usr/sbin/policy-rc.d
	if [ ! -e $policy ]; then
		trap '$sudo rm -f $policy' EXIT
		trap 'exit 1' HUP INT TERM
		printf '#!/bin/sh\nexit 101\n' | $sudo install -m 755 /dev/stdin $policy
	fi
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=300 install --no-install-recommends $missing
}

# conda SPEC... makes $PREFIX a conda-forge environment. Call it first, and once.
conda() {
	command -v micromamba >/dev/null || { echo "$name comes from conda-forge: install micromamba first" >&2; return 1; }
	micromamba create -qy -r "$home/.mamba" -p "$PREFIX" --override-channels -c conda-forge "$@"
}

# provide PROGRAM... links programs, given by path or found on PATH, into $PREFIX/bin.
provide() {
	mkdir -p "$PREFIX/bin"
	for program; do
		path=$(command -v "$program") || { echo "$name: there is no $program" >&2; return 1; }
		ln -sf "$path" "$PREFIX/bin/"
	done
}

# Checkouts share the folder, so they take turns.
mkdir -p "$home"
exec 9>"$home/.lock"
if command -v flock >/dev/null; then flock 9; fi

[ $# -gt 0 ] || set -- $(ls servers | sed 's/\.sh$//')
for name; do
	installer=servers/$name.sh
	[ -f "$installer" ] || installer=peers/$name.sh
	[ -f "$installer" ] || { echo "there is no installer named $name" >&2; exit 1; }
	PREFIX=$home/$name
	if ! cmp -s "$installer" "$PREFIX/.installed"; then
		echo "installing $name in $PREFIX"
		rm -rf "$PREFIX"
		(. "./$installer") 9>&-
		mkdir -p "$PREFIX"
		cp "$installer" "$PREFIX/.installed"
	fi
done
