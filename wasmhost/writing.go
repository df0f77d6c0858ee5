package wasmhost

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	define("write", (*session).write)
	define("remove", (*session).remove)
	define("tidy", (*session).tidy)
}

// tempName is the same after a crash, so that clean can find what the step left.
func (s *session) tempName() string {
	call := s.current()
	sum := sha256.Sum256([]byte(cmp.Or(call.Token, call.Address.String())))
	return fmt.Sprintf(".belay-%x.tmp", sum[:8])
}

func (s *session) write(ctx context.Context, asked sdk.Write) (none, error) {
	files, p, err := s.toWrite(ctx, asked.Path)
	if err != nil {
		return none{}, err
	}
	w := Write{Path: p, Kind: cmp.Or(asked.Kind, sdk.File), Temp: s.tempName(), To: asked.To, Owner: asked.Owner, Group: asked.Group}
	if w.Mode, err = modeOf(asked); err != nil {
		return none{}, err
	}
	switch w.Kind {
	case sdk.File:
		err = s.prepareFile(&w, asked)
	case sdk.Symlink:
		err = files.mayLink(p, asked.Path)
	case sdk.Directory:
	default:
		err = fmt.Errorf("belay can't make a %s file", w.Kind)
	}
	if err != nil {
		return none{}, about(asked.Path, err)
	}
	write := func(ctx context.Context) error { return about(asked.Path, files.Write(ctx, w)) }
	if asked.Last {
		s.last = write
		return none{}, nil
	}
	return none{}, write(ctx)
}

func modeOf(w sdk.Write) (uint32, error) {
	switch {
	case w.Mode != "":
		mode, err := strconv.ParseUint(w.Mode, 8, 12)
		if err != nil {
			return 0, fmt.Errorf("the mode %q is not up to four octal digits", w.Mode)
		}
		return uint32(mode), nil
	case w.Kind == sdk.Directory:
		return 0o755, nil
	case w.Content.Secret:
		return 0o600, nil
	}
	return 0o644, nil
}

func (s *session) prepareFile(w *Write, asked sdk.Write) error {
	content, err := s.content(asked.Content)
	if err != nil {
		return err
	}
	w.Content = content
	w.Open = func(ctx context.Context) (io.ReadCloser, error) { return s.contents.Open(ctx, content) }
	w.Old = schema.Content{Digest: asked.Old.Digest, Size: asked.Old.Size}
	if !s.known[w.Old] {
		w.Old = schema.Content{}
	}
	if len(asked.Validate) == 0 {
		return nil
	}
	check := sdk.Command{Argv: slices.Clone(asked.Validate)}
	for i, arg := range check.Argv[1:] {
		check.Argv[i+1] = strings.ReplaceAll(arg, "%s", path.Join(path.Dir(w.Path.Name), w.Temp))
	}
	w.Validate = func(ctx context.Context) error {
		result, err := s.run(ctx, check)
		if err == nil && result.Exit != 0 {
			err = fmt.Errorf("validate rejected the new content: %w", result.Err())
		}
		return err
	}
	return s.mayRun(check)
}

func (s *session) remove(ctx context.Context, name string) (none, error) {
	files, p, err := s.toWrite(ctx, name)
	if err != nil {
		return none{}, err
	}
	return none{}, about(name, files.Remove(ctx, p))
}

// tidy reaches beyond the granted path, but only to what a write to it could have made.
func (s *session) tidy(ctx context.Context, t sdk.Tidy) (none, error) {
	files, p, err := s.toWrite(ctx, t.Path)
	if err != nil {
		return none{}, err
	}
	var errs []error
	if t.Temp {
		errs = append(errs, files.Remove(ctx, Path{path.Join(path.Dir(p.Name), s.tempName()), p.Within}))
	}
	made := newFolders(files.Dir(), t.Parents).relative
	for dir := path.Dir(p.Name); dir != "/"; dir = path.Dir(dir) {
		if _, ok := made[dir]; ok {
			within := slices.DeleteFunc(slices.Clone(p.Within), func(root string) bool { return !below(root, dir) })
			errs = append(errs, files.RemoveDir(ctx, Path{dir, within}))
		}
	}
	return none{}, about(t.Path, errors.Join(errs...))
}
