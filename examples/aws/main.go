// This module lets belay itself run the queues and topics of a CloudFormation
// template. Ref reads a resource's output Ref, and Fn::GetAtt its other outputs.
package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func init() {
	sdk.Register("AWS::SQS::Queue", sdk.Resource[properties, queue]{Inspect: inspectQueue, Apply: applyQueue, Delete: deleteQueue})
	sdk.Register("AWS::SNS::Topic", sdk.Resource[properties, topic]{Inspect: inspectTopic, Apply: applyTopic, Delete: deleteTopic})
}

func main() {}

// properties are a resource's, as the template resolves them.
type properties map[string]any

// text gives a property as the services' APIs take it, and "" if it is not set.
func (p properties) text(name string) string {
	switch v := p[name].(type) {
	case nil:
		return ""
	case map[string]any:
		data, _ := json.Marshal(v)
		return string(data)
	default:
		return fmt.Sprint(v)
	}
}

// pairs reads a list such as Tags into a map.
func (p properties) pairs(name, key, value string) map[string]string {
	pairs := map[string]string{}
	list, _ := p[name].([]any)
	for _, item := range list {
		item, _ := item.(map[string]any)
		pairs[properties(item).text(key)] = properties(item).text(value)
	}
	return pairs
}

// attributes returns each attribute that has a default, so that one which leaves the template goes back to it.
func attributes(defaults map[string]string, fifo bool, get func(name string) string) map[string]string {
	all := map[string]string{}
	for name, usual := range defaults {
		if all[name] = get(name); all[name] == "" {
			all[name] = usual
		}
	}
	if !fifo {
		delete(all, "ContentBasedDeduplication")
	}
	return all
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// nameOf returns the name that the template gives, or else the one made up before, or else a new one.
func nameOf(given, before string, fifo bool, bundle, address string) string {
	if given != "" {
		return given
	}
	if before != "" && isFIFO(before) == fifo {
		return before
	}
	name := notInName.ReplaceAllString(bundle+"-"+address, "-")
	if fifo {
		name += ".fifo"
	}
	return name
}

func isFIFO(name string) bool { return strings.HasSuffix(name, ".fifo") }

// dropped lists the keys that only the first map has.
func dropped(have, want map[string]string) (keys []string) {
	for key := range have {
		if _, ok := want[key]; !ok {
			keys = append(keys, key)
		}
	}
	return keys
}
