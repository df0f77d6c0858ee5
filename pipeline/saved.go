package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/belay-run/belay/pipeline/internal/parse"
	"github.com/belay-run/belay/pipeline/internal/saved"
	"github.com/belay-run/belay/schema"
)

// record has all that config reads go through a recorder.
func record(config *Config) (*saved.Recorder, error) {
	rec := &saved.Recorder{Fs: config.FS, Modules: config.Modules}
	if rec.Fs == nil {
		root, err := parse.Root(config.Source)
		if err == nil {
			rec.Fs, err = parse.Disk(root)
		}
		if err != nil {
			return nil, err
		}
	}
	if config.FS, config.Modules = rec, rec; config.Stdin != nil {
		config.Stdin = rec.Stdin(config.Stdin)
	}
	return rec, nil
}

// Save writes the plan with all that it takes to apply it elsewhere, but for secret
// params. The bundle must have been loaded with Saving. If the run knows any secret,
// seal encrypts all but what the plan shows.
func (p *Plan) Save(w io.Writer, seal func([]byte) ([]byte, error)) error {
	b, in := p.session.bundle, p.session.in
	if b.recorder == nil {
		return errors.New("the bundle was not loaded for saving")
	}
	header := saved.Header{Path: cmp.Or(b.source.Path, "."), Options: saved.OptionsOf(b.source, in.PlanOptions), Plan: p.Shown(), Nodes: p.Shown().Nodes}
	dir, err := Dir(b.source)
	if err != nil {
		return err
	}
	if info, err := os.Stat(header.Path); err == nil && !info.IsDir() {
		header.File = filepath.Base(header.Path)
	}
	if b.source.Root != "" {
		root, _ := filepath.Abs(b.source.Root)
		if header.Folder, err = filepath.Rel(root, dir); err != nil {
			return err
		}
	}

	inputs := saved.Inputs{
		Params: saved.Typed(p.plan.Graph.Bundles[0].Params), Lookups: maps.Clone(in.Lookups), Prints: p.plan.Fingerprints(),
	}
	maps.DeleteFunc(inputs.Lookups, func(_ string, v any) bool { return schema.Holds[schema.Secret](v) })
	if in.Secrets.Empty() && !p.plan.NeedsKey() && !schema.Holds[schema.Secret](p.plan.Graph.Bundles[0].Params) {
		seal = nil
	}
	return saved.Write(w, header, inputs, b.recorder, seal)
}

// A SavedPlan is a file that [Plan.Save] wrote.
type SavedPlan struct {
	file   *saved.File
	inputs saved.Inputs
	folder string // its bundle, unpacked
}

// OpenSaved opens a saved plan. It takes no key to read what the plan shows.
func OpenSaved(name string) (*SavedPlan, error) {
	file, err := saved.Open(name)
	if err != nil {
		return nil, err
	}
	file.Plan.Nodes = file.Nodes
	return &SavedPlan{file: file}, nil
}

// Shown returns the plan as it was shown.
func (s *SavedPlan) Shown() *schema.Plan { return s.file.Plan }

// Restore sets the name and the flags that the plan was made with. The bundle's path tells
// where relative paths start and the default state is: if none is given, it is the one that
// the plan was made with, provided that is relative and exists here too.
func (s *SavedPlan) Restore(source *schema.Source, options *schema.PlanOptions) error {
	if name := s.Shown().Bundle; cmp.Or(source.Name, name) != name {
		return schema.Invalid("the saved plan is for %s, not %s", name, source.Name)
	}
	source.Name = s.Shown().Bundle
	if _, err := os.Stat(s.file.Path); cmp.Or(source.Path, ".") == "." && err == nil && !filepath.IsAbs(s.file.Path) {
		source.Path = s.file.Path
	}
	s.file.Options.Restore(source, options)
	return nil
}

// Load loads the saved bundle as if it lay at config's Path.
func (s *SavedPlan) Load(ctx context.Context, config Config, unseal func([]byte) ([]byte, error)) (*Bundle, error) {
	s.file.Unseal = unseal
	dir, err := Dir(config.Source)
	if err != nil {
		return nil, err
	}
	if s.inputs, err = s.file.Inputs(); err != nil {
		return nil, err
	}
	stdin, err := s.file.Stdin()
	if err != nil {
		return nil, err
	}
	if s.folder, err = os.MkdirTemp("", "belay-plan-"); err != nil {
		return nil, err
	}
	if err := s.file.Extract(s.folder); err != nil {
		return nil, err
	}
	if config.FS, err = parse.Disk(s.folder); err != nil {
		return nil, err
	}

	config.Path, config.Root = filepath.Join(dir, s.file.File), dir
	for folder := s.file.Folder; filepath.Base(folder) != "." && filepath.IsLocal(folder); folder = filepath.Dir(folder) {
		config.Root = filepath.Dir(config.Root)
	}
	if s.file.Path == "-" {
		config.Path, config.Stdin = "-", bytes.NewReader(stdin)
	}
	params := map[string]string{}
	maps.Copy(params, s.inputs.Params)
	maps.Copy(params, config.Params)
	config.Params, config.Modules = params, s.file.Modules(config.Modules)
	return Load(ctx, config)
}

// Close removes what Load unpacked.
func (s *SavedPlan) Close() error {
	s.file.Close()
	return os.RemoveAll(s.folder)
}

// Replan makes a saved plan again, and refuses it as stale unless it comes out the same.
// The session's bundle must be the saved one. Having been saved counts as consent.
func (s *Session) Replan(ctx context.Context, from *SavedPlan) (*Plan, error) {
	maps.Copy(s.in.Lookups, from.inputs.Lookups)
	s.options.Yes = true
	p, err := s.Plan(ctx)
	if err != nil {
		return nil, err
	}
	return p, p.plan.Stale(from.inputs.Prints)
}
