package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belay-run/belay/cmd/belay/internal/report"
	"github.com/belay-run/belay/cmd/belay/internal/screen"
	"github.com/belay-run/belay/schema"
)

// A reportFile is what one --report asks for.
type reportFile struct {
	format, name string
	file         *os.File // nil until it is opened
}

func (a *app) reportFlag(cmd *cobra.Command) {
	formats := slices.Sorted(maps.Keys(report.Formats))
	choice := english.WordSeries(formats, "or")
	flagSet{cmd: cmd}.add("report", "FORMAT=FILE…", "also write a report: "+choice, func(s string) error {
		format, name, _ := strings.Cut(s, "=")
		switch {
		case report.Formats[format] == nil:
			return fmt.Errorf("wants FORMAT=FILE, where FORMAT is %s, not %q", choice, format)
		case name == "" || name == "-":
			return fmt.Errorf("wants a file, as in %s=FILE", format)
		}
		a.reports = append(a.reports, reportFile{format: format, name: name})
		return nil
	})
	complete(cmd, "report", func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		if strings.Contains(typed, "=") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		for _, format := range formats {
			words = append(words, format+"=")
		}
		return words, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	})
}

// openReports comes before the work, so that a bad name costs no run, and
// a run that is killed leaves no earlier report to be taken for its own.
func (a *app) openReports(cmd *cobra.Command, inputs []string) (err error) {
	a.facts.Command, a.facts.Started = cmd.Name(), time.Now()
	taken := slices.Concat(inputs, a.opts.ParamFiles, []string{a.savedPlan, a.eventsFile, bundleFileIn(cmp.Or(a.opts.Path, "."))})
	for i, r := range a.reports {
		if slices.ContainsFunc(taken, func(other string) bool { return other != "" && samePath(other, r.name) }) {
			return schema.Invalid("--report: this command uses %s for something else already", r.name)
		}
		mode := os.O_TRUNC
		if r.name == a.getenv("GITHUB_STEP_SUMMARY") { // the step's other commands write there too
			mode = os.O_APPEND
		}
		if a.reports[i].file, err = os.OpenFile(r.name, os.O_WRONLY|os.O_CREATE|mode, 0o666); err != nil {
			return schema.Invalid("--report: %v", err)
		}
		taken = append(taken, r.name)
	}
	return nil
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// writeReports tells of how the command ended, in each report and in annotations.
func (a *app) writeReports(end ending) (err error) {
	f := &a.facts
	if f.Command == "" {
		return nil // it makes none
	}
	f.Tool, f.Ended = version(), time.Now()
	f.Checkout, _ = filepath.Abs(cmp.Or(a.getenv("GITHUB_WORKSPACE"), a.getenv("CI_PROJECT_DIR"), "."))
	f.Error, f.Interrupted, f.Hints = end.Error, end.code == exitInterrupted, end.Hints
	f.Diagnostics, f.Refusals = slices.Concat(a.warnings, end.Diagnostics), end.Refusals
	if a.getenv("GITHUB_ACTIONS") == "true" {
		a.progress.Aside(func(p *screen.Printer) { p.Raw(report.Annotations(f)) })
	}
	for _, r := range a.reports {
		if r.file == nil {
			continue
		}
		w := bufio.NewWriter(r.file)
		if failure := cmp.Or(report.Formats[r.format](w, f), w.Flush(), r.file.Close()); failure != nil {
			err = errors.Join(err, fmt.Errorf("can't write the %s report: %w", r.format, failure))
		}
	}
	return err
}
