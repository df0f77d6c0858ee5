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
	const format = `${Package} ${Architecture} ${db:Status-Status} ${db:Status-Eflag} ${Version}\n`
	result, err := ask(h, append([]string{"dpkg-query", "--show", "--showformat", format, "--"}, names...)...)
	switch {
	case err != nil:
		return nil, err
	case result.Exit == 127:
		return nil, errors.New("the machine has no dpkg, and apt is the only package manager that belay knows")
	case result.Exit > 1: // 1 says that it has never heard of some name
		return nil, failure("dpkg-query", result)
	}
	versions := map[string]string{}
	for line := range strings.Lines(result.Stdout) {
		f := strings.Fields(line)
		// A package that is only unpacked, or of which only configuration is left, is not installed.
		if len(f) != 5 || f[3] != "ok" || f[2] != "installed" && !strings.HasPrefix(f[2], "triggers-") {
			continue
		}
		for _, name := range []string{f[0], f[0] + ":" + f[1]} {
			if slices.Contains(names, name) {
				versions[name] = f[4]
			}
		}
	}
	return versions, nil
}

// install fetches new package lists only if those at hand don't do, as on a new machine.
func (apt) install(h *sdk.Host, versions map[string]string) error {
	args := []string{"install", "--no-remove", "--no-install-recommends", "--allow-downgrades"}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		args = append(args, strings.TrimSuffix(name+"="+versions[name], "="+anyVersion))
	}
	fetch := aptGet(append(slices.Clone(args), "--download-only")...)
	fetch.Quiet = true
	if succeed(h, fetch) != nil {
		if err := succeed(h, aptGet("update")); err != nil {
			return err
		}
	}
	return succeed(h, aptGet(args...))
}

// remove first asks what would go, since apt takes along whatever depends on a package.
func (apt) remove(h *sdk.Host, names []string) error {
	result, err := ask(h, aptGet(append([]string{"--simulate", "remove"}, names...)...).Argv...)
	if err := errors.Join(err, failure("apt-get", result)); err != nil {
		return err
	}
	var others []string
	for line := range strings.Lines(result.Stdout) {
		f := strings.Fields(line)
		if len(f) > 1 && f[0] == "Remv" && !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+":", f[1]+":") }) {
			others = append(others, f[1])
		}
	}
	if len(others) > 0 {
		return sdk.Kept(fmt.Sprintf("removing %s would also remove %s", strings.Join(names, ", "), strings.Join(others, ", ")))
	}
	return succeed(h, aptGet(append([]string{"remove"}, names...)...))
}

// aptGet asks no questions, keeps edited configuration, takes no name for a pattern,
// and waits for a transaction that isn't belay's.
func aptGet(args ...string) sdk.Command {
	argv := []string{"apt-get", "--yes", "--quiet"}
	for _, option := range []string{
		"DPkg::Lock::Timeout=300", "DPkg::Options::=--force-confdef", "DPkg::Options::=--force-confold", "DPkg::Use-Pty=false",
		"APT::Cmd::Pattern-Only=true", "APT::Get::AutomaticRemove=false", "APT::Get::Purge=false",
	} {
		argv = append(argv, "-o", option)
	}
	return sdk.Command{Argv: append(argv, args...), Env: map[string]string{"DEBIAN_FRONTEND": "noninteractive"}}
}
