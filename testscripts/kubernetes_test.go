package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/belay-run/belay/testscripts/internal/testbed"
)

func init() {
	commands["cluster"] = cmdCluster
	commands["kubectl"] = cmdKubectl
	commands["live"] = cmdLive
}

// cmdCluster gives the script a namespace of its own, $NS, in the run's cluster, and a
// $KUBECONFIG for it with the contexts admin and limited. Names outside all
// namespaces are shared with the other scripts, unless it asks for the spare cluster.
func cmdCluster(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && (len(args) == 0 || slices.Equal(args, []string{"spare"})), "cluster [spare]")
	start := testbed.Kubernetes
	if len(args) > 0 {
		start = testbed.SpareKubernetes
	}
	cluster, err := start()
	require(ts, err)
	namespace, err := cluster.NewNamespace()
	ts.Check(err)
	config := filepath.Join(ts.Getenv("HOME"), "kubeconfig")
	ts.Check(os.WriteFile(config, []byte(cluster.Kubeconfig(namespace)), 0o600))
	ts.Setenv("KUBECONFIG", config)
	ts.Setenv("NS", namespace)
}

// kubectl refuses to run before cluster has, when it would try a default address.
func kubectl(ts *testscript.TestScript, args ...string) error {
	if ts.Getenv("KUBECONFIG") == "" {
		ts.Fatalf("this script has no cluster")
	}
	cache := filepath.Join(filepath.Dir(ts.Getenv("WORK")), "kubectl-cache") // discovery, shared by the scripts
	return ts.Exec(testbed.Program("kubernetes", "kubectl"), append([]string{"--cache-dir=" + cache}, args...)...)
}

func cmdKubectl(ts *testscript.TestScript, neg bool, args []string) {
	expect(ts, neg, "whether kubectl succeeded", fmt.Sprint(kubectl(ts, args...) == nil), "true")
}

// cmdLive compares a JSONPath in a live object or, with neither, checks that the
// object exists: live [NAMESPACE/]KIND/NAME [PATH [VALUE...]]. No value means empty.
func cmdLive(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) >= 1, "live [NAMESPACE/]KIND/NAME [PATH [VALUE...]]")
	get := []string{"get", "--ignore-not-found", "--show-managed-fields"}
	if namespace, rest, _ := strings.Cut(args[0], "/"); strings.Contains(rest, "/") {
		get = append(get, "--namespace", namespace, rest)
	} else {
		get = append(get, args[0])
	}
	path := ".metadata.name"
	if len(args) > 1 {
		path = args[1]
	}
	ts.Check(kubectl(ts, append(get, "-o", "jsonpath=={"+path+"}")...))
	value, exists := strings.CutPrefix(ts.ReadFile("stdout"), "=")
	switch {
	case len(args) == 1:
		expect(ts, neg, "whether "+args[0]+" exists", fmt.Sprint(exists), "true")
	case !exists:
		ts.Fatalf("there is no %s", args[0])
	default:
		expect(ts, neg, path, value, strings.Join(args[2:], " "))
	}
}
