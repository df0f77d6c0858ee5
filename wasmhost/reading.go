package wasmhost

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	define("stat", (*session).stat)
	define("exists", (*session).exists)
	define("list", (*session).list)
	define("read", (*session).read)
	define("store", (*session).store)
	define("load", (*session).load)
	define("env", (*session).env)
	define("exports", (*session).exports)
	define("log", (*session).logLine)
}

// stat refuses path by path, so that one resource without a grant doesn't fail its batch.
func (s *session) stat(ctx context.Context, names []string) ([]sdk.FileInfo, error) {
	files, err := s.fileAccess(ctx)
	if err != nil {
		return nil, err
	}
	infos := make([]sdk.FileInfo, len(names))
	var paths []Path
	var places []int
	for i, name := range names {
		if p, err := confine(files.read, "read", name); err != nil {
			infos[i].Error = s.forGuest(err)
		} else {
			paths, places = append(paths, p), append(places, i)
		}
	}
	found, err := files.Stat(ctx, paths)
	if err != nil {
		return nil, err
	}
	for n, f := range found {
		info, name := &infos[places[n]], names[places[n]]
		*info = s.describe(name, f)
		if f.Real != name {
			info.Real = f.Real
		}
		if f.Kind == sdk.File && f.Err == nil {
			s.known[f.Content] = true
			machine, p := files.Machine, paths[n]
			s.contents.Saw(f.Content, func(ctx context.Context) (io.ReadCloser, error) { return machine.Open(ctx, p) })
		}
	}
	return infos, nil
}

func (s *session) describe(name string, f FileInfo) sdk.FileInfo {
	switch {
	case f.Err != nil:
		return sdk.FileInfo{Error: s.forGuest(about(name, f.Err))}
	case f.Kind == sdk.Absent:
		return sdk.FileInfo{Missing: f.Missing}
	}
	return sdk.FileInfo{
		Kind: f.Kind, Mode: fmt.Sprintf("%04o", f.Mode), Owner: f.Owner, Group: f.Group, UID: f.UID, GID: f.GID,
		Content: sdk.Content{Digest: f.Content.Digest, Size: f.Content.Size}, To: f.To,
	}
}

func (s *session) exists(ctx context.Context, name string) (bool, error) {
	files, p, err := s.toRead(ctx, name)
	if err != nil {
		return false, err
	}
	exists, err := files.Exists(ctx, p)
	return exists, about(name, err)
}

func (s *session) list(ctx context.Context, name string) ([]string, error) {
	files, p, err := s.toRead(ctx, name)
	if err != nil {
		return nil, err
	}
	names, err := files.List(ctx, p)
	return names, about(name, err)
}

func (s *session) read(ctx context.Context, name string) ([]byte, error) {
	files, p, err := s.toRead(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := readAll(files.Open(ctx, p))
	return data, about(name, err)
}

// readAll reads and closes what is to be handed to the guest.
func readAll(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		err = fmt.Errorf("it is larger than the %d MiB that a module may read at once", maxBytes>>20)
	}
	return data, errors.Join(err, r.Close())
}

func (s *session) store(_ context.Context, data []byte) (sdk.Content, error) {
	if s.stored += len(data); s.stored > maxStored {
		return sdk.Content{}, fmt.Errorf("a module may store at most %d MiB in one call", maxStored>>20)
	}
	content := s.contents.AddBytes(data)
	s.known[content] = true
	return sdk.Content{Digest: content.Digest, Size: content.Size}, nil
}

var errUnknownContent = errors.New("it names content that the module was not given, and neither stored nor saw")

// content checks that the guest came by a reference honestly.
func (s *session) content(c sdk.Content) (schema.Content, error) {
	content := schema.Content{Digest: c.Digest, Size: c.Size}
	if !s.known[content] {
		return content, errUnknownContent
	}
	return content, nil
}

func (s *session) load(ctx context.Context, c sdk.Content) ([]byte, error) {
	content, err := s.content(c)
	if err != nil {
		return nil, err
	}
	return readAll(s.contents.Open(ctx, content))
}

func (s *session) env(_ context.Context, name string) (string, error) {
	if err := s.permit(grant("env", name), func(g *schema.Grants) bool { return matches(g.Env, name) }); err != nil {
		return "", err
	}
	return os.Getenv(name), nil
}

// exports keeps the secret marks, so that a guest can pass them on in its reply.
func (s *session) exports(ctx context.Context, bundle string) (schema.Fields, error) {
	if err := s.permit(grant("state", bundle), func(g *schema.Grants) bool { return matches(g.State, bundle) }); err != nil {
		return nil, err
	}
	if s.host.config.Exports == nil {
		return nil, errors.New("no state is open")
	}
	exports, err := s.host.config.Exports(ctx, bundle)
	if err != nil {
		return nil, err
	}
	if schema.Holds[schema.Sealed](exports) {
		return nil, fmt.Errorf("bundle %s exports a secret, and the key to that is missing", bundle)
	}
	return exports.Rewrite(func(leaf any) any {
		if _, ok := leaf.(schema.Secret); ok {
			return sdk.Secret(schema.Reveal(leaf))
		}
		return leaf
	}), nil
}

func (s *session) logLine(_ context.Context, line string) (none, error) {
	_, err := fmt.Fprintln(s.log(), line)
	return none{}, err
}
