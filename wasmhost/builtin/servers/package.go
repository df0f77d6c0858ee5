package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	p := packages{apt{}}
	sdk.Register("package", sdk.Resource[packageSpec, packageFields]{InspectAll: p.inspect, Apply: p.apply, Delete: p.delete})
}

// A manager is a system's package manager.
type manager interface {
	// installed returns the version of each of the packages that is fully installed.
	installed(h *sdk.Host, names []string) (map[string]string, error)
	// install takes a version, or anyVersion, for each package. It removes nothing.
	install(h *sdk.Host, versions map[string]string) error
	// remove keeps the packages' configuration. If others need them it fails with [sdk.Kept].
	remove(h *sdk.Host, names []string) error
}

// anyVersion stands for the version of a package that isn't pinned, so that an upgrade is no drift.
const anyVersion = "installed"

type packageSpec struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Names   []string `json:"names"`
	State   string   `json:"state"`
}

type packageFields struct {
	Packages map[string]string `json:"packages"` // only those that are installed
}

type packageMemory struct {
	Versions map[string]string `json:"versions,omitempty"` // for undo
	Found    []string          `json:"found,omitempty"`    // were there before belay, and so stay
}

type (
	packageRequest = sdk.Request[packageSpec, packageFields]
	packageState   = sdk.State[packageFields]
)

type packages struct{ manager }

func (s packageSpec) wanted() map[string]string {
	if s.Name != "" {
		return map[string]string{s.Name: cmp.Or(s.Version, anyVersion)}
	}
	versions := map[string]string{}
	for _, entry := range s.Names {
		name, version, _ := strings.Cut(entry, "=")
		versions[name] = cmp.Or(version, anyVersion)
	}
	return versions
}

// remembered returns what belay left installed, and what of that it had found there.
func remembered(r *packageRequest) (left map[string]string, found []string, err error) {
	if r.Record == nil || r.Record.Fields == nil {
		return nil, nil, nil
	}
	memory, err := recall[packageMemory](r.Record.Memory)
	return r.Record.Fields.Packages, memory.Found, err
}

func (p packages) inspect(h *sdk.Host, requests []*packageRequest) ([]packageState, error) {
	names := map[string]string{}
	for _, r := range requests {
		left, _, _ := remembered(r) // describePackages reports the error
		maps.Copy(names, left)
		maps.Copy(names, r.Spec.wanted())
	}
	live, err := p.installed(h, slices.Sorted(maps.Keys(names)))
	if err != nil {
		return nil, err
	}
	states := make([]packageState, len(requests))
	for i, r := range requests {
		states[i] = describePackages(r, live)
	}
	return states, nil
}

// describePackages covers the spec's packages, and those that belay installed and the spec has dropped.
func describePackages(r *packageRequest, live map[string]string) packageState {
	left, found, err := remembered(r)
	wanted, scope := r.Spec.wanted(), map[string]string{}
	for name, version := range left {
		if !slices.Contains(found, name) && r.Spec.State != absent {
			scope[name] = version
		}
	}
	maps.Copy(scope, wanted)

	current, memory, repins := map[string]string{}, packageMemory{Versions: map[string]string{}}, false
	for _, name := range slices.Sorted(maps.Keys(scope)) {
		version, ok := live[name]
		if !ok {
			continue
		}
		if current[name], memory.Versions[name] = version, version; scope[name] == anyVersion {
			current[name] = anyVersion
		}
		if left[name] == "" || slices.Contains(found, name) {
			memory.Found = append(memory.Found, name)
		}
		repins = repins || current[name] != scope[name]
	}
	s := packageState{Desired: &packageFields{wanted}, Memory: memory, Outputs: map[string]any{"versions": memory.Versions}, Err: err}
	// Completing a list overwrites nothing, so it is a create and not an adoption.
	completes := r.Record == nil && r.Spec.State != absent && len(current) < len(wanted) && !repins
	if len(current) > 0 && !completes {
		s.Current = &packageFields{current}
	}
	return s
}

func (p packages) apply(h *sdk.Host, r *packageRequest) (packageState, error) {
	_, found, err := remembered(r)
	if err != nil {
		return packageState{}, err
	}
	live, err := p.installed(h, slices.Sorted(maps.Keys(r.Desired.Packages)))
	if err != nil {
		return packageState{}, err
	}
	missing := maps.Clone(r.Desired.Packages)
	maps.DeleteFunc(missing, func(name, version string) bool {
		return live[name] == version || live[name] != "" && version == anyVersion
	})
	if r.Current != nil {
		err = p.removeAllBut(h, r.Current, slices.AppendSeq(found, maps.Keys(r.Desired.Packages)))
	}
	if err == nil && len(missing) > 0 && !p.reinstall(h, r, missing) {
		err = p.install(h, missing)
	}
	if err != nil {
		return packageState{}, err
	}
	live, err = p.installed(h, slices.Sorted(maps.Keys(r.Desired.Packages)))
	return packageState{Outputs: map[string]any{"versions": live}}, err
}

// reinstall tries, in an undo, for the very versions that were there. A repository may have dropped them.
func (p packages) reinstall(h *sdk.Host, r *packageRequest, missing map[string]string) bool {
	memory, err := recall[packageMemory](r.Memory)
	if r.Purpose != sdk.ToRestore || err != nil {
		return false
	}
	exact := map[string]string{}
	for name, version := range missing {
		exact[name] = cmp.Or(memory.Versions[name], version)
	}
	return !maps.Equal(exact, missing) && p.install(h, exact) == nil
}

func (p packages) delete(h *sdk.Host, r *packageRequest) error {
	if r.Current == nil {
		return nil
	}
	if r.Spec.State == absent {
		return insist(p.removeAllBut(h, r.Current, nil))
	}
	memory, err := recall[packageMemory](r.Memory)
	if err != nil {
		return err
	}
	return p.removeAllBut(h, r.Current, memory.Found)
}

// insist makes a failure of an answer that an object stays.
func insist(err error) error {
	if kept, ok := err.(sdk.Kept); ok {
		return &sdk.Error{Message: string(kept)}
	}
	return err
}

func (p packages) removeAllBut(h *sdk.Host, current *packageFields, stay []string) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(current.Packages)), func(name string) bool { return slices.Contains(stay, name) })
	if len(names) == 0 {
		return nil
	}
	return p.remove(h, names)
}
