package shell

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	killTimeout = 20 * time.Second
	maxSaid     = 4 << 10 // of what a link's program itself says, the end is kept
)

// A job is a command that runs on the machine, as its reports tell of it.
type job struct {
	started chan struct{} // closed once pid is set
	ended   chan struct{} // closed once status is set and all output has come
	pid     int
	status  int
	lost    bool // a signal ended it with its relays, so neither status nor marks will come

	mu       sync.Mutex
	out, err stream
	exited   bool
	over     bool
}

func newJob(mark string, stdout, stderr io.Writer) *job {
	return &job{
		started: make(chan struct{}), ended: make(chan struct{}),
		out: stream{to: stdout, mark: []byte(mark)}, err: stream{to: stderr, mark: []byte(mark)},
	}
}

// readReports passes each report to its job. It returns all else that came on stderr,
// which is what ssh, sudo or the shell had to say.
func (l *link) readReports(r *bufio.Reader) string {
	var said string
	for {
		line, err := r.ReadString('\n')
		other, report, _ := strings.Cut(line, l.mark+" ")
		said += strings.ReplaceAll(other, "\r", "")
		said = said[max(0, len(said)-maxSaid):]
		if fields := strings.Fields(report); len(fields) == 3 {
			number, _ := strconv.ParseInt(fields[0], 10, 64)
			if j, ok := l.jobs.Load(number); ok {
				j.(*job).hear(fields[1], fields[2])
			}
		}
		if err != nil {
			return said
		}
	}
}

func (j *job) hear(kind, text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.over {
		return
	}
	switch kind {
	case "pid":
		if pid, _ := strconv.Atoi(text); j.pid == 0 && pid > 1 {
			j.pid = pid
			close(j.started)
		}
	case "exit":
		status, err := strconv.Atoi(text)
		j.status, j.exited = status, err == nil
	case "lost":
		j.lost = true
	case "out":
		j.out.add(text)
	case "err":
		j.err.add(text)
	}
	if j.over = j.lost || j.exited && j.out.done && j.err.done; j.over {
		close(j.ended)
	}
}

// detach makes sure that the job's writers are not used again.
func (j *job) detach() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.over = true
}

// A stream passes a command's output on, up to the mark.
type stream struct {
	to   io.Writer
	mark []byte
	held []byte // may be the start of the mark
	done bool
}

func (s *stream) add(encoded string) {
	data, err := base64.StdEncoding.AppendDecode(s.held, []byte(encoded))
	if err != nil || s.done {
		return
	}
	end := bytes.Index(data, s.mark)
	if s.done = end >= 0; !s.done {
		end = max(0, len(data)-len(s.mark))
		for !bytes.HasPrefix(s.mark, data[end:]) {
			end++
		}
	}
	if s.to != nil && end > 0 {
		_, _ = s.to.Write(data[:end]) // a writer that is full must not stop the command
	}
	s.held = append(data[:0], data[end:]...)
}
