#!/bin/sh
# Stands in for systemd, which doesn't run here, and logs each change with /srv/config.
# A broken config makes the unit fail, and a failed unit is at its start limit. All
# else, such as enable and disable, goes to the real systemctl.
cd /srv
state=$(cat state 2>/dev/null || echo inactive) config=$(cat config 2>/dev/null)
case $1 in
is-active) echo "$state" && [ "$state" = active ] || exit 3 ;;
reset-failed) [ "$state" != failed ] || rm state ;;
stop) echo "$1" $config >>log && rm state ;;
start | restart | reload)
	[ "$state" != failed ] || { echo "Start request repeated too quickly" >&2 && exit 1; }
	echo "$1" $config >>log
	[ "$config" != broken ] || { echo failed >state && [ "$1" = reload ]; exit; }
	echo active >state
	;;
*) exec /usr/bin/systemctl "$@" ;;
esac
