package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A bench is what one case works with.
type bench struct {
	name   string
	binary string
	rounds int
	dir    string // empty at first, and removed at the end
}

// A command is one process to time. It must exit with 0.
type command struct {
	name   string // as the table shows it
	dir    string
	argv   []string
	env    []string     // besides PATH
	before func() error // untimed, before each round; may be nil
	after  func() error // untimed; checks that the work was really done; may be nil
}

type sample struct {
	wall, cpu time.Duration
	peak      int64 // bytes
}

// install runs the installers of servers and peers, which is quick if they have run before.
func (*bench) install(names ...string) error {
	cmd := exec.Command("sh", append([]string{"testscripts/testbed/install.sh"}, names...)...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd.Run()
}

// folder makes a folder with the given files in it.
func (b *bench) folder(name string, files map[string]string) (string, error) {
	dir := filepath.Join(b.dir, name)
	err := os.MkdirAll(dir, 0o755)
	for file, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644))
	}
	return dir, err
}

// home is the home folder of belay's runs. It holds the module cache.
func (b *bench) home() string { return filepath.Join(b.dir, "home") }

func (b *bench) belay(dir string, args ...string) command {
	return command{name: "belay", dir: dir, argv: append([]string{b.binary}, args...), env: []string{"HOME=" + b.home()}}
}

// compare times belay and its peers in turns, so that noise hits them alike, and
// prints a row for each peer.
func (b *bench) compare(work string, ours command, peers ...command) error {
	commands := append([]command{ours}, peers...)
	samples := make([][]sample, len(commands))
	for range b.rounds {
		for i, c := range commands {
			s, err := c.run()
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
	}
	our := median(samples[0])
	row := fmt.Sprintf("| %s | %s | %.3f s | %.3f s | %d MiB |", b.name, work, our.wall.Seconds(), our.cpu.Seconds(), our.peak>>20)
	if len(peers) == 0 {
		fmt.Println(row, "| | | |")
	}
	for i, peer := range peers {
		their := median(samples[i+1])
		fmt.Printf("%s %s | %.3f s | %d MiB | %.1f× |\n", row, peer.name, their.wall.Seconds(), their.peak>>20, their.wall.Seconds()/our.wall.Seconds())
	}
	return nil
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return int(a.wall - b.wall) })
	return samples[len(samples)/2]
}

func (c command) run() (s sample, err error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return s, err
		}
	}
	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	cmd.Dir, cmd.Env = c.dir, append([]string{"PATH=" + os.Getenv("PATH")}, c.env...)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if s.wall = time.Since(start); err != nil {
		return s, fmt.Errorf("%v: %w\n%s", c.argv, err, out[max(0, len(out)-2000):])
	}
	s.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if s.peak = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss; runtime.GOOS != "darwin" {
		s.peak <<= 10
	}
	if c.after != nil {
		err = c.after()
	}
	return s, err
}

// removing returns a step that takes the named things out of dir. It moves them aside,
// since ext4 is slow to make files just after many were deleted.
func removing(dir string, names ...string) func() error {
	return func() error {
		aside, err := os.MkdirTemp(filepath.Dir(dir), "removed")
		for _, name := range names {
			if moveErr := os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); !errors.Is(moveErr, fs.ErrNotExist) {
				err = errors.Join(err, moveErr)
			}
		}
		return err
	}
}
