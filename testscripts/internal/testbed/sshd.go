package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNotRoot means that a server needs a mount namespace, which only root can make.
var ErrNotRoot = fmt.Errorf("what only root can start is %w", ErrNotInstalled)

// ownView gives a machine its own /srv, /run, name and users. Its users have /srv for a
// home, so that nothing in the real root's home is read or written.
const ownView = `mount --bind "$1" /srv && mount -t tmpfs tmpfs /run && mkdir /run/sshd &&
mount --bind "$2/passwd" /etc/passwd && mount --bind "$2/sudoers" /etc/sudoers &&
hostname "$3" && shift 3 && exec "$@"`

const (
	passwd = `root:*:0:0::/srv:/bin/sh
sshd:*:65533:65534::/run/sshd:/bin/false
nobody:*:65534:65534::/nonexistent:/bin/false
deploy:*:60001:65534::/srv:/bin/sh
guest:*:60002:65534::/srv:/bin/sh
`
	sudoers = "Defaults !fqdn, !syslog\ndeploy ALL=(ALL) NOPASSWD: ALL\n"
)

// A Fleet is some machines, each an sshd of its own, and a client that knows them by
// name. root, deploy (who may use sudo) and guest (who may not) can log in.
type Fleet struct {
	dir string
}

// A Machine is one sshd.
type Machine struct {
	*Process
	Port int
}

// NewFleet makes the keys of a fleet with no machines yet. Options are lines for ssh's configuration.
func NewFleet(options ...string) (*Fleet, error) {
	if err := Installed("sshd"); err != nil {
		return nil, err
	}
	if os.Getuid() != 0 {
		return nil, ErrNotRoot
	}
	dir, err := TempDir("sshd")
	if err != nil {
		return nil, err
	}
	f := &Fleet{dir}
	config := fmt.Sprintf("HostName 127.0.0.1\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile %s\n%s\n",
		f.path("key"), f.KnownHosts(), strings.Join(options, "\n"))
	client := fmt.Sprintf("#!/bin/sh\nexec '%s' -F '%s' \"$@\"\n", Program("sshd", "ssh"), f.path("config"))
	return f, errors.Join(
		os.Chmod(dir, 0o755), os.Mkdir(f.Bin(), 0o755), keygen(f.path("key")),
		os.WriteFile(f.path("config"), []byte(config), 0o644), os.WriteFile(f.path("bin/ssh"), []byte(client), 0o755),
		os.WriteFile(f.path("passwd"), []byte(passwd), 0o644), os.WriteFile(f.path("sudoers"), []byte(sudoers), 0o440),
	)
}

func (f *Fleet) path(name string) string { return filepath.Join(f.dir, name) }

// Bin is a folder with an ssh that reaches these machines, and leads every name to loopback.
func (f *Fleet) Bin() string { return f.path("bin") }

// KnownHosts is the file of the host keys that this ssh trusts.
func (f *Fleet) KnownHosts() string { return f.path("known_hosts") }

// Key is the file of the private key that logs in.
func (f *Fleet) Key() string { return f.path("key") }

// Log is the file in which a machine's sshd notes each login.
func (f *Fleet) Log(name string) string { return f.path(name + ".log") }

// Add starts a machine whose /srv is the folder disk.
func (f *Fleet) Add(name, disk string) (*Machine, error) {
	port, err := FreePort()
	if err := errors.Join(err, os.MkdirAll(disk, 0o755), keygen(f.path(name))); err != nil {
		return nil, err
	}
	hostKey, err := os.ReadFile(f.path(name + ".pub"))
	if err := errors.Join(err,
		appendTo(f.KnownHosts(), fmt.Sprintf("[127.0.0.1]:%d %s", port, hostKey)),
		appendTo(f.path("config"), fmt.Sprintf("Match originalhost %s\nPort %d\n", name, port)),
	); err != nil {
		return nil, err
	}
	sshd, err := filepath.EvalSymlinks(Program("sshd", "sshd"))
	if err != nil {
		return nil, err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	process, err := Start(exec.Command("unshare", "--mount", "--uts", "sh", "-c", ownView, "sh", disk, f.dir, name,
		sshd, "-D", "-e", "-f", os.DevNull, "-h", f.path(name), "-o", "ListenAddress="+address,
		"-o", "AuthorizedKeysFile="+f.path("key.pub"), "-o", "PasswordAuthentication=no",
		"-o", "StrictModes=no", "-o", "UsePAM=no", "-o", "PidFile=none"), f.Log(name))
	if err != nil {
		return nil, err
	}
	return &Machine{process, port}, process.Await(Listening(address))
}

func keygen(path string) error {
	if out, err := exec.Command(Program("sshd", "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path).CombinedOutput(); err != nil {
		return fmt.Errorf("ssh-keygen: %w\n%s", err, out)
	}
	return nil
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
