// Command bench times whole runs of belay beside its peers, and prints a table.
// Each further file here adds its cases in init.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

var cases = map[string]func(*bench) error{}

func main() {
	belay := flag.String("belay", "bin/belay", "the binary to time")
	pattern := flag.String("cases", "", "run only the cases that match this regular expression")
	rounds := flag.Int("rounds", 3, "how often to time each command")
	flag.Parse()
	err := runCases(*belay, *pattern, max(*rounds, 1))
	testbed.Close()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runCases(belay, pattern string, rounds int) error {
	selected, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	all := slices.Sorted(maps.Keys(cases))
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !selected.MatchString(name) })
	if len(names) == 0 {
		return fmt.Errorf("no case matches %q; there are %v", pattern, all)
	}
	if belay, err = filepath.Abs(belay); err != nil {
		return err
	}
	fmt.Printf("Medians of %d rounds on %s/%s with %d cores.\n\n", rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Case | Work | belay | CPU | Peak memory | Peer | Its time | Its memory | Ratio |\n|---|---|--:|--:|--:|---|--:|--:|--:|")
	for _, name := range names {
		dir, err := testbed.TempDir("bench")
		if err != nil {
			return err
		}
		if err := cases[name](&bench{name: name, binary: belay, rounds: rounds, dir: dir}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
