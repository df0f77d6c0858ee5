package local

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const (
	// linger is how long a command's children may go on writing to its log after it has ended.
	linger = 100 * time.Millisecond
	// maxPipe is the most that a pipe can hold unread.
	maxPipe = 1 << 20
)

// output carries a command's two streams. os/exec would either wait for a daemon
// that inherited them, or close them and so have it killed by its next write.
type output struct {
	pipes   []pipe
	copying sync.WaitGroup
}

type pipe struct{ r, w *os.File }

func capture(stdout, stderr io.Writer) (*output, error) {
	writers := []io.Writer{stdout, stderr}
	if same(stdout, stderr) {
		writers = writers[:1]
	}
	o := &output{}
	for _, to := range writers {
		r, w, err := os.Pipe()
		if err != nil {
			o.finish()
			return nil, err
		}
		if to == nil {
			to = io.Discard
		}
		o.pipes = append(o.pipes, pipe{r, w})
		o.copying.Go(func() { relay(to, r) })
	}
	return o, nil
}

// same is ==, but false for the types on which that panics.
func same(a, b io.Writer) bool {
	defer func() { _ = recover() }()
	return a == b
}

func (o *output) stdout() *os.File { return o.pipes[0].w }
func (o *output) stderr() *os.File { return o.pipes[len(o.pipes)-1].w }

// finish returns once all that the command itself wrote has been passed on.
func (o *output) finish() {
	for _, p := range o.pipes {
		_ = p.w.Close()
		_ = p.r.SetReadDeadline(time.Now().Add(linger)) // fails if it is at its end already
	}
	o.copying.Wait()
}

func relay(to io.Writer, r *os.File) {
	defer func() { _ = r.Close() }()
	_, err := io.Copy(to, struct{ io.Reader }{r})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = drain(to, r)
	}
	if err != nil {
		discard(r)
	}
}

// drain passes on what the pipe holds now. It fails if someone still has it open.
func drain(to io.Writer, r *os.File) error {
	conn, err := r.SyscallConn()
	if err != nil {
		return err
	}
	buffer := make([]byte, maxPipe)
	var n int
	if controlErr := conn.Control(func(fd uintptr) { n, err = syscall.Read(int(fd), buffer) }); controlErr != nil {
		return controlErr
	}
	if n > 0 {
		_, err = to.Write(buffer[:n])
		return errors.Join(err, os.ErrDeadlineExceeded)
	}
	return err
}

// discard leaves the pipe to a process that empties it until its last writer is gone.
func discard(r *os.File) {
	cmd := exec.Command("cat")
	cmd.Stdin, cmd.Dir, cmd.Env = r, "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if syscall.SetNonblock(int(r.Fd()), false) == nil && cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}
