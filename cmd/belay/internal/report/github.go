package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxAnnotations bounds those of one level. GitHub shows fewer, and the log has all the findings anyway.
const maxAnnotations = 50

// The escapes of a workflow command's message, and of its properties.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations returns the workflow commands with which GitHub Actions marks each finding at its line.
func Annotations(f *Facts) string {
	commands := map[level]string{levelError: "error", levelWarning: "warning", levelNote: "notice"}
	property := func(text string) string { return commandProperty.Replace(safe(text)) }
	var b strings.Builder
	counts := map[level]int{}
	for _, item := range slices.Concat(f.diagnosticFindings(), f.policyFindings(), f.refusalFindings(), f.runFindings()) {
		if counts[item.level]++; counts[item.level] > maxAnnotations {
			continue
		}
		place := ""
		if item.at.File != "" {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", property(f.inCheckout(item.at.File)), cmp.Or(item.at.Line, 1), cmp.Or(item.at.Column, 1))
		}
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", commands[item.level], place, property("belay "+item.rule), commandData.Replace(item.text()))
	}
	return b.String()
}
