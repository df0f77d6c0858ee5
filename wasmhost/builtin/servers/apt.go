package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

// apt is the manager of Debian and its kin.
type apt struct{}

func (apt) installed(h *sdk.Host, names []string) (map[string]string, error) {
	found, err := queryDpkg(h, names...)
	versions := map[string]string{}
	for qualified, p := range found {
		for _, name := range []string{p.name, qualified} {
			if p.sound && slices.Contains(names, name) {
				versions[name] = p.version
			}
		}
	}
	return versions, err
}

// install fetches new package lists only if those at hand don't do, as on a new machine.
func (apt) install(h *sdk.Host, versions map[string]string) error {
	before, err := queryDpkg(h)
	if err != nil {
		return err
	}
	args := []string{"install", "--no-remove"}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		args = append(args, strings.TrimSuffix(name+"="+versions[name], "="+anyVersion))
	}
	fetch := aptGet(append(slices.Clone(args), "--download-only")...)
	fetch.Quiet = true
	if transact(h, fetch) != nil {
		if err := succeed(h, aptGet("update")); err != nil {
			return err
		}
	}
	if err := transact(h, aptGet(args...)); err != nil {
		return errors.Join(err, takeBack(h, before, versions))
	}
	return nil
}

// takeBack undoes what a failed install did to the packages that it was asked for, and to
// any that it left half configured, since those would make every later transaction fail.
func takeBack(h *sdk.Host, before map[string]debPackage, asked map[string]string) error {
	after, err := queryDpkg(h)
	var args []string
	for _, qualified := range slices.Sorted(maps.Keys(after)) {
		is := after[qualified]
		switch was, existed := before[qualified]; {
		case is == was, is.sound && asked[is.name] == "" && asked[qualified] == "":
		case !existed:
			args = append(args, qualified+"-")
		case was.sound:
			args = append(args, qualified+"="+was.version)
		}
	}
	if len(args) > 0 {
		err = transact(h, aptGet(append([]string{"install"}, args...)...))
	}
	if err != nil {
		return fmt.Errorf("putting the packages back failed too: %w", err)
	}
	return nil
}

func (apt) dependents(h *sdk.Host, names []string) (others []string, err error) {
	result, err := ask(h, aptGet(append([]string{"--simulate", "remove"}, names...)...).Argv...)
	for line := range strings.Lines(result.Stdout) {
		f := strings.Fields(line)
		if len(f) > 1 && f[0] == "Remv" && !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+":", f[1]+":") }) {
			others = append(others, f[1])
		}
	}
	return others, errors.Join(err, failure("apt-get", result))
}

func (apt) remove(h *sdk.Host, names []string) error {
	return transact(h, aptGet(append([]string{"remove"}, names...)...))
}

// transact runs apt-get, and again after the repair that it asks for in any language.
func transact(h *sdk.Host, c sdk.Command) error {
	result, err := h.Run(c)
	if err != nil || !strings.Contains(result.Tail, "dpkg --configure -a") {
		return errors.Join(err, failure("apt-get", result))
	}
	_ = resumeDpkg(h) // apt may mend what dpkg alone can't, and otherwise says why
	return succeed(h, c)
}

// aptGet asks no questions, keeps edited configuration, takes no name for a pattern,
// and waits for a transaction that isn't belay's.
func aptGet(args ...string) sdk.Command {
	argv := []string{"apt-get", "--yes", "--quiet", "--allow-downgrades"}
	for _, option := range []string{
		"DPkg::Lock::Timeout=300", "DPkg::Options::=--force-confdef", "DPkg::Options::=--force-confold", "DPkg::Use-Pty=false",
		"APT::Cmd::Pattern-Only=true", "APT::Get::AutomaticRemove=false", "APT::Get::Purge=false", "APT::Install-Recommends=false",
	} {
		argv = append(argv, "-o", option)
	}
	return sdk.Command{Argv: append(argv, args...), Env: unattended}
}
