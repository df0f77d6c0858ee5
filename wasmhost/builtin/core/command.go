package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

// A command is a string for the shell, or a program and its arguments. It keeps its form in JSON.
type command struct {
	script string
	words  []string
}

func (c *command) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &c.words)
	}
	return json.Unmarshal(data, &c.script)
}

func (c command) MarshalJSON() ([]byte, error) {
	if c.words != nil {
		return json.Marshal(c.words)
	}
	return json.Marshal(c.script)
}

// IsZero reports whether there is no command.
func (c command) IsZero() bool { return c.script == "" && len(c.words) == 0 }

func (c command) argv() []string {
	if c.script != "" {
		return []string{"sh", "-c", c.script}
	}
	return c.words
}

// onFile returns the command for [sdk.Write.Validate]. A script gets the file's name
// as $1, so that the shell never reads it as code.
func (c command) onFile() []string {
	if c.script != "" {
		script := strings.NewReplacer(`"%s"`, `"$1"`, `'%s'`, `"$1"`, `%s`, `"$1"`).Replace(c.script)
		if !strings.Contains(script, "$1") && !strings.Contains(script, "${1") && !strings.Contains(script, "$@") {
			script = strings.TrimSpace(script) + ` "$1"`
		}
		return []string{"sh", "-c", script, "sh", "%s"}
	}
	if c.IsZero() || slices.ContainsFunc(c.words[1:], func(word string) bool { return strings.Contains(word, "%s") }) {
		return c.words
	}
	return append(slices.Clone(c.words), "%s")
}

// A setting is where and how a command runs.
type setting struct {
	Dir  string            `json:"dir,omitempty"`
	Env  map[string]string `json:"env,omitempty"`
	User string            `json:"user,omitempty"`
}

func (s setting) of(c command) sdk.Command {
	return sdk.Command{Argv: c.argv(), Dir: s.Dir, Env: s.Env, User: s.User}
}

// succeed runs a command that has to exit with 0.
func succeed(h *sdk.Host, c sdk.Command) (sdk.Result, error) {
	result, err := h.Run(c)
	if err == nil {
		err = result.Err()
	}
	return result, err
}
