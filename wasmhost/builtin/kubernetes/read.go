package main

import (
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// listFrom is how many objects of one collection make a list cheaper than a get each.
const listFrom = 24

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
		if readings[i].err = err; err != nil || responses[j].Status == notFound {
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

func objects(items []map[string]any) []object.Object {
	all := make([]object.Object, len(items))
	for i, item := range items {
		all[i] = item
	}
	return all
}
