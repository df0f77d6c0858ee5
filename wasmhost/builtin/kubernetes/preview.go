package main

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/fieldset"
	"github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"
	"github.com/belay-run/belay/wasmhost/sdk"
)

// previewBytes bounds the manifests whose results are in memory at once.
const previewBytes = 512 << 10

const redefined = "this run changes the definition of its kind"

// preview asks the server, by dry runs, what it would make of the manifests.
func (c *client) preview(surveys, all []*survey) {
	for rest := surveys; len(rest) > 0; {
		var requests []sdk.KubeRequest
		for size := 0; size < previewBytes && len(requests) < len(rest); {
			s := rest[len(requests)]
			r := s.dryRun(s.manifest, s.live)
			requests, size = append(requests, r), size+len(r.Body)
		}
		responses, err := c.Kubernetes(requests...)
		for i, s := range rest[:len(requests)] {
			if s.reply.Err = err; err == nil {
				s.previewed(responses[i])
			}
		}
		rest = rest[len(requests):]
	}
	// What a result means depends on what becomes of the other objects.
	definitions := where(all, func(s *survey) bool { return s.at.GroupKind() == definitionKind })
	for _, s := range surveys {
		if rejection, ok := errors.AsType[*statusError](s.reply.Err); ok {
			s.reply.Err = scrubbed(c.rejected(s, rejection, all), s.manifest)
		} else if s.live != nil && slices.ContainsFunc(definitions, s.isRedefinedBy) && !s.current.Equal(s.desired) {
			s.reply.Later = redefined // the server then hides the fields that it has lost
		}
	}
}

func (s *survey) previewed(response sdk.KubeResponse) {
	for _, warning := range response.Warnings {
		s.note(warning)
	}
	if s.reply.Err = failure(response); s.wantsAnAddress() {
		s.reply.Err = &statusError{code: invalid, causes: []object.Object{{"field": "spec.clusterIP", "message": "immutable"}}}
	}
	if s.reply.Err != nil {
		return
	}
	s.desire(response.Object)
	s.noteShared(response.Object)
	for _, conflict := range conflicts(s.live, response.Object) {
		s.settle(conflict)
	}
	for _, kept := range []object.Object{s.current, s.manifest} {
		if s.desired.Equal(kept) {
			s.desired = kept // so that the response can be let go
		}
	}
}

func (s *survey) dryRun(manifest, live object.Object) sdk.KubeRequest {
	r := write("apply", manifest.Ref(), stamped(manifest, stampsFor(live, manifest, s.Options)))
	r.DryRun = true
	return r
}

// desire takes the desired fields from a dry run's result.
func (s *survey) desire(result object.Object) {
	layout := fieldset.Layout(result)
	s.desired = fieldset.SetBy(s.manifest, layout).Project(result).DropNulls()
	if s.live != nil {
		reads := envReads(s.desired)
		layout.Align(s.desired, s.current)
		if !maps.Equal(reads, envReads(s.desired)) && sendsManifest(s.Options) {
			s.desired[reorder] = "changes what a $(NAME) reads"
		}
	}
}

// rejected returns the error for a dry run that failed, unless the real write may succeed.
func (c *client) rejected(s *survey, e *statusError, all []*survey) error {
	switch {
	case s.live != nil && e.onlyImmutable():
		return c.previewReplacement(s, e)
	case e.onlyLeftovers() && leftovers(s.live, s.manifest) != nil:
	case s.live != nil && slices.ContainsFunc(all, s.isRedefinedBy):
		s.reply.Later = redefined
	case slices.ContainsFunc(all, s.isRedefinedBy):
		s.note("it can't be checked until this run has changed the definition of its kind")
	case e.code == notFound && s.live == nil && strings.HasPrefix(e.message, "namespaces "):
		if !slices.ContainsFunc(all, s.isInside) {
			s.note("its namespace doesn't exist yet")
		}
		if comesWithNamespace(s.at) {
			s.reply.Later = "a new namespace gets one by itself"
		}
	case e.wantsAnother(), e.code == invalid && len(inheritance(s.live)) > 0 && !s.onlyAdds():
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
