package testscripts

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// kubernetesCorpus returns the cases of a set of public files, and skips where it is absent.
func kubernetesCorpus[T any](t *testing.T, set string) (dir string, cases []T) {
	t.Helper()
	dir = filepath.Join(repo, "..", "shared", "corpus", set)
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("there is no corpus in", dir)
	}
	var expected struct{ Cases []T }
	if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil {
		t.Fatal(err)
	}
	return dir, expected.Cases
}

func TestReadinessCorpus(t *testing.T) {
	t.Parallel()
	dir, cases := kubernetesCorpus[struct{ File, State string }](t, "readiness")
	env := environment(t)
	for _, c := range cases {
		cmd := exec.Command(binary(t), "ready", filepath.Join(dir, c.File), "--json")
		cmd.Env = env
		out, runErr := cmd.Output()
		var got struct{ State string }
		if err := json.Unmarshal(out, &got); err != nil || got.State != c.State || (runErr == nil) != (c.State == "ready") {
			t.Errorf("%s: want %s, got %s (%v)", c.File, c.State, out, runErr)
		}
	}
}

// installScript takes a file, its objects and its images. The cluster has no nodes for a DaemonSet.
const installScript = `cluster
cp %s app.yaml
belay plan app.yaml --json
json stdout summary/create %d
images stdout %s
belay apply app.yaml --allow-scale-to-zero
converged app.yaml --allow-scale-to-zero
belay destroy app.yaml --yes
kubectl get -f app.yaml --ignore-not-found
! stdout .
`

func TestManifestsCorpus(t *testing.T) {
	t.Parallel()
	dir, cases := kubernetesCorpus[struct {
		File    string
		Objects int
		Images  []string
	}](t, "manifests")
	scripts, base := t.TempDir(), environment(t)
	for _, c := range cases {
		text := fmt.Sprintf(installScript, filepath.Join(dir, c.File), c.Objects, strings.Join(c.Images, " "))
		if err := os.WriteFile(filepath.Join(scripts, c.File+".txtar"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if len(cases) == 0 {
		return
	}
	testscript.Run(t, testscript.Params{Dir: scripts, Cmds: commands, Setup: func(env *testscript.Env) error {
		env.Vars = append(append(env.Vars, base...), "HOME="+env.WorkDir)
		env.Values[scriptKey{}] = &script{t: env.T()}
		return nil
	}})
}

func init() {
	// images FILE IMAGE… compares the distinct images of a JSON plan, in order of name.
	commands["images"] = func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, len(args) >= 1, "images FILE IMAGE...")
		var plan struct{ Images []struct{ Image string } }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &plan))
		var images []string
		for _, container := range plan.Images {
			images = append(images, container.Image)
		}
		slices.Sort(images)
		expect(ts, neg, "the images", strings.Join(slices.Compact(images), " "), strings.Join(args[1:], " "))
	}
}
