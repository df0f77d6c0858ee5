package shell

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// An answer is what one request printed, and how it ended.
type answer struct {
	out       []byte
	status    int
	complaint string
}

// failure is nil if the script exited with 0.
func (a answer) failure() error {
	switch {
	case a.status == 0:
		return nil
	case a.complaint == "":
		return fmt.Errorf("exit status %d", a.status)
	}
	return complaintError(strings.TrimSpace(a.complaint))
}

// readAnswers hands out each answer: its output, the mark, a status, a complaint, a NUL.
func (l *link) readAnswers(r *bufio.Reader) {
	var out []byte
	mark, from := []byte(l.mark), 0
	for {
		piece, err := r.ReadSlice(0)
		out = append(out, piece...)
		if err == bufio.ErrBufferFull {
			continue
		} else if err != nil {
			return
		}
		at := bytes.Index(out[from:], mark)
		if at < 0 {
			from = len(out)
			continue
		}
		code, complaint, _ := strings.Cut(string(out[from+at+len(mark):len(out)-1]), " ")
		status, err := strconv.Atoi(code)
		if err != nil {
			return // the program is no shell, and gave back what it was sent
		}
		select {
		case reply := <-l.pending:
			reply <- answer{out[:from+at], status, complaint}
		default:
			return
		}
		out, from = nil, 0
	}
}
