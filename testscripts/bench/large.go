package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

func init() { cases["fleet-large-file"] = fleetLargeFile }

const largeSize = 256 << 20

// ssh counts all that it sends, its own framing included, and says so at this log level.
const largeBundle = `name: bench
targets:
  m0: {ssh: m0, sshArgs: [-o, LogLevel=VERBOSE, -E, ssh.log]}
resources:
  large: {type: file, target: m0, spec: {path: /srv/large, source: large}}
`

var transferred = regexp.MustCompile(`Transferred: sent (\d+)`)

func fleetLargeFile(b *bench) error {
	f, err := b.fleet(1)
	if err != nil {
		return err
	}
	defer f.stop()
	dir, err := b.folder("belay", map[string]string{"belay.yaml": largeBundle})
	source := filepath.Join(dir, "large")
	if err := errors.Join(err, scramble(source, 0, largeSize)); err != nil {
		return err
	}
	edit := f.reaching(b.belay(dir, "apply"))
	if _, err := edit.run(); err != nil {
		return err
	}
	sent := 0
	edit.before = func() error { return errors.Join(removing(dir, "ssh.log")(), scramble(source, largeSize/3, 4<<10)) }
	edit.after = func() error {
		log, err := os.ReadFile(filepath.Join(dir, "ssh.log"))
		counts := transferred.FindAllSubmatch(log, -1)
		if len(counts) != 1 {
			return errors.Join(fmt.Errorf("ssh logged %d connections", len(counts)), err)
		}
		n, _ := strconv.Atoi(string(counts[0][1]))
		sent = max(sent, n)
		return exec.Command("cmp", source, filepath.Join(f.disk(0), "large")).Run()
	}
	if err := b.compare("4 KiB changed in 256 MiB", edit); err != nil {
		return err
	}
	fmt.Printf("| %s | sent %d KiB, %.2f%% of the file | | | | | | | |\n", b.name, sent>>10, 100*float64(sent)/largeSize)
	return nil
}

// scramble writes random bytes into a file.
func scramble(path string, offset, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = io.CopyN(io.NewOffsetWriter(file, offset), rand.Reader, size)
	return errors.Join(err, file.Close())
}
