package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The layouts of a [Root]. Each fills the folder root, and is given busybox's path.
const (
	// Overlay is this Debian system, with every change kept in memory.
	Overlay = `mkdir upper work && mount -t overlay overlay -o lowerdir=/,upperdir=upper,workdir=work root`
	// Busybox holds busybox and nothing else.
	Busybox = `mkdir root/bin root/etc root/dev root/proc root/srv && cp "$1" root/bin/ &&
chroot root /bin/busybox --install -s /bin && echo root:x:0:0::/:/bin/sh >root/etc/passwd && echo root:x:0: >root/etc/group`
)

// A Root is a throw-away system without a network. It is mounted only in a namespace of its own.
type Root struct {
	*Process
	// Enter is a program that runs its arguments inside, in /srv.
	Enter string
}

// NewRoot starts a system whose /srv is the folder disk.
func NewRoot(layout, disk string) (*Root, error) {
	if err := errors.Join(Installed("sshd"), Installed("debian")); err != nil {
		return nil, err
	}
	if os.Getuid() != 0 {
		return nil, ErrNotRoot
	}
	dir, err := TempDir("root")
	if err := errors.Join(err, os.MkdirAll(disk, 0o755)); err != nil {
		return nil, err
	}
	script := `mkdir "$2/mounts" && mount -t tmpfs tmpfs "$2/mounts" && cd "$2/mounts" && mkdir root && ` + layout + ` &&
mount --rbind /dev root/dev && mount -t proc proc root/proc && mount --bind "$3" root/srv && touch "$2/ready" && exec sleep infinity`
	process, err := Start(exec.Command("unshare", "--mount", "--net", "sh", "-c", script, "sh", Program("sshd", "busybox"), dir, disk), filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	r := &Root{process, filepath.Join(dir, "enter")}
	enter := fmt.Sprintf(`#!/bin/sh
exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/ THROWAWAY=1 nsenter --target %d --mount --net chroot '%s/mounts/root' sh -c 'cd /srv && exec "$@"' sh "$@"
`, process.Cmd.Process.Pid, dir)
	return r, errors.Join(os.WriteFile(r.Enter, []byte(enter), 0o755), process.Await(func() error {
		_, err := os.Stat(filepath.Join(dir, "ready"))
		return err
	}))
}
