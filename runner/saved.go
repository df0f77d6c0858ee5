package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/belay-run/belay/pipeline"
	"github.com/belay-run/belay/schema"
)

// SavePlan is [Plan], and also writes a file for [ApplyPlan]. A plan that is refused is not saved.
func SavePlan(ctx context.Context, o Options, file string) (*schema.Plan, error) {
	return inSession(ctx, o, reads|needsBundle|saves, func(ctx context.Context, w *wiring, s *pipeline.Session) (*schema.Plan, error) {
		p, err := s.Plan(ctx)
		if err != nil {
			return nil, err
		}
		if err := p.Objections(); err != nil {
			return p.Shown(), err
		}
		return p.Shown(), w.save(p, file)
	})
}

// save replaces the file only once the new one is whole.
func (w *wiring) save(p *pipeline.Plan, file string) error {
	temporary, err := os.CreateTemp(filepath.Dir(file), ".belay-plan-*")
	if err != nil {
		return schema.Invalid("the plan can't be saved as %s: %v", file, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	if err := errors.Join(p.Save(temporary, w.store.Seal), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), file)
}

// ShowPlan returns what a saved plan shows. It needs no state and no key.
func ShowPlan(file string) (*schema.Plan, error) {
	saved, err := pipeline.OpenSaved(file)
	if err != nil {
		return nil, err
	}
	return saved.Shown(), saved.Close()
}

// ApplyPlan applies a saved plan, or refuses it as stale. The bundle, its plain params and the
// flags that shaped the plan come from the file; secret params, state and policy packs from o.
func ApplyPlan(ctx context.Context, o Options, file string) (*schema.Result, error) {
	saved, err := pipeline.OpenSaved(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = saved.Close() }()
	if err := saved.Restore(&o.Source, &o.PlanOptions); err != nil {
		return nil, err
	}
	w, err := wire(o)
	if err != nil {
		return nil, err
	}
	defer w.close(ctx)
	if err := w.open(ctx, pipeline.Named(w.config), writes); err != nil {
		return nil, err
	}
	bundle, err := saved.Load(ctx, w.config, w.store.Unseal)
	if err != nil {
		return nil, err
	}
	return withSession(ctx, w, bundle, writes, func(ctx context.Context, w *wiring, s *pipeline.Session) (*schema.Result, error) {
		p, err := s.Replan(ctx, saved)
		if err != nil {
			return nil, err
		}
		return w.apply(ctx, p)
	})
}
