package wasmhost

import (
	"fmt"
	"io"

	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// A session is one request to a guest: what its host functions may do, and where.
// A guest has one thread, so nothing here is locked.
type session struct {
	targets  Targets
	contents *schema.Contents
	op       schema.Op
	module   schema.Module
	target   schema.Target
	calls    []schema.Call
	replies  [][]byte

	asked      schema.Grants  // by the manifest, for all the calls together
	allowed    *schema.Grants // by the bundle; nil for a built-in module
	ceiling    *schema.Grants // nil if the run has none
	metCeiling bool
}

// current is the call that the guest is working on: the first without a reply.
func (s *session) current() *schema.Call { return &s.calls[min(len(s.replies), len(s.calls)-1)] }

func (s *session) log() io.Writer {
	if w := s.current().Log; w != nil {
		return w
	}
	return io.Discard
}

func (s *session) writes() bool {
	return s.op == schema.OpApply || s.op == schema.OpDelete || s.op == schema.OpClean
}

// mayWrite fails in a read-only operation. What completes "may not …".
func (s *session) mayWrite(what string) error {
	if s.writes() {
		return nil
	}
	return denied("module %s may not %s during %s, which is read-only", s.module.Name, what, s.op)
}

// permit fails unless the manifest, the bundle and the ceiling each cover a need,
// which is written as a user would grant it: `env: ["HOME"]`.
func (s *session) permit(need string, covers func(*schema.Grants) bool) error {
	switch {
	case s.allowed != nil && !covers(s.allowed):
		return denied("module %s needs the grant %s in handlers.%[1]s.allow", s.module.Name, need)
	case !covers(&s.asked):
		return denied("module %s needs the grant %s, which its manifest doesn't ask for", s.module.Name, need)
	case s.ceiling != nil && !covers(s.ceiling):
		return beyondCeiling(need)
	}
	return nil
}

func denied(format string, args ...any) error {
	return &sdk.Error{Code: sdk.Denied, Message: fmt.Sprintf(format, args...)}
}

func beyondCeiling(need string) error {
	return schema.Refusal{Ground: schema.NoGrant, Message: "needs the grant " + need + ", which --max-grants doesn't give"}
}
