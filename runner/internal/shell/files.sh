# Work on files. Each request calls these in a subshell of its own, with absolute paths.
# Tests and cd are built into the shell, so only what they can't do starts a process.

belay_kept=${XDG_STATE_HOME:-${HOME:-/var/tmp}/.local/state}/belay/kept

belay_home=$(pwd -P)

belay_fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

belay_there() { [ -e "$1" ] || [ -L "$1" ]; }
belay_is_dir() { [ -d "$1" ] && [ ! -L "$1" ]; }
belay_is_file() { [ -f "$1" ] && [ ! -L "$1" ]; }

# belay_nearest PATH sets dir to its nearest parent that exists, and counts the missing.
# If a file is in the place of one, blocked is "!".
belay_nearest() {
	dir=${1%/*} missing=0 blocked=
	while [ -n "$dir" ] && [ ! -d "$dir" ]; do
		[ ! -e "$dir" ] || blocked=!
		dir=${dir%/*} missing=$((missing + 1))
	done
	dir=${dir:-/}
}

# belay_inside PATH FOLDER… is false if the way to PATH leads out of one of the folders.
# A parent that can't be entered is left to the operation, which will say why.
belay_inside() {
	belay_nearest "$1"
	shift
	[ $# -gt 0 ] && cd -P "$dir" 2>/dev/null || return 0
	real=$PWD/
	for folder; do
		cd -P "$folder" 2>/dev/null || continue
		case $real in "${PWD%/}"/*) ;; *) return 1 ;; esac
	done
}

belay_guard() { belay_inside "$@" || belay_fail "$1: Leads out"; }

# belay_follow PATH FOLDER… is belay_guard for an operation that follows PATH itself.
belay_follow() {
	belay_guard "$@"
	[ -e "$1" ] || { stat -L "$1" >/dev/null && belay_fail "$1: it changed while belay read it"; } || exit
	[ $# -gt 1 ] && [ -L "$1" ] || return 0
	to=$(readlink -f "$1" && echo .) || exit
	to=${to%??}
	[ ! -d "$to" ] || to=$to/.
	shift
	belay_guard "$to" "$@"
}

# belay_look PATH FOLDER… prints what can be told of a path without stat.
belay_look() {
	belay_inside "$@" || missing=out blocked=
	printf '%s\000' "$missing$blocked"
	[ ! -L "$1" ] || readlink "$1"
	printf '\000'
	if cd -P "$dir" 2>/dev/null; then
		real=${PWD%/}${1#"${dir%/}"}
		printf '%s' "${real#"$belay_home"/}"
	fi
	printf '\000'
}

# belay_stat PATH… describes and hashes any number of paths with two processes.
belay_stat() {
	stat -c '%f:%s:%u:%g:%U:%G:%n' "$@"
	printf '\000'
	for path; do
		shift
		! belay_is_file "$path" || set -- "$@" "$path"
	done
	[ $# = 0 ] || sha256sum "$@"
	return 0
}

belay_list() {
	[ -d "$1" ] || belay_fail "$1: Not a directory"
	[ -r "$1" ] && cd "$1" 2>/dev/null || belay_fail "$1: Permission denied"
	for name in * .[!.]* ..?*; do
		! belay_there "./$name" || printf '%s\000' "$name"
	done
}

# belay_settle PATH syncs its folder, where the file system can.
belay_settle() { sync "${1%/*}/" 2>/dev/null || :; }

belay_remove() {
	if belay_is_dir "$1"; then
		rmdir "$1"
	elif belay_there "$1"; then
		rm -f "$1"
	else
		stat "$1" >/dev/null
	fi && belay_settle "$1"
}

# belay_parents PATH makes those that are missing.
belay_parents() {
	dir=${1%/*}
	while [ ! -e "${dir:-/}" ]; do
		[ ! -L "$dir" ] || belay_fail "${dir##*/} is a symlink that leads nowhere"
		dir=${dir%/*}
	done
	[ -d "${1%/*}/" ] || (umask 022 && mkdir -p "${1%/*}")
}

belay_clear() { ! belay_there "$1" || rm -f "$1"; }

# belay_begin TEMP makes an empty file that nobody else can read.
belay_begin() {
	belay_clear "$1" && umask 077 && set -C && true >"$1" && set +C
}

# belay_unwritten TEMP fails with the reason, which the printf of dash doesn't tell.
belay_unwritten() {
	head -c 65536 /dev/zero >>"$1"
	return 1
}

# belay_blocks PATH SIZE COUNT prints the digest of each block.
belay_blocks() {
	block=0
	while [ "$block" -lt "$3" ]; do
		dd if="$1" bs="$2" skip="$block" count=1 2>/dev/null | sha256sum
		block=$((block + 1))
	done
}

# belay_check PATH DIGEST
belay_check() {
	sum=$(sha256sum <"$1") || exit
	[ "${sum%% *}" = "$2" ] || belay_fail "$1: its bytes are not those that were planned"
}

# belay_inherit PATH TEMP gives TEMP the owner and group of the file that it will replace.
belay_inherit() {
	belay_is_file "$1" || return 0
	[ -O "$1" ] && [ -G "$1" ] && [ -G "$2" ] && return 0
	old=$(stat -c %u:%g "$1") || return
	chown "$old" "$2" 2>/dev/null || chown ":${old#*:}" "$2" 2>/dev/null || :
}

# belay_place TEMP PATH renames. Plain mv would move TEMP into a folder that PATH links to.
# That of busybox has no way to replace such a link, so there the link goes first.
belay_place() {
	if belay_is_dir "$2"; then
		rmdir "$2" && mv -f "$1" "$2"
	elif [ -d "$2" ]; then
		mv -fT "$1" "$2" 2>/dev/null || { rm -f "$2" && mv -f "$1" "$2"; }
	else
		mv -f "$1" "$2"
	fi && belay_settle "$2"
}

belay_directory() {
	belay_is_dir "$1" || { belay_clear "$1" && mkdir -m 700 "$1"; }
}
