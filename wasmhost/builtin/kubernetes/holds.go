package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

const (
	definitionKind = "CustomResourceDefinition.apiextensions.k8s.io"
	apiServiceKind = "APIService.apiregistration.k8s.io"

	unreadable = "any objects of " // an API version that doesn't answer
)

// defined returns the collection of a definition's objects.
func defined(definition object.Object) object.Ref {
	version := ""
	for _, v := range definition.Maps("spec", "versions") {
		if v["served"] == true || version == "" {
			version = v.Text("name")
		}
	}
	return object.Ref{APIVersion: definition.Text("spec", "group") + "/" + version, Kind: definition.Text("spec", "names", "kind"), Namespace: "*"}
}

// holds returns the identities of all that would go with an object. The engine takes
// out the resources that it deletes anyway; this takes out the installers' outputs.
func (c *client) holds(s *survey, all []*survey) ([]string, error) {
	containers := []reading{{live: s.live}}
	containers = append(containers, c.getAll(outputsToRemove(s.request, s.at))...)
	var held []string
	for _, container := range containers {
		if container.err != nil {
			return nil, container.err
		}
		inside, err := c.inside(container.live, s.Purpose != sdk.ToRemove || s.Options.Undo)
		if err != nil {
			return nil, err
		}
		held = append(held, inside...)
	}
	if len(held) == 0 {
		return nil, nil
	}
	for _, other := range all {
		if other.at.GroupKind() == apiServiceKind && other.Purpose == sdk.ToRemove { // it goes first, and what it serves stays
			served := unreadable + other.live.Text("spec", "group") + "/" + other.live.Text("spec", "version") + " "
			held = slices.DeleteFunc(held, func(id string) bool { return strings.HasPrefix(id, served) })
		}
		for _, output := range outputsOfInstaller(other.manifest, other.at.Namespace) {
			at, _, _ := c.locate(output) // its inspection reports any error
			held = slices.DeleteFunc(held, func(id string) bool { return id == at.String() })
		}
	}
	slices.Sort(held)
	return slices.Compact(held), nil
}

// inside lists what a container holds. A claim's volume counts only where nobody
// asked for the claim to go: in a replacement or an undo.
func (c *client) inside(live object.Object, withVolumes bool) ([]string, error) {
	switch ref := live.Ref(); ref.GroupKind() {
	case "PersistentVolumeClaim":
		if volume := live.Text("spec", "volumeName"); withVolumes && volume != "" {
			return []string{"the data in the volume " + volume}, nil
		}
	case "StatefulSet.apps":
		if withVolumes && live.Text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
			return c.claimsOf(live), nil
		}
	case "PersistentVolume":
		if claim := live.Map("spec", "claimRef"); live.Text("status", "phase") == "Bound" {
			return []string{object.Ref{Kind: "PersistentVolumeClaim", Namespace: claim.Text("namespace"), Name: claim.Text("name")}.String()}, nil
		}
	case definitionKind:
		return c.members([]object.Ref{defined(live)})
	case "Namespace":
		return c.insideNamespace(ref.Name)
	}
	return nil, nil
}

// claimsOf lists the bound claims of a StatefulSet, which it knows by their names.
func (c *client) claimsOf(set object.Object) (held []string) {
	response, err := c.send(ask("list", object.Ref{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: set.Ref().Namespace}))
	for _, template := range set.Maps("spec", "volumeClaimTemplates") {
		prefix := template.Text("metadata", "name") + "-" + set.Ref().Name + "-"
		if err != nil {
			held = append(held, "the data in any claim "+prefix+"N")
		}
		for _, claim := range objects(response.Items) {
			ordinal, named := strings.CutPrefix(claim.Ref().Name, prefix)
			if named && strings.Trim(ordinal, "0123456789") == "" && claim.Text("spec", "volumeName") != "" {
				held = append(held, "the data in the claim "+claim.Ref().Name)
			}
		}
	}
	return held
}

// churn lists the kinds that controllers make without naming an owner, and that hold nothing to lose.
var churn = []string{"Event", "Event.events.k8s.io", "Endpoints", "Lease.coordination.k8s.io"}

func (c *client) insideNamespace(name string) ([]string, error) {
	kinds, err := c.KubeKinds()
	if err != nil {
		return nil, err
	}
	var collections []object.Ref
	var unknown []string
	for _, kind := range kinds {
		ref := object.Ref{APIVersion: kind.APIVersion, Kind: kind.Kind, Namespace: name}
		if kind.Error != "" {
			unknown = append(unknown, unreadable+kind.APIVersion+" ("+kind.Error+")")
		} else if !slices.Contains(churn, ref.GroupKind()) {
			collections = append(collections, ref)
		}
	}
	held, err := c.members(collections)
	return append(held, unknown...), err
}

// members lists the objects that no controller made. A collection that can't be
// read is never taken for empty.
func (c *client) members(collections []object.Ref) (held []string, err error) {
	lists := make([]sdk.KubeRequest, len(collections))
	for i, collection := range collections {
		lists[i] = ask("list", collection)
		lists[i].MetadataOnly = true
	}
	responses, err := c.Kubernetes(lists...)
	for i, response := range responses {
		ref := collections[i]
		if response.Status == forbidden {
			held = append(held, fmt.Sprintf("any %s (you may not list them)", ref.GroupKind()))
		} else if refusal := failure(response); refusal != nil && response.Status != notFound {
			held = append(held, fmt.Sprintf("any %s (%v)", ref.GroupKind(), refusal))
		}
		for _, item := range response.Items {
			o := object.Object(item)
			if ref.Namespace, ref.Name = o.Ref().Namespace, o.Ref().Name; !madeByController(ref, o) {
				held = append(held, ref.String())
			}
		}
	}
	return held, err
}

func madeByController(ref object.Ref, o object.Object) bool {
	switch {
	case o.Terminating():
		return true
	case slices.ContainsFunc(fieldset.Of(o), isBelay): // not by its stamp, which controllers copy
		return false
	}
	return len(o.List("metadata", "ownerReferences")) > 0 || comesWithNamespace(ref) ||
		ref.GroupKind() == "Secret" && o.Annotation("kubernetes.io/service-account.uid") != ""
}

func comesWithNamespace(ref object.Ref) bool {
	return ref.GroupKind() == "ServiceAccount" && ref.Name == "default" || ref.GroupKind() == "ConfigMap" && ref.Name == "kube-root-ca.crt"
}
