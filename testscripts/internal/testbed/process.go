package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

// watched runs a program in a process group with a watcher, which ends the group
// when descriptor 3 closes. That happens even if the tests are killed outright.
const watched = `( (trap '' INT TERM; read -r _ <&3; kill -s TERM 0; sleep 2; kill -s KILL 0) >/dev/null 2>&1 & )
exec "$@" 3<&-`

// A Process is a program that can't outlive the one that started it.
type Process struct {
	Cmd *exec.Cmd
	// StopSignal asks it to end, before it is killed. The default is SIGTERM.
	StopSignal syscall.Signal

	log      string
	lifeline *os.File
	exited   chan struct{}
	stop     sync.Once
}

var cleanups struct {
	sync.Mutex
	list []func()
}

func atClose(f func()) {
	cleanups.Lock()
	defer cleanups.Unlock()
	cleanups.list = append(cleanups.list, f)
}

// Close stops all processes and removes all temporary folders, newest first.
func Close() {
	cleanups.Lock()
	defer cleanups.Unlock()
	for _, f := range slices.Backward(cleanups.list) {
		f()
	}
	cleanups.list = nil
}

// Start runs cmd until Stop or Close. Output that cmd doesn't direct elsewhere
// goes to the file named log.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	output, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer output.Close() //nolint:errcheck // only the child writes to it
	if cmd.Stdout == nil {
		cmd.Stdout = output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = output
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.Args = append([]string{"sh", "-c", watched, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/bin/sh"
	lifeline, err := startWithLifeline(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{Cmd: cmd, StopSignal: syscall.SIGTERM, log: log, lifeline: lifeline, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // callers read cmd.ProcessState
		close(p.exited)
	}()
	atClose(p.Stop)
	return p, nil
}

// startWithLifeline gives cmd a descriptor 3 that ends when the result is closed.
func startWithLifeline(cmd *exec.Cmd) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{r}
	if err := errors.Join(cmd.Start(), r.Close()); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Exited is closed once the program has ended and Cmd.ProcessState is set.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Await repeats a check until it passes. If it never does, or the program ends
// first, the error quotes the end of the log.
func (p *Process) Await(ready func() error) error {
	var ended error
	err := Eventually(func() error {
		select {
		case <-p.exited:
			ended = fmt.Errorf("it ended with %v", p.Cmd.ProcessState)
			return nil
		default:
			return ready()
		}
	})
	if err = errors.Join(err, ended); err == nil {
		return nil
	}
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s did not get ready: %w\n%s", p.Cmd.Args[4], err, log[max(0, len(log)-4000):])
}

// Stop ends the program and all that is left of its process group.
func (p *Process) Stop() {
	p.stop.Do(func() {
		_ = p.Cmd.Process.Signal(p.StopSignal) // it may have ended already
		select {
		case <-p.exited:
		case <-time.After(3 * time.Second):
		}
		_ = syscall.Kill(-p.Cmd.Process.Pid, syscall.SIGKILL) // the watcher keeps this ID from being reused
		<-p.exited
		_ = p.lifeline.Close()
	})
}

// TempDir makes a folder that is removed by Close, or soon after this process is killed.
func TempDir(name string) (string, error) {
	dir, err := os.MkdirTemp("", "belay-"+name+"-")
	if err != nil {
		return "", err
	}
	sweeper := exec.Command("/bin/sh", "-c", `read -r _ <&3; sleep 3; rm -rf "$1"`, "sh", dir)
	sweeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := startWithLifeline(sweeper)
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	atClose(func() {
		if os.RemoveAll(dir) == nil {
			_ = sweeper.Process.Kill()
			_ = sweeper.Wait()
		}
		_ = lifeline.Close()
	})
	return dir, nil
}
