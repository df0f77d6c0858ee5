# What the throw-away root, an overlay on this system, needs to find in it.
debian cron passwd systemd
provide crontab useradd systemctl
