package wasmhost

import (
	"path"
	"slices"
	"strings"
)

// folders is a set of granted paths, each with all that is below it.
type folders struct {
	dir      string
	all      bool
	relative map[string]bool // by absolute path: whether it was granted as a path inside dir
}

func newFolders(dir string, lists ...[]string) folders {
	f := folders{dir: dir, relative: map[string]bool{}}
	for _, name := range slices.Concat(lists...) {
		if name == "*" {
			f.all = true
		} else if name != "" {
			full := absolute(dir, name)
			f.relative[full] = !path.IsAbs(name) && below(dir, full)
		}
	}
	return f
}

func (f folders) covers(name string) bool {
	_, ok := f.outermost(absolute(f.dir, name))
	return ok && (f.all || name != "*")
}

// outermost returns the widest grant that covers an absolute path. An inner one is
// no boundary, since the module could have made it a symlink.
func (f folders) outermost(name string) (granted string, ok bool) {
	if f.all {
		return "/", true
	}
	for ; ; name = path.Dir(name) {
		if _, has := f.relative[name]; has {
			granted, ok = name, true
		}
		if name == "/" || name == "." {
			return granted, ok
		}
	}
}

func absolute(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

func below(dir, name string) bool {
	return name != dir && strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
