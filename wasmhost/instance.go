package wasmhost

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"
)

// An instance is a guest with its memory. It serves one request at a time, and is
// thrown away after any fault.
type instance struct {
	program *program
	module  api.Module // nil until it has started
	entry   api.Function

	// Of the request under way. Sleep gets no context from wazero, so it is kept here.
	ctx     context.Context
	abort   context.CancelCauseFunc
	session *session
	watch   *stopwatch
	pending []byte // what the import read copies
	stderr  lastWords
}

type instanceKey struct{}

// serve hands the guest a request, whose replies go to the session. OwnTime may be
// 0 for no limit.
func (in *instance) serve(ctx context.Context, s *session, request []byte, ownTime time.Duration) error {
	in.ctx, in.abort = context.WithCancelCause(context.WithValue(ctx, instanceKey{}, in))
	defer in.abort(nil)
	in.session, in.watch, in.stderr = s, nil, lastWords{}
	if ownTime > 0 {
		in.watch = startStopwatch(ownTime, in.abort)
		defer in.watch.pause()
	}
	err := in.start()
	if err == nil {
		in.pending = request
		_, err = in.entry.Call(in.ctx, uint64(len(request)))
	}
	if err == nil && len(s.replies) == 0 {
		in.abort(errors.New("returned without a reply"))
	}
	if err == nil && in.ctx.Err() == nil {
		in.session, in.pending = nil, nil
		return nil
	}
	if in.module != nil {
		_ = in.module.Close(ctx) // the fault is the news
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("module %s %s", s.module.Name, in.explain(err))
}

func (in *instance) start() (err error) {
	if in.module != nil {
		return nil
	}
	defer func() {
		if r := recover(); r != nil { // as wazero does if it gets no memory
			in.abort(fmt.Errorf("could not start, probably for want of memory: %v", r))
			err = context.Cause(in.ctx)
		}
	}()
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithSysWalltime().WithSysNanotime().WithNanosleep(in.sleep).WithRandSource(rand.Reader).
		WithStdout(writerFunc(in.print)).WithStderr(writerFunc(in.complain))
	module, err := in.program.runtime.InstantiateModule(experimental.WithMemoryAllocator(in.ctx, allocator), in.program.compiled, config)
	if err != nil {
		return err
	}
	in.module, in.entry = module, module.ExportedFunction(entryPoint)
	return nil
}

// explain completes "module NAME …" for a guest that did not return.
func (in *instance) explain(err error) string {
	if cause := context.Cause(in.ctx); cause != nil {
		return cause.Error()
	}
	if strings.Contains(in.stderr.cause, "out of memory") {
		return fmt.Sprintf("ran out of memory; the limit is %d MiB", maxMemory>>20)
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		cause = fmt.Sprint("exit status ", exit.ExitCode())
	}
	switch {
	case in.stderr.cause != "":
		cause = in.stderr.cause
	case in.stderr.last != "":
		cause += " after: " + in.stderr.last
	}
	return "crashed: " + cause
}

// stop ends the guest from inside an import. wazero turns the panic into an error.
func (in *instance) stop(cause error) {
	in.abort(cause)
	panic(cause)
}

func (in *instance) stopIfDone() {
	if err := in.ctx.Err(); err != nil {
		in.stop(err)
	}
}

func (in *instance) sleep(nanoseconds int64) {
	timer := time.NewTimer(time.Duration(nanoseconds))
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-in.ctx.Done():
	}
	in.stopIfDone()
}

func (in *instance) print(p []byte) (int, error) { return in.session.log().Write(p) }

func (in *instance) complain(p []byte) (int, error) {
	in.stderr.add(p)
	return in.print(p)
}

// instantiateImports defines the three functions of the ABI that a guest imports.
func instantiateImports(ctx context.Context, r wazero.Runtime) error {
	b := r.NewHostModuleBuilder("belay")
	export := func(name string, params, results int, f func(*instance, api.Memory, []uint64)) {
		i32s := []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32}
		b.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(func(ctx context.Context, m api.Module, stack []uint64) {
			in := ctx.Value(instanceKey{}).(*instance)
			if in.module == nil {
				in.stop(errors.New("called the host while it was still starting"))
			}
			in.stopIfDone()
			f(in, m.Memory(), stack)
		}), i32s[:params], i32s[:results]).Export(name)
	}
	export("read", 1, 0, (*instance).read)
	export("call", 4, 1, (*instance).call)
	export("reply", 2, 0, (*instance).reply)
	_, err := b.Instantiate(ctx)
	return err
}

var errWildPointer = errors.New("passed a pointer outside its memory")

func (in *instance) read(memory api.Memory, stack []uint64) {
	if !memory.Write(uint32(stack[0]), in.pending) {
		in.stop(errWildPointer)
	}
}

func (in *instance) call(memory api.Memory, stack []uint64) {
	name, args := string(in.view(memory, stack[0:])), in.view(memory, stack[2:])
	in.watch.pause()
	in.pending = in.session.call(in.ctx, name, args)
	in.watch.resume()
	in.stopIfDone()
	stack[0] = uint64(len(in.pending))
}

func (in *instance) reply(memory api.Memory, stack []uint64) {
	s := in.session
	if len(s.replies) == len(s.calls) {
		in.stop(errors.New("gave more replies than there were calls"))
	}
	reply, err := s.decodeReply(in.view(memory, stack))
	if err != nil {
		in.stop(fmt.Errorf("gave a reply to %s that belay can't use: %w", s.op, err))
	}
	s.replies = append(s.replies, reply)
}

// view returns the guest's bytes at a pointer and a size, without copying them.
func (in *instance) view(memory api.Memory, stack []uint64) []byte {
	data, ok := memory.Read(uint32(stack[0]), uint32(stack[1]))
	if !ok {
		in.stop(errWildPointer)
	}
	if len(data) > maxMessage {
		in.stop(fmt.Errorf("sent a message above the limit of %d MiB", maxMessage>>20))
	}
	return data
}
