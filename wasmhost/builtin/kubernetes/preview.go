package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// preview asks the server, by dry runs, what it would make of the manifests.
func (c *client) preview(surveys, all []*survey) {
	if len(surveys) == 0 {
		return
	}
	requests := make([]sdk.KubeRequest, len(surveys))
	for i, s := range surveys {
		requests[i] = s.dryRun(s.manifest, s.live)
	}
	responses, err := c.Kubernetes(requests...)
	for i, s := range surveys {
		if s.reply.Err = err; err != nil {
			continue
		}
		for _, warning := range responses[i].Warnings {
			s.note(warning)
		}
		if s.reply.Err = failure(responses[i]); s.reply.Err == nil {
			s.accepted(responses[i].Object)
		}
	}
	// What a rejection means depends on what becomes of the other objects.
	for _, s := range surveys {
		if rejection, ok := errors.AsType[*statusError](s.reply.Err); ok {
			s.reply.Err = scrubbed(c.rejected(s, rejection, all), s.manifest)
		}
	}
}

func (s *survey) dryRun(manifest, live object.Object) sdk.KubeRequest {
	r := write("apply", manifest.Ref(), stamped(manifest, stampsFor(live, manifest, s.Options)))
	r.DryRun = true
	return r
}

// accepted takes the desired fields from a dry run's result.
func (s *survey) accepted(result object.Object) {
	layout := fieldset.Layout(result)
	s.desired = fieldset.SetBy(s.manifest, layout).Project(result, s.manifest).Clone()
	if s.live == nil {
		return
	}
	layout.Align(s.desired, s.current)
	for _, conflict := range conflicts(s.live, result) {
		s.settle(conflict)
	}
}

func (s *survey) settle(c conflict) {
	fields := strings.Join(c.taken.Paths(), ", ")
	switch {
	case s.live.Annotation(ownerStamp) == "" && isKubectlApply(c.Manager):
	case s.Options.Edits == "keep" && s.Record != nil: // the engine's merge decides
	case s.Options.OnConflict == "live":
		c.taken.Within(fieldset.Layout(s.live)).Copy(s.desired, s.live)
		s.diverges = true
		s.note(fmt.Sprintf("%s stays as %s set it", fields, c.Name))
	case s.Options.OnConflict == "bundle" || isPerson(c.Manager):
		s.note(fmt.Sprintf("takes %s from %s", fields, c.Name))
	default:
		message := fmt.Sprintf("the field manager %q has set %s to something else", c.Name, fields)
		s.reply.Refusals = append(s.reply.Refusals, sdk.Refusal{Ground: "conflict", Message: message})
	}
}

// rejected returns the error for a dry run that failed, unless the real write may succeed.
func (c *client) rejected(s *survey, e *statusError, all []*survey) error {
	switch {
	case s.live != nil && e.onlyImmutable():
		return c.previewReplacement(s, e)
	case s.live != nil && slices.ContainsFunc(all, s.isRedefinedBy):
		s.reply.Later = "this run changes the definition of its kind"
	case slices.ContainsFunc(all, s.isRedefinedBy):
		s.note("it can't be checked until this run has changed the definition of its kind")
	case e.code == http.StatusNotFound && s.live == nil && strings.HasPrefix(e.message, "namespaces "):
		if !slices.ContainsFunc(all, s.isInside) {
			s.note("its namespace doesn't exist yet")
		}
	case e.wantsAnother(), e.code == http.StatusUnprocessableEntity && len(inheritance(s.live)) > 0 && !s.onlyAdds():
		s.note("the server can't check it yet: " + scrubbed(e, s.manifest).Error())
	default:
		return e
	}
	return nil
}

// onlyAdds reports whether the manifest sets every field that belay would inherit.
// If not, a dry run still sees kubectl's leftovers, which may clash with new fields.
func (s *survey) onlyAdds() bool {
	return len(inheritance(s.live).Minus(fieldset.SetBy(s.manifest, fieldset.Layout(s.live)))) == 0
}

func (s *survey) isInside(other *survey) bool {
	return other.at.GroupKind() == "Namespace" && other.at.Name == s.at.Namespace
}

func (s *survey) isRedefinedBy(other *survey) bool {
	return other.at.GroupKind() == definitionKind && defined(other.manifest).GroupKind() == s.at.GroupKind() &&
		!other.current.Equal(other.desired)
}

// wantsAnother reports whether the object was refused for the lack of another, which
// the same run may make: a service account, a role, a priority class, a webhook's server.
func (e *statusError) wantsAnother() bool {
	switch e.code {
	case http.StatusNotFound:
		return true
	case http.StatusForbidden:
		return containsAny(e.message, `" not found`, "was found")
	}
	return e.code == http.StatusInternalServerError && strings.Contains(e.message, "failed calling webhook")
}

// immutableWords are how the API server says that a field can't change; it has no code for that.
var immutableWords = []string{
	"immutable", "may not change", "may not be changed", "cannot change", "cannot be changed",
	"updates to statefulset spec for fields other than", "updates to parameters are forbidden",
	"updates to provisioner are forbidden", "updates to reclaimpolicy are forbidden",
}

func (e *statusError) onlyImmutable() bool {
	return e.code == http.StatusUnprocessableEntity && len(e.causes) > 0 && !slices.ContainsFunc(e.causes, func(cause object.Object) bool {
		return !containsAny(strings.ToLower(cause.Text("message")), immutableWords...)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// previewReplacement tries the manifest as a new object under another name, so that
// nothing is deleted for a successor that the server would refuse.
func (c *client) previewReplacement(s *survey, immutable *statusError) error {
	twin := s.manifest.Clone()
	twin.Set(twinName(s.at.Name), "metadata", "name")
	response, err := c.send(s.dryRun(twin, nil))
	if e, ok := errors.AsType[*statusError](err); err != nil && (!ok || !e.onlyTheTwins()) {
		return err
	}
	s.desired = s.manifest
	if err == nil {
		result := object.Object(response.Object)
		result.Set(s.at.Name, "metadata", "name")
		layout := fieldset.Layout(result)
		s.desired = fieldset.SetBy(s.manifest, layout).Project(result, s.manifest).Clone()
		layout.Align(s.desired, s.current)
	}
	if !reruns(s.manifest) {
		s.reply.Replaces = replaced(immutable, s.current, s.desired)
	}
	return nil
}

// twinName keeps the length of a name, which some kinds limit.
func twinName(name string) string {
	const mark = "zq7x"
	return mark + name[min(len(name), len(mark)):]
}

// onlyTheTwins reports whether a twin was refused just for being one: for its name, or
// for an address, port or quota that the original still holds.
func (e *statusError) onlyTheTwins() bool {
	return strings.Contains(e.message, "exceeded quota") || len(e.causes) > 0 && !slices.ContainsFunc(e.causes, func(cause object.Object) bool {
		return cause.Text("field") != "metadata.name" && !strings.Contains(cause.Text("message"), "already allocated")
	})
}

// replaced returns the paths that the server named. Where it names one that holds no
// difference, as clusterIPs[0] for clusterIP, the nearest parent that does stands in.
func replaced(e *statusError, current, desired object.Object) (paths []string) {
	for _, cause := range e.causes {
		field, _, _ := strings.Cut(cause.Text("field"), "[")
		path := strings.Split(field, ".")
		for len(path) > 0 && same(current.Get(path...), desired.Get(path...)) {
			path = path[:len(path)-1]
		}
		if len(path) > 0 {
			paths = append(paths, strings.Join(path, "."))
			continue
		}
		for name := range desired {
			if name != "metadata" && !same(current[name], desired[name]) {
				paths = append(paths, name)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func same(a, b any) bool { return object.Object{"": a}.Equal(object.Object{"": b}) }
