package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

func init() {
	for _, n := range []int{10, 100, 1000} {
		cases[fmt.Sprint("files-", n)] = func(b *bench) error { return filesBesideOpenTofu(b, n) }
	}
}

// filesBundle declares n files, each in its own block. In a chain each needs the one before.
func filesBundle(n int, chain bool) map[string]string {
	var text strings.Builder
	text.WriteString("name: bench\nresources:\n")
	for i := range n {
		fmt.Fprintf(&text, "  f%d:\n    type: file\n    spec: {path: out/%[1]d.txt, content: file %[1]d, mode: \"0644\"}\n", i)
		if chain && i > 0 {
			fmt.Fprintf(&text, "    needs: [f%d]\n", i-1)
		}
	}
	return map[string]string{"belay.yaml": text.String()}
}

func tofuModule(n int) map[string]string {
	var text strings.Builder
	text.WriteString("terraform {\n  required_providers {\n    local = { source = \"registry.terraform.io/hashicorp/local\" }\n  }\n}\n")
	for i := range n {
		fmt.Fprintf(&text, "resource \"local_file\" \"f%d\" {\n  filename = \"out/%[1]d.txt\"\n  content = \"file %[1]d\"\n  file_permission = \"0644\"\n}\n", i)
	}
	mirror := filepath.Join(testbed.Prefix("opentofu"), "plugins")
	return map[string]string{
		"main.tf": text.String(),
		"tofurc":  fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror),
	}
}

func tofu(dir string, args ...string) command {
	return command{
		name: "OpenTofu", dir: dir,
		argv: append([]string{testbed.Program("opentofu", "tofu")}, args...),
		env:  []string{"HOME=" + dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "tofurc"), "TF_IN_AUTOMATION=1"},
	}
}

// firstApply makes c start from nothing each time, and checks that it wrote n files.
func firstApply(c command, n int) command {
	c.before = removing(c.dir, "out", ".belay", "terraform.tfstate", "terraform.tfstate.backup")
	c.after = func() error {
		for i := range n {
			text, err := os.ReadFile(filepath.Join(c.dir, "out", fmt.Sprint(i, ".txt")))
			if string(text) != fmt.Sprint("file ", i) {
				return errors.Join(fmt.Errorf("%s did not write file %d", c.name, i), err)
			}
		}
		return nil
	}
	return c
}

// cold makes c start with an empty module cache each time.
func (b *bench) cold(c command) command {
	before := c.before
	c.before = func() error {
		if err := os.RemoveAll(b.home()); err != nil || before == nil {
			return err
		}
		return before()
	}
	return c
}

func filesBesideOpenTofu(b *bench, n int) error {
	ours, ourErr := b.folder("belay", filesBundle(n, false))
	theirs, theirErr := b.folder("tofu", tofuModule(n))
	if err := errors.Join(ourErr, theirErr, b.install("opentofu")); err != nil {
		return err
	}
	if _, err := tofu(theirs, "init").run(); err != nil {
		return err
	}
	apply, tofuApply := firstApply(b.belay(ours, "apply"), n), firstApply(tofu(theirs, "apply", "-auto-approve"), n)
	plan, tofuPlan := b.belay(ours, "plan", "--detailed-exitcode"), tofu(theirs, "plan", "-detailed-exitcode")
	return errors.Join( // in this order, the first fills the module cache for the next two
		b.compare("first apply, empty cache", b.cold(apply), tofuApply),
		b.compare("first apply", apply, tofuApply),
		b.compare("no-op plan", plan, tofuPlan),
	)
}
