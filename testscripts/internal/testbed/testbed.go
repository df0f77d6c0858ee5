// Package testbed starts real servers for the scripts and the benchmark. They
// listen on loopback, and end with the process that started them, however it ends.
package testbed

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Patience is how long a wait may take. It is long enough for a loaded machine.
const Patience = 90 * time.Second

// ErrNotInstalled means that `make testbed` has not installed a server.
var ErrNotInstalled = errors.New("not installed; run make testbed")

// Prefix returns the folder that a server's installer fills.
func Prefix(server string) string {
	if home := os.Getenv("BELAY_TESTBED"); home != "" {
		return filepath.Join(home, server)
	}
	cache := os.Getenv("XDG_CACHE_HOME")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache")
	}
	return filepath.Join(cache, "belay-testbed", server)
}

// Program returns the path of one of a server's programs.
func Program(server, name string) string { return filepath.Join(Prefix(server), "bin", name) }

// Installed fails with [ErrNotInstalled] unless the server's installer has run to its end.
func Installed(server string) error {
	if _, err := os.Stat(filepath.Join(Prefix(server), ".installed")); err != nil {
		return fmt.Errorf("%s is %w", server, ErrNotInstalled)
	}
	return nil
}

// Lazy returns a function that starts a server at its first call, in a new folder,
// and gives the same result ever after.
func Lazy[T any](server string, start func(dir string) (T, error)) func() (T, error) {
	return sync.OnceValues(func() (none T, err error) {
		if err := Installed(server); err != nil {
			return none, err
		}
		dir, err := TempDir(server)
		if err != nil {
			return none, err
		}
		return start(dir)
	})
}

var portsGiven sync.Map

// FreePort returns a loopback port that is free now, and never the same one twice.
func FreePort() (int, error) {
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return 0, err
		}
		port := listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			return 0, err
		}
		if _, given := portsGiven.LoadOrStore(port, true); !given {
			return port, nil
		}
	}
}

// Listening returns a check that passes once something accepts connections at address.
func Listening(address string) func() error {
	return func() error {
		conn, err := net.DialTimeout("tcp", address, time.Second)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// Eventually repeats a check until it passes, or returns its last error after [Patience].
func Eventually(check func() error) error {
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
