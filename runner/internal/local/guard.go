package local

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// guardScript reads lines that each list all the running process groups. Its input
// ends when belay does, however that happens, and it kills those of the last line.
const guardScript = `trap '' HUP INT TERM
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`

// guard is the one shell that outlives this process, by a moment.
var guard groupGuard

type groupGuard struct {
	mu     sync.Mutex
	input  io.Writer // nil until it has started, and after it has gone
	groups []string
}

func (g *groupGuard) start() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.input != nil {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", guardScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to belay's group
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("commands need /bin/sh, to stop them if belay is killed: %v", err)
	}
	g.input = input
	go func() { _ = cmd.Wait() }()
	return nil
}

// watch says whether a process group is to die with belay.
func (g *groupGuard) watch(group int, running bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	id := strconv.Itoa(group)
	g.groups = slices.DeleteFunc(g.groups, func(other string) bool { return other == id })
	if running {
		g.groups = append(g.groups, id)
	}
	if g.input != nil {
		if _, err := io.WriteString(g.input, strings.Join(g.groups, " ")+"\n"); err == nil {
			return nil
		}
	}
	g.input = nil
	return errors.New("the shell that stops commands if belay is killed has been killed itself")
}
