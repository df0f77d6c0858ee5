// Command kubernetes is the built-in module for Kubernetes: the type
// kubernetes.object, and the evaluator kubernetes.
package main

import (
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// An object's fields are those that belay sets, in the shape of a manifest.
type (
	request = sdk.Request[object.Object, object.Object]
	state   = sdk.State[object.Object]
)

func init() {
	sdk.Register("kubernetes.object", sdk.Resource[object.Object, object.Object]{
		InspectAll: inspectAll, Apply: apply, Delete: remove, ReadyAll: readyAll,
	})
	sdk.Register("kubernetes", sdk.Evaluator[object.Ref](evaluate))
}

func main() {}
