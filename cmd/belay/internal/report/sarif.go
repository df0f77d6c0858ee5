package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-run/belay/cmd/belay/internal/document"
	"github.com/belay-run/belay/schema"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

// sarif writes SARIF 2.1.0. GitHub refuses a whole file over one result with no
// location, so a finding that has none becomes a notification of the run.
func sarif(w io.Writer, f *Facts) error {
	rules, results, notifications := []object{}, []object{}, []object{}
	indexes := map[string]int{}
	for _, item := range slices.Concat(f.diagnosticFindings(), f.policyFindings(), f.refusalFindings()) {
		result := object{"level": item.level, "message": sarifMessage(item.text())}
		if item.at.File == "" {
			notifications = append(notifications, result)
			continue
		}
		if _, known := indexes[item.rule]; !known {
			indexes[item.rule], rules = len(rules), append(rules, sarifRule(item.rule))
		}
		result["ruleId"], result["ruleIndex"] = item.rule, indexes[item.rule]
		result["locations"] = []object{f.sarifLocation(item.at)}
		if related := f.sarifRelated(item.related); related != nil {
			result["relatedLocations"] = related
		}
		results = append(results, result)
	}
	for _, item := range f.runFindings() {
		notifications = append(notifications, object{"level": item.level, "message": sarifMessage(item.text())})
	}
	text, err := document.Indented(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":        object{"driver": object{"name": "belay", "version": f.Tool, "rules": rules}},
		"columnKind":  "unicodeCodePoints",
		"invocations": []object{{"executionSuccessful": f.analysed(results), "toolExecutionNotifications": notifications}},
		"results":     results,
	}}})
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

// analysed reports whether the results are all that there is to find. To fail over them is no fault of the tool's.
func (f *Facts) analysed(results []object) bool {
	return f.Error == "" || f.Plan != nil || slices.ContainsFunc(results, func(r object) bool { return r["level"] == levelError })
}

func sarifRule(id string) object {
	about := "The bundle must be valid"
	switch kind, name, _ := strings.Cut(id, "/"); kind {
	case "policy":
		about = "Changes must pass the policy " + name
	case "refused":
		about = "belay refuses the plan, on the ground: " + name
	}
	return object{"id": id, "shortDescription": sarifMessage(about)}
}

// sarifSyntax keeps text from being read as a placeholder, {0}, or a link, [text](target).
var sarifSyntax = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func sarifMessage(text string) object { return object{"text": sarifSyntax.Replace(text)} }

func (f *Facts) sarifLocation(at schema.Position) object {
	uri := url.URL{Path: f.inCheckout(at.File)}
	if filepath.IsAbs(uri.Path) {
		uri.Scheme = "file"
	}
	region := object{"startLine": max(at.Line, 1), "startColumn": max(at.Column, 1)}
	return object{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}
}

func (f *Facts) sarifRelated(all []schema.Related) (locations []object) {
	for i, related := range all {
		if related.File != "" {
			location := f.sarifLocation(related.Position)
			location["id"], location["message"] = i, sarifMessage(finding{message: related.Message}.text())
			locations = append(locations, location)
		}
	}
	return locations
}
