package sdk

import (
	"encoding/json"
	"fmt"

	"github.com/belay-run/belay/wasmhost/internal/wire"
)

// Host is a module's only way out. Files and commands are those of the resource's
// target; HTTP, TCP and the environment are the runner's.
type Host wire.Link

// Call calls a host function by its name in the ABI. Result may be nil. The other
// methods are shorthands for it.
func (h *Host) Call(function string, args, result any) error {
	data, err := wire.Encode(args)
	if err != nil {
		return err
	}
	answer := struct {
		Result any    `json:"result"`
		Error  *Error `json:"error"`
	}{Result: result}
	if err := wire.Decode((*wire.Link)(h).Call(function, data), &answer); err != nil {
		return fmt.Errorf("the result of %s: %w", function, err)
	}
	if answer.Error != nil {
		return answer.Error
	}
	return nil
}

// Logf adds a line to the step's log.
func (h *Host) Logf(format string, args ...any) {
	_ = h.Call("log", fmt.Sprintf(format, args...), nil) // a lost line must not fail the step
}

// Env returns a variable of the runner's environment, or "". It needs the grant env.
func (h *Host) Env(name string) (value string, err error) {
	err = h.Call("env", name, &value)
	return value, err
}

// Exports returns what another bundle in the same state exports. It needs the grant state.
func (h *Host) Exports(bundle string) (exports json.RawMessage, err error) {
	err = h.Call("exports", bundle, &exports)
	return exports, err
}

// Store hands bytes to the host, to be written or diffed by their reference.
func (h *Host) Store(data []byte) (c Content, err error) {
	err = h.Call("store", data, &c)
	return c, err
}

// Load returns the bytes of content that the module was given, stored, or saw by Stat.
func (h *Host) Load(c Content) (data []byte, err error) {
	err = h.Call("load", c, &data)
	return data, err
}
