package wasmhost

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	tailBytes = 4 << 10
	tailLines = 10
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// A capped passes on the first maxOutput bytes and drops the rest. It never fails,
// so that neither a flood nor a broken log stops a command. It is safe for concurrent use.
type capped struct {
	to     io.Writer
	notice bool // say so where the output is cut

	mu      sync.Mutex
	written int
	cut     bool
}

func (c *capped) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cut {
		return len(p), nil
	}
	part := p[:min(len(p), maxOutput-c.written)]
	c.written += len(part)
	_, _ = c.to.Write(part)
	if c.cut = len(part) < len(p); c.cut && c.notice {
		_, _ = fmt.Fprintf(c.to, "\n(output beyond the limit of %d MiB is dropped)\n", maxOutput>>20)
	}
	return len(p), nil
}

// A tail keeps the end of what is written to it. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if extra := len(t.data) - tailBytes; extra > 0 {
		t.data, t.cut = t.data[:copy(t.data, t.data[extra:])], true
	}
	return len(p), nil
}

// String returns whole lines only: half a secret would not be recognised and masked.
func (t *tail) String() string {
	lines := strings.Split(strings.TrimRight(string(t.data), " \t\r\n"), "\n")
	if t.cut {
		lines = lines[1:]
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// lastWords picks from a guest's stderr the lines that may say why it crashed.
type lastWords struct {
	line  []byte
	cause string // the first line that announces a crash
	last  string
}

func (w *lastWords) add(p []byte) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), tailBytes-len(w.line))]...)
		if !bytes.HasSuffix(part, []byte("\n")) {
			continue
		}
		if line := strings.TrimSpace(string(w.line)); line != "" && len(w.line) < tailBytes {
			w.last = line
		}
		if w.cause == "" && (strings.HasPrefix(w.last, "panic: ") || strings.HasPrefix(w.last, "fatal error: ")) {
			w.cause = w.last
		}
		w.line = w.line[:0]
	}
}
