package main

import (
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
)

const (
	manager     = "belay"
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

func isBelay(m fieldset.Manager) bool { return m.Name == manager && m.Operation == "Apply" }

// isOther leaves out those who write only the status, which belay never sets.
func isOther(m fieldset.Manager) bool { return !isBelay(m) && m.Subresource != "status" }

func isKubectlApply(m fieldset.Manager) bool {
	return m.Subresource == "" && slices.Contains([]string{"kubectl", "kubectl-client-side-apply", "kubectl-last-applied"}, m.Name)
}

// isCreator reports whether a tool wrote the whole object and won't be back. As long
// as it shared belay's fields, dropping one from the bundle would not remove it.
func isCreator(m fieldset.Manager) bool {
	return isKubectlApply(m) || m.Subresource == "" &&
		slices.Contains([]string{"helm", "kubectl-create", "kubectl-replace", "kubectl-run", "kubectl-expose"}, m.Name)
}

// isPerson tells a change made by hand, which belay repairs, from the claim of a
// program that would only change the field back.
func isPerson(m fieldset.Manager) bool {
	return m.Operation == "Update" && (strings.HasPrefix(m.Name, "kubectl") || m.Name == "before-first-apply")
}

func isScaler(m fieldset.Manager) bool { return m.Subresource == "scale" }

// heldBy returns the fields that these managers have, and belay doesn't.
func heldBy(live object.Object, match func(fieldset.Manager) bool) fieldset.Set {
	managers := fieldset.Of(live)
	return fieldset.Owned(managers, match).Minus(fieldset.Owned(managers, isBelay)).Within(fieldset.Layout(live))
}

// fieldsOf returns the part of a live object that is belay's business: what the
// manifest sets, what belay has set before, and what it would inherit or remove.
func fieldsOf(live, manifest object.Object) object.Object {
	layout := fieldset.Layout(live)
	set := fieldset.SetBy(manifest, layout).Union(fieldset.Owned(fieldset.Of(live), isBelay)).Union(inheritance(live)).Union(leftovers(live, manifest))
	return unstamped(set.Within(layout).Project(live), manifest, stampsOn(live))
}

// inheritance returns the fields that `kubectl apply` set on an object that no bundle
// owns yet. Client-side kubectl is also the manager of every default that the server
// filled in, so its annotation says which fields were really its own.
func inheritance(live object.Object) fieldset.Set {
	if live.Annotation(ownerStamp) != "" {
		return nil
	}
	managers := fieldset.Of(live)
	applied := fieldset.Owned(managers, func(m fieldset.Manager) bool { return isKubectlApply(m) && m.Operation == "Apply" })
	last, err := object.Decode([]byte(live.Annotation(lastApplied)))
	if err != nil {
		return applied
	}
	written := fieldset.SetBy(manifestOf(last), fieldset.Layout(live))
	return applied.Union(fieldset.Owned(managers, isKubectlApply).Intersect(written))
}

// inherit makes belay the manager of kubectl's fields, so that the next apply removes
// those that the bundle doesn't set, and kubectl's annotation with them. What other
// creators set keeps its value, and has no manager any more.
func (c *client) inherit(live object.Object) (object.Object, error) {
	managers := fieldset.Of(live)
	if live.Annotation(ownerStamp) != "" || !slices.ContainsFunc(managers, isCreator) {
		return live, nil
	}
	annotations := object.Object{}
	annotations.Set("", "metadata", "annotations", ownerStamp) // were no manager left, the server would invent one
	if live.Annotation(lastApplied) != "" {
		annotations.Set("", "metadata", "annotations", lastApplied)
	}
	fields := inheritance(live).Union(fieldset.Owned(managers, isBelay)).Union(fieldset.SetBy(annotations, nil))
	managers = slices.DeleteFunc(managers, func(m fieldset.Manager) bool { return isBelay(m) || isCreator(m) })
	return c.setManagers(live, append(managers, belayManaging(fields, live)))
}

func belayManaging(fields fieldset.Set, live object.Object) fieldset.Manager {
	return fieldset.Manager{Name: manager, Operation: "Apply", APIVersion: live.Text("apiVersion"), Fields: fields}
}

// setManagers fails with 409 if the object has changed since it was read.
func (c *client) setManagers(live object.Object, managers []fieldset.Manager) (object.Object, error) {
	entries := fieldset.Entries(managers)
	if entries == nil {
		entries = []any{map[string]any{}} // an empty list would change nothing
	}
	patch := object.Object{}
	patch.Set(entries, "metadata", "managedFields")
	patch.Set(live.Get("metadata", "resourceVersion"), "metadata", "resourceVersion")
	response, err := c.send(write("patch", live.Ref(), patch))
	return response.Object, err
}
