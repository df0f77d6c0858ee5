package main

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func inspectAll(h *sdk.Host, kind sdk.Kind, requests []*diskRequest) ([]diskState, error) {
	var paths []string
	inside := make([][]string, len(requests))
	for i, r := range requests {
		paths = append(paths, r.Spec.Path)
		inside[i] = names(r.Spec.Source.tree, recorded(r).Files)
		for _, name := range inside[i] {
			paths = append(paths, path.Join(r.Spec.Path, name))
		}
	}
	infos, err := h.Stat(paths...)
	if err != nil {
		return nil, err
	}
	states := make([]diskState, len(requests))
	for i, r := range requests {
		s := &states[i]
		if *s, s.Err = inspectEntry(h, kind, r, infos[0]); s.Err == nil && s.Current != nil {
			s.Current.Files, s.Err = describeTree(r, infos[0], inside[i], infos[1:])
		}
		if s.Err == nil {
			s.Obstacles = obstacles(h, kind, r, infos[0], orEmpty(s.Current).Files)
			s.Refusals, s.Err = lockout(h, s.Current, s.Desired)
		}
		infos = infos[1+len(inside[i]):]
	}
	return states, nil
}

func recorded(r *diskRequest) entry {
	if r.Record == nil {
		return entry{}
	}
	return orEmpty(r.Record.Fields)
}

type fileOutputs struct {
	SHA256 any   `json:"sha256"`
	Size   int64 `json:"size"`
}

func outputsOf(e entry) any {
	switch {
	case e.kind() != sdk.File:
		return nil
	case e.Content.Secret: // a plain digest would let anyone test guesses
		return fileOutputs{sdk.Secret(e.Content.Digest), e.Content.Size}
	}
	return fileOutputs{e.Content.Digest, e.Content.Size}
}

func inspectEntry(h *sdk.Host, kind sdk.Kind, r *diskRequest, info sdk.FileInfo) (s diskState, err error) {
	if info, err = usable(r.Spec.Path, info, recorded(r)); err != nil {
		return s, err
	}
	want := desired(kind, r, info)
	if kind == sdk.File && want.Content.Digest == "" {
		if want.Content, err = h.Store(nil); err != nil {
			return s, err
		}
	}
	brief := r.Purpose == sdk.ToConfirm || r.Purpose == sdk.ToRemove
	if !brief && r.Spec.State != "absent" {
		s.Desired, s.Planned = &want, outputsOf(want)
		if want.Content.Secret && r.Spec.Mode == "" && worldReadable(want.Mode) {
			s.Note = "it keeps the mode " + want.Mode + ", so anyone can read its secret: set mode"
		}
	}
	if info.Real != "" {
		s.Identity = pathIdentity + info.Real
	}
	if info.Kind == sdk.Absent {
		for dir := r.Spec.Path; len(s.Makes) < info.Missing && r.Spec.State != "absent"; {
			dir = path.Join(dir, "..")
			s.Makes = append(s.Makes, madeLabel+dir)
		}
		return s, nil
	}
	current := describe(info, want, recorded(r))
	if current.Path = r.Spec.Path; info.Kind != kind {
		current.Kind = info.Kind
	} else if !brief {
		s.Outputs = outputsOf(current)
	}
	s.Current, s.Memory = &current, owners{info.UID, info.GID}
	return s, nil
}

func desired(kind sdk.Kind, r *diskRequest, info sdk.FileInfo) entry {
	spec, last := &r.Spec, recorded(r)
	want := entry{Path: spec.Path, To: spec.To, Owner: spec.Owner, Group: spec.Group}
	var live entry
	if info.Kind == kind {
		live = describe(info, want, last)
	}
	if last.kind() != kind {
		last = entry{}
	}
	switch kind {
	case sdk.File:
		want.Content = cmp.Or(spec.Content, spec.Template, spec.Source.file, live.Content)
		usual := "0644"
		if want.Content.Secret {
			usual = "0600"
		}
		want.Mode = cmp.Or(spec.Mode, last.Mode, live.Mode, usual)
	case sdk.Directory:
		want.Mode = cmp.Or(spec.Mode, last.Mode, live.Mode, "0755")
		want.Files = map[string]entry{}
		for name, file := range spec.Source.tree {
			file.Owner, file.Group = spec.Owner, spec.Group
			want.Files[name] = file
		}
	}
	return want
}

// describe gives what is at a path in the terms of the entry that is wanted there.
func describe(info sdk.FileInfo, want, last entry) entry {
	e := entry{Content: info.Content, To: info.To, Owner: like(want.Owner, info.Owner, info.UID), Group: like(want.Group, info.Group, info.GID)}
	if info.Kind != sdk.Symlink {
		e.Mode = info.Mode
	}
	switch {
	case info.Kind != sdk.File:
	case want.Content.Secret:
		e.Content.Secret = true
	case e.Content.Digest == last.Content.Digest:
		e.Content.Secret = last.Content.Secret
	case e.Content.Digest != want.Content.Digest:
		e.Content.Secret = last.Content.Secret || !worldReadable(info.Mode)
	}
	return e
}

func worldReadable(mode string) bool { return strings.ContainsAny(mode[3:], "4567") }

// like returns an owner as the spec writes it: not at all, by number, or by name.
func like(wanted, name string, id int) string {
	if wanted == "" {
		return ""
	}
	if n, err := strconv.Atoi(wanted); err != nil {
		return name
	} else if n == id {
		return wanted
	}
	return strconv.Itoa(id)
}

// describeTree covers the files that are wanted and those that belay put there earlier.
func describeTree(r *diskRequest, root sdk.FileInfo, inside []string, infos []sdk.FileInfo) (map[string]entry, error) {
	if len(inside) == 0 || root.Kind != sdk.Directory {
		return nil, nil
	}
	files := map[string]entry{}
	for i, name := range inside {
		// What seems to be below a symlink is somewhere else.
		if dir := path.Dir(name); dir != "." {
			if parent, ok := files[dir]; !ok || parent.kind() != sdk.Directory {
				continue
			}
		}
		info, err := usable(path.Join(r.Spec.Path, name), infos[i], recorded(r).Files[name])
		if err != nil {
			return nil, err
		}
		if info.Kind != sdk.Absent {
			want := entry{Content: r.Spec.Source.tree[name].Content, Owner: r.Spec.Owner, Group: r.Spec.Group}
			files[name] = describe(info, want, recorded(r).Files[name])
		}
	}
	return files, nil
}
