package apply

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/belay-run/belay/pipeline/internal/handle"
	"github.com/belay-run/belay/pipeline/internal/plan"
	"github.com/belay-run/belay/pipeline/internal/secrets"
	"github.com/belay-run/belay/schema"
)

const (
	maxOutput = 10 << 20 // of one attempt, in bytes
	maxPause  = 16 * time.Second
)

// act has the handler write or delete the object, as often as the step may try.
func (r *run) act(ctx context.Context, s *plan.Step, passage *plan.Passage) schema.Reply {
	e, o := &passage.Entry, passage.Object
	op, call := schema.OpApply, r.Call(o, passage.Purpose)
	call.Current, call.Desired, call.Memory, call.Made = e.Before.Fields, e.After.Fields, e.After.Memory, passage.Made
	if s.Node != nil && e.Before.Record != nil && e.Before.Fields != nil && e.After.Fields != nil {
		call.Made = r.Unused(e.Before.Record) // an update may let go of them too
	}
	if e.After.Fields == nil {
		op, call.Memory = schema.OpDelete, e.Before.Memory
	}
	phase := string(op)
	if e.Rollback {
		phase = "undo"
	}

	pause := time.Second
	for attempt := 1; ; attempt++ {
		log := r.newLog(e.Address.String(), phase, attempt, schema.Holds[schema.Secret](o.Spec) && !o.Type.OpenOutputs)
		call.Log = log
		reply := r.Do(ctx, op, o, call)
		if op == schema.OpDelete && reply.Err == nil && !reply.Kept {
			reply.Err = r.gone(ctx, passage)
		}
		log.close(reply)
		_, refused := errors.AsType[schema.Refusal](reply.Err)
		if reply.Err == nil || refused || attempt > r.retries(s, passage) || ctx.Err() != nil {
			return reply
		}
		r.Emit(schema.Event{Kind: schema.StepRetrying, Address: e.Address.String(), Attempt: attempt + 1, Message: reply.Err.Error(), Duration: pause})
		select {
		case <-ctx.Done():
			return reply
		case <-time.After(pause):
		}
		pause = min(2*pause, maxPause)
	}
}

func (r *run) retries(s *plan.Step, passage *plan.Passage) int {
	switch {
	case s.Node != nil && s.Node.Retry != nil:
		return *s.Node.Retry
	case passage.Object.Traits.Once || passage.Entry.Rollback:
		return 0
	}
	return r.options.Retry
}

// gone checks a handler's word that it has deleted an object.
func (r *run) gone(ctx context.Context, passage *plan.Passage) error {
	o := passage.Object
	if o.Traits.SideEffects || r.NoWait || !o.Observable() || passage.Entry.Before.Fields == nil {
		return nil
	}
	reply := r.Inspect(ctx, schema.ToConfirm, o)
	if reply.Err == nil && reply.Current != nil && passage.Mismatch(reply) == "" {
		return fmt.Errorf("handler %s reported success, but the object is still there", o.Type.Module.Name)
	}
	return reply.Err
}

// A log takes the output of one attempt. It passes whole lines on as events, unless
// it must first learn which of them are secret.
type log struct {
	run      *run
	withhold bool

	mu    sync.Mutex
	entry schema.Log
	text  strings.Builder
	sent  int
}

func (r *run) newLog(address, phase string, attempt int, withhold bool) *log {
	return &log{run: r, withhold: withhold, entry: schema.Log{Run: r.journal.run.ID, Address: address, Phase: phase, Attempt: attempt, Started: time.Now().UTC()}}
}

func (l *log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Write(p[:min(len(p), maxOutput-l.text.Len())])
	if unsent := l.text.String()[l.sent:]; !l.withhold && bytes.IndexByte(p, '\n') >= 0 {
		lines := unsent[:strings.LastIndexByte(unsent, '\n')+1]
		l.sent += len(lines)
		l.emit(lines)
	}
	return len(p), nil
}

func (l *log) emit(text string) {
	for line := range strings.Lines(l.run.Secrets.Mask(text)) {
		l.run.Emit(schema.Event{Kind: schema.StepOutput, Address: l.entry.Address, Attempt: l.entry.Attempt, Message: strings.TrimRight(line, "\r\n")})
	}
}

// close hands the log to the journal, unless it would tell nothing.
func (l *log) close(reply schema.Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := l.text.String()
	if l.text.Len() == maxOutput { // the cut may have split a secret
		text = text[:max(l.sent, strings.LastIndexByte(text, '\n')+1)] + "(further output was dropped)\n"
	}
	if l.withhold {
		text = hideOutputs(l.run.Caller, text, reply.Outputs)
	}
	l.emit(text[l.sent:])
	if reply.Err != nil {
		l.entry.Error = l.run.Secrets.Mask(reply.Err.Error())
	}
	if l.entry.Output = l.run.Secrets.Mask(text); text != "" || reply.Err != nil || l.entry.Attempt > 1 {
		l.run.journal.log(l.entry)
	}
}

// hideOutputs masks what a command computed from a secret. Where it merely repeats
// one, masking that is enough, and the words around it stay readable.
func hideOutputs(c *handle.Caller, text string, outputs schema.Fields) string {
	for _, v := range outputs {
		if output, ok := schema.Reveal(v).(string); ok && schema.Holds[schema.Secret](v) && !c.Secrets.In(output) {
			var local secrets.Set
			local.Add(output)
			text = local.Mask(text)
		}
	}
	return text
}
