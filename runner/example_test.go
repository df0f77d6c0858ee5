package runner_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/belay-run/belay/runner"
)

const bundle = `
name: hello
params:
  who: {type: string}
resources:
  greeting:
    type: file
    spec:
      path: hello.txt
      content: Hello, ${{ params.who }}!
exports:
  size: ${{ resources.greeting.size }}
`

// Plan a bundle, apply it, and find that nothing is left to do.
func Example() {
	dir, err := os.MkdirTemp("", "hello")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	check(os.WriteFile(filepath.Join(dir, "belay.yaml"), []byte(bundle), 0o644))

	ctx := context.Background()
	options := runner.Options{Source: runner.Source{Path: dir, Params: map[string]string{"who": "Go"}}}

	plan, err := runner.Plan(ctx, options)
	check(err)
	for _, change := range plan.Changes {
		fmt.Println("plan:", change.Action, change.Address)
	}

	result, err := runner.Apply(ctx, options)
	check(err)
	fmt.Println("run:", result.Status, result.Exports)

	plan, err = runner.Plan(ctx, options)
	check(err)
	fmt.Println("changes left:", len(plan.Changes))

	// Output:
	// plan: create greeting
	// run: succeeded map[size:10]
	// changes left: 0
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
