package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// listFrom is how many objects of one collection make a list cheaper than a get each.
const listFrom = 24

// A client is the cluster, for the length of one call.
type client struct {
	*sdk.Host
	kinds map[object.Ref]*sdk.KubeKind
}

func connect(h *sdk.Host) *client { return &client{h, map[object.Ref]*sdk.KubeKind{}} }

// locate returns the ref as the cluster serves it: with a namespace just if its kind
// has them, and in another version if this one isn't served. It returns false if none is.
func (c *client) locate(ref object.Ref) (object.Ref, bool, error) {
	key := object.Ref{APIVersion: ref.APIVersion, Kind: ref.Kind}
	kind, asked := c.kinds[key]
	if !asked {
		var err error
		if kind, err = c.KubeKind(ref.APIVersion, ref.Kind); err != nil {
			return ref, false, err
		}
		c.kinds[key] = kind
	}
	if kind == nil {
		return ref, false, nil
	}
	if ref.APIVersion = kind.APIVersion; kind.Namespace == "" {
		ref.Namespace = ""
	}
	ref.Namespace = cmp.Or(ref.Namespace, kind.Namespace)
	return ref, true, nil
}

func ask(verb string, ref object.Ref) sdk.KubeRequest {
	return sdk.KubeRequest{Verb: verb, APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
}

func write(verb string, ref object.Ref, body object.Object) sdk.KubeRequest {
	r := ask(verb, ref)
	r.Manager = manager
	r.Body, _ = json.Marshal(body) // it was decoded from JSON
	return r
}

// send makes one request, and takes any status but success for an error.
func (c *client) send(r sdk.KubeRequest) (sdk.KubeResponse, error) {
	responses, err := c.Kubernetes(r)
	if err != nil {
		return sdk.KubeResponse{}, err
	}
	return responses[0], failure(responses[0])
}

// A reading is an object, or nil if the server said that there is none, or an error.
type reading struct {
	live object.Object
	err  error
}

// get reads one object, wherever the cluster serves it.
func (c *client) get(ref object.Ref) (object.Object, error) {
	found := c.getAll([]object.Ref{ref})[0]
	return found.live, found.err
}

// getAll reads objects with few requests: by a list where it can, else by a get each.
func (c *client) getAll(refs []object.Ref) []reading {
	readings, collections := make([]reading, len(refs)), map[object.Ref][]int{}
	for i, ref := range refs {
		located, served, err := c.locate(ref)
		if readings[i].err = err; served {
			located.Name = ""
			collections[located] = append(collections[located], i)
		}
	}
	var gets []sdk.KubeRequest
	var asked []int
	for collection, members := range collections {
		listed, complete := c.list(collection, refs, members)
		for _, i := range members {
			if readings[i].live = listed[refs[i].Name]; readings[i].live == nil && !complete {
				collection.Name = refs[i].Name
				gets, asked = append(gets, ask("get", collection)), append(asked, i)
			}
		}
	}
	if len(gets) == 0 {
		return readings
	}
	responses, err := c.Kubernetes(gets...)
	for j, i := range asked {
		if readings[i].err = err; err != nil || responses[j].Status == http.StatusNotFound {
			continue
		}
		if readings[i].err = failure(responses[j]); readings[i].err == nil {
			readings[i].live = responses[j].Object
		}
	}
	return readings
}

// list returns the members that a bounded list finds, and whether it saw the whole
// collection. Where listing isn't allowed, getting still may be.
func (c *client) list(collection object.Ref, refs []object.Ref, members []int) (byName map[string]object.Object, complete bool) {
	if len(members) < listFrom {
		return nil, false
	}
	r := ask("list", collection)
	r.Limit = 4 * len(members)
	for _, i := range members {
		r.Names = append(r.Names, refs[i].Name)
	}
	response, err := c.send(r)
	if err != nil {
		return nil, false
	}
	byName = make(map[string]object.Object, len(response.Items))
	for _, item := range response.Items {
		item["apiVersion"], item["kind"] = collection.APIVersion, collection.Kind // a list leaves them out
		byName[object.Object(item).Text("metadata", "name")] = item
	}
	return byName, !response.More
}

// A statusError is the API server's refusal.
type statusError struct {
	code    int
	message string
	causes  []object.Object
}

func (e *statusError) Error() string { return e.message }

func failure(r sdk.KubeResponse) error {
	if r.Status < http.StatusMultipleChoices {
		return nil
	}
	status := object.Object(r.Object)
	message := cmp.Or(strings.TrimSpace(status.Text("message")), fmt.Sprint("the API server answered ", r.Status))
	return &statusError{r.Status, message, status.Maps("details", "causes")}
}

func codeOf(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.code
	}
	return 0
}

// poll asks until done or an error, and returns false if the time ran out first.
func poll(limit time.Duration, done func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, 500*time.Millisecond) {
		if ok, err := done(); ok || err != nil || time.Now().After(deadline) {
			return ok, err
		}
		time.Sleep(min(pause, time.Until(deadline)))
	}
}

func seconds(n, otherwise float64) time.Duration {
	return time.Duration(cmp.Or(n, otherwise) * float64(time.Second))
}
