package wasmhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// fileAccess is a session's machine, and its grants of paths there.
type fileAccess struct {
	Machine
	read, write []layer
}

// A layer is one of the parties that must all grant a path.
type layer struct {
	folders
	refuse func(need string) error
	// imposed is set for the bundle's allow and the ceiling, which must hold against
	// the module. The manifest is the module's own word.
	imposed bool
}

func (s *session) fileAccess(ctx context.Context) (*fileAccess, error) {
	if s.files != nil {
		return s.files, nil
	}
	machine, err := s.targets.Machine(ctx, s.target)
	if err != nil {
		return nil, err
	}
	s.files = &fileAccess{Machine: machine}
	for _, party := range s.parties() {
		imposed := party.grants != &s.asked
		s.files.read = append(s.files.read, layer{newFolders(machine.Dir(), party.grants.Read, party.grants.Write), party.refuse, imposed})
		s.files.write = append(s.files.write, layer{newFolders(machine.Dir(), party.grants.Write), party.refuse, imposed})
	}
	return s.files, nil
}

// toRead checks that the guest may read a path, and confines it.
func (s *session) toRead(ctx context.Context, name string) (*fileAccess, Path, error) {
	files, err := s.fileAccess(ctx)
	if err != nil {
		return nil, Path{}, err
	}
	p, err := confine(files.read, "read", name)
	return files, p, err
}

// toWrite checks that the guest may change a path now, and confines it.
func (s *session) toWrite(ctx context.Context, name string) (*fileAccess, Path, error) {
	if err := s.mayWrite(fmt.Sprintf("write %q", name)); err != nil {
		return nil, Path{}, err
	}
	files, err := s.fileAccess(ctx)
	if err != nil {
		return nil, Path{}, err
	}
	p, err := confine(files.write, "write", name)
	return files, p, err
}

// confine fails unless each layer grants the name, and returns it with the folders
// that symlinks must not lead it out of.
func confine(layers []layer, kind, name string) (Path, error) {
	if name == "" || strings.ContainsRune(name, 0) {
		return Path{}, fmt.Errorf("%q is not a path", name)
	}
	p := Path{Name: absolute(layers[0].dir, name)}
	for _, l := range layers {
		granted, ok := l.outermost(p.Name)
		if !ok {
			return Path{}, l.refuse(grant(kind, name))
		}
		if granted != p.Name && granted != "/" {
			p.Within = append(p.Within, granted)
		}
		// The granted folder may itself be a symlink that came with the bundle.
		if l.imposed && l.relative[granted] && l.dir != "/" {
			p.Within = append(p.Within, l.dir)
		}
	}
	slices.SortFunc(p.Within, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	p.Within = slices.Compact(p.Within)
	return p, nil
}

// mayLink fails if a symlink at p would move a whole grant to where it leads.
func (f *fileAccess) mayLink(p Path, name string) error {
	for _, l := range f.read {
		if granted, _ := l.outermost(p.Name); l.imposed && granted == p.Name {
			return fmt.Errorf("a symlink at a granted path would move the grant: %w", l.refuse(grant("write", path.Join(name, ".."))))
		}
	}
	return nil
}

// about words a machine's error with the path as the guest gave it.
func about(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && error(e) == err {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok && error(e) == err {
		err = e.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
