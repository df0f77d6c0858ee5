package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

// apply removes before it installs, since a new package may conflict with the one that it succeeds.
func (p packages) apply(h *sdk.Host, r *packageRequest) (packageState, error) {
	_, found, err := remembered(r)
	if err != nil {
		return packageState{}, err
	}
	wanted := maps.Clone(r.Desired.Packages)
	if r.Purpose == sdk.ToRestore && !r.Options.Undo { // what it adopted from another resource is no original
		maps.DeleteFunc(wanted, func(name, _ string) bool { return slices.Contains(r.Made, packageLabel+name) })
	}
	names := slices.Sorted(maps.Keys(wanted))
	_, note, err := p.release(h, r, names, found)
	if err != nil {
		return packageState{}, err
	}
	live, err := p.installed(h, names)
	if missing := lacking(wanted, live); err == nil && len(missing) > 0 {
		if err := p.provide(h, r, missing); err != nil {
			return packageState{}, err
		}
		live, err = p.installed(h, names)
	}
	if missing := lacking(wanted, live); err == nil && len(missing) > 0 {
		err = fmt.Errorf("%s is a virtual package; name one that provides it", slices.Sorted(maps.Keys(missing))[0])
	}
	return packageState{Outputs: map[string]any{"versions": live}, Note: note}, err
}

// lacking returns those of the wanted packages that aren't live in such a version.
func lacking(wanted, live map[string]string) map[string]string {
	missing := maps.Clone(wanted)
	maps.DeleteFunc(missing, func(name, version string) bool {
		return live[name] == version || live[name] != "" && version == anyVersion
	})
	return missing
}

// provide installs packages. An undo first tries for the very versions that were there,
// which a repository may have dropped.
func (p packages) provide(h *sdk.Host, r *packageRequest, missing map[string]string) error {
	memory, err := recall[packageMemory](r.Memory)
	if err != nil {
		return err
	}
	exact := map[string]string{}
	for name, version := range missing {
		exact[name] = cmp.Or(memory.Versions[name], version)
	}
	if r.Purpose == sdk.ToRestore && !maps.Equal(exact, missing) && p.install(h, exact) == nil {
		return nil
	}
	return p.install(h, missing)
}

func (p packages) delete(h *sdk.Host, r *packageRequest) error {
	if r.Current == nil {
		return nil
	}
	if r.Spec.State == absent {
		return p.banish(h, slices.Sorted(maps.Keys(r.Current.Packages)))
	}
	memory, err := recall[packageMemory](r.Memory)
	if err != nil {
		return err
	}
	removed, note, err := p.release(h, r, nil, memory.Found)
	if err == nil && !removed && note != "" {
		return sdk.Kept(note)
	}
	return err
}

// banish removes packages that must be absent, and fails rather than take others along.
func (p packages) banish(h *sdk.Host, names []string) error {
	others, err := p.dependents(h, names)
	if len(others) > 0 {
		err = errors.New("removing " + strings.Join(names, ", ") + " would also remove " + strings.Join(others, ", "))
	}
	if err != nil {
		return err
	}
	return p.remove(h, names)
}

// release removes the packages that belay installed, but those to keep. The note tells of those
// that stay because another resource lists them, or another package needs them.
func (p packages) release(h *sdk.Host, r *packageRequest, keep, found []string) (removed bool, note string, err error) {
	var leaving, notes []string
	for _, name := range slices.Sorted(maps.Keys(cmp.Or(r.Current, &packageFields{}).Packages)) {
		switch {
		case slices.Contains(keep, name):
		case r.Options.Undo && !slices.Contains(found, name), !r.Options.Undo && slices.Contains(r.Made, packageLabel+name):
			leaving = append(leaving, name)
		case !slices.Contains(found, name):
			notes = append(notes, name+" stays, since another resource lists it")
		}
	}
	leaving, needed, err := p.unneeded(h, leaving)
	if removed = err == nil && len(leaving) > 0; removed {
		err = p.remove(h, leaving)
	}
	return removed, strings.Join(append(notes, needed...), "; "), err
}

// unneeded returns those of the names that can go without taking another package along,
// and a note on each of the rest.
func (p packages) unneeded(h *sdk.Host, names []string) (free, notes []string, err error) {
	if len(names) == 0 {
		return nil, nil, nil
	}
	if others, err := p.dependents(h, names); err != nil || len(others) == 0 {
		return names, nil, err
	}
	for _, name := range names {
		others, err := p.dependents(h, append(slices.Clone(free), name))
		if err != nil {
			return nil, nil, err
		}
		if others = slices.DeleteFunc(others, func(other string) bool { return slices.Contains(names, other) }); len(others) > 0 {
			notes = append(notes, name+" stays, since it is needed by "+strings.Join(others, ", "))
		} else {
			free = append(free, name)
		}
	}
	return free, notes, nil
}
