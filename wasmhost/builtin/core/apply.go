package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func applyEntry(h *sdk.Host, r *diskRequest) (diskState, error) {
	if r.Desired == nil {
		return diskState{}, errors.New("there is nothing to apply")
	}
	want, have := *r.Desired, orEmpty(r.Current)
	s := diskState{Outputs: outputsOf(want)}
	if err := prune(h, r.Spec.Path, have.Files, want.Files); err != nil {
		return s, err
	}
	writes := []sdk.Write{writeOf(r.Spec.Path, want, have)}
	switch w := &writes[0]; r.Purpose {
	case sdk.ToRestore:
		var err error
		if s.Note, err = restore(h, *w, r.Memory); err != nil {
			return s, err
		}
		writes = nil
	case sdk.ToRerun:
		w.Old = sdk.Content{} // write it even though it is the same
		fallthrough
	default:
		w.Validate = r.Spec.Validate.onFile()
	}
	for _, name := range names(want.Files) {
		if old, ok := have.Files[name]; !ok || !old.is(want.Files[name]) {
			writes = append(writes, writeOf(path.Join(r.Spec.Path, name), want.Files[name], old))
		}
	}
	return s, h.WriteLast(writes...)
}

func writeOf(name string, want, have entry) sdk.Write {
	return sdk.Write{
		Path: name, Kind: want.kind(), Content: want.Content, Old: have.Content, To: want.To,
		Mode: want.Mode, Owner: want.Owner, Group: want.Group,
	}
}

// restore doesn't validate: what was there goes back, even if it was broken.
func restore(h *sdk.Host, w sdk.Write, memory json.RawMessage) (note string, err error) {
	var old owners
	if json.Unmarshal(memory, &old) != nil {
		return "", h.Write(w)
	}
	owned := w
	owned.Owner, owned.Group = cmp.Or(w.Owner, strconv.Itoa(old.UID)), cmp.Or(w.Group, strconv.Itoa(old.GID))
	if err = h.Write(owned); err == nil {
		return "", nil
	}
	// Only root may give a file away, and the content matters more.
	if h.Write(w) == nil {
		return "restored without its owner: " + err.Error(), nil
	}
	return "", err
}

// prune removes the files of a tree that are no longer wanted. A folder with someone
// else's files in it stays.
func prune(h *sdk.Host, dir string, have, want map[string]entry) error {
	var unwanted []string
	for _, name := range names(have) {
		if _, wanted := want[name]; !wanted {
			unwanted = append(unwanted, path.Join(dir, name))
		}
	}
	if unwanted == nil {
		return nil
	}
	if err := h.Remove(unwanted...); sdk.Code(err) != sdk.NotEmpty {
		return err
	}
	return nil
}

func deleteEntry(h *sdk.Host, r *diskRequest) error {
	if err := prune(h, r.Spec.Path, orEmpty(r.Current).Files, nil); err != nil {
		return err
	}
	err := h.Remove(r.Spec.Path)
	if sdk.Code(err) == sdk.NotEmpty && r.Spec.State != "absent" {
		return whyKept(h, r.Spec.Path)
	}
	if err != nil || len(r.Made) == 0 {
		return err
	}
	return h.Tidy(sdk.Tidy{Path: r.Spec.Path, Parents: madeDirs(r)})
}

func whyKept(h *sdk.Host, dir string) error {
	const shown = 3
	inside, err := h.List(dir)
	if err != nil {
		return err
	}
	if more := len(inside) - shown; more > 0 {
		inside = append(inside[:shown], "and "+strconv.Itoa(more)+" more")
	}
	return sdk.Kept("the directory stays, since it is not empty: it holds " + strings.Join(inside, ", "))
}

func cleanEntry(h *sdk.Host, r *diskRequest) error {
	tidied := map[string]bool{}
	for _, name := range names(r.Spec.Source.tree, recorded(r).Files) {
		if dir := path.Dir(name); !tidied[dir] {
			tidied[dir] = true
			err := h.Tidy(sdk.Tidy{Path: path.Join(r.Spec.Path, name), Temp: true})
			if err != nil && sdk.Code(err) != sdk.Denied { // nothing was written through a symlink
				return err
			}
		}
	}
	return h.Tidy(sdk.Tidy{Path: r.Spec.Path, Temp: true, Parents: madeDirs(r)})
}

func madeDirs(r *diskRequest) []string {
	var dirs []string
	for _, label := range r.Made {
		if dir, ok := strings.CutPrefix(label, madeLabel); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
