package testscripts

import (
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

func init() { commands["jobscript"] = cmdJobscript }

// cmdJobscript writes the shell commands of a job in a GitHub or GitLab pipeline to JOB.sh.
// Steps that use an action are left out, and the script gives the variables.
func cmdJobscript(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 2, "jobscript FILE JOB")
	var file struct {
		GitHub map[string]struct{ Steps []struct{ Run string } } `yaml:"jobs"`
		GitLab map[string]yaml.Node                              `yaml:",inline"`
	}
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &file))

	var lines []string
	for _, step := range file.GitHub[args[1]].Steps {
		if step.Run != "" { // each has a shell of its own
			lines = append(lines, "(\n"+step.Run+"\n)", `PATH=$(tail -n 1 "$GITHUB_PATH"):$PATH`)
		}
	}
	for _, name := range []string{"default", args[1]} {
		var job struct {
			Before []string `yaml:"before_script"`
			Script []string
		}
		if node, ok := file.GitLab[name]; ok {
			ts.Check(node.Decode(&job))
		}
		lines = append(append(lines, job.Before...), job.Script...)
	}
	if len(lines) == 0 {
		ts.Fatalf("%s has no job %s", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".sh"), []byte("set -e\n"+strings.Join(lines, "\n")+"\n"), 0o666))
}
