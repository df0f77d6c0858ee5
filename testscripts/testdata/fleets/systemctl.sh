#!/bin/sh
# Stands in for systemd, which doesn't run here, and logs each change with /srv/config.
# All else, such as enable and disable, goes to the real systemctl.
case $1 in
is-active) cat /srv/active 2>/dev/null || { echo inactive; exit 3; } ;;
start | reload) if grep -qs broken /srv/config; then echo failed; else echo active; fi >/srv/active ;;
stop) rm /srv/active ;;
*) exec /usr/bin/systemctl "$@" ;;
esac || exit
[ "$1" = is-active ] || echo "$1" $(cat /srv/config 2>/dev/null) >>/srv/log
