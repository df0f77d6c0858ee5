# Usage: control.sh start|running|reload|stop
set -eu
cd "$(dirname "$0")"
master=$(cat nginx.pid 2>/dev/null || true)

site() { nginx -p "$PWD" -c nginx.conf -e error.log "$@"; }
alive() { grep -qs nginx "/proc/$1/cmdline"; }
await_end() { for pid; do while alive "$pid"; do sleep 0.1; done; done; }

case $1 in
start) site ;;
running) [ -n "$master" ] && alive "$master" ;;
reload)
	# Until the old workers are gone, a check could be answered by the old configuration.
	workers=$(pgrep -P "$master")
	site -s reload
	await_end $workers
	;;
stop)
	[ -z "$master" ] || { kill "$master" && await_end "$master"; }
	rm -rf error.log temp
	;;
esac
