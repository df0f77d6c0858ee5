# Commands run in the background, beside each other and beside the work on files.

# belay_report JOB KIND TEXT is one short write, so reports of several jobs never mix.
belay_report() {
	echo "$belay_mark $1 $2 $3" >&9
}

# belay_relay JOB KIND reports what comes in, as it comes.
belay_relay() {
	while belay_lines=$(dd bs=65536 count=1 2>/dev/null | base64) && [ -n "$belay_lines" ]; do
		for belay_line in $belay_lines; do
			belay_report "$1" "$2" "$belay_line"
		done
	done
}

# belay_kill PID kills a command with its process group, which it may not lead yet.
belay_kill() {
	kill -s KILL "$1"
	kill -s KILL -- "-$1" || kill -KILL "-$1"
} 2>/dev/null

# belay_abandon JOB kills the job's command and says so, since its relays are dying too.
belay_abandon() {
	trap '' TERM
	belay_kill $!
	belay_report "$1" lost -
	exit
}

# belay_job JOB FEED SCRIPT runs a script that ends in a command, with the output of FEED
# as its input. The mark ends each of its streams, which a daemon may hold open for good.
belay_job() {
	exec </dev/null >/dev/null 2>&1 8>&-
	{
		{
			trap "belay_abandon $1" TERM
			(exec 7>&- 9>&- && eval "$2") | (
				exec 2>&7 7>&- 9>&-
				trap - INT QUIT
				if [ -n "$belay_locale" ]; then LC_ALL=$belay_locale; else unset LC_ALL; fi
				eval "$3"
			) &
			belay_report "$1" pid $!
			wait $!
			belay_report "$1" exit $?
			printf %s "$belay_mark"
			printf %s "$belay_mark" >&7
		} | belay_relay "$1" out 7>&-
	} 7>&1 >/dev/null | belay_relay "$1" err
}

# belay_become USER prepares belay_exec to change to that user.
belay_become() {
	belay_uid=$(id -u -- "$1") || exit 126
	[ "$belay_uid" != "$(id -u)" ] || return 0
	[ "$(id -u)" = 0 ] || { echo "only root can run a command as $1; give the target sudo: true" >&2 && exit 126; }
	belay_user=$1
	case $1 in *[!A-Za-z0-9._-]*) ;; *) eval "HOME=~$1" ;; esac
	export HOME USER="$1" LOGNAME="$1"
	# The su of util-linux would leave the process group; that of busybox stays in it.
	belay_chroot=$(command -v chroot) belay_su=$(command -v su)
	"$belay_chroot" --userspec="$1" --skip-chdir / /bin/sh -c : 2>/dev/null || belay_chroot=
}

# belay_exec PROGRAM ARGUMENT… replaces this shell.
belay_exec() {
	command -v -- "$1" >/dev/null || [ -e "$1" ] || { printf '%s: command not found\n' "$1" >&2 && exit 127; }
	if [ -z "${belay_user-}" ]; then
		exec $belay_group "$@"
	elif [ -n "$belay_chroot" ]; then
		exec $belay_group "$belay_chroot" --userspec="$belay_user" --skip-chdir / "$@"
	fi
	exec $belay_group "$belay_su" -m -s /bin/sh -c 'exec "$0" "$@"' -- "$belay_user" "$@"
}
