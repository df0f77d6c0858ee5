package document

import (
	"strings"
	"testing"

	"github.com/belay-run/belay/schema"
)

func TestEncode(t *testing.T) {
	type result struct {
		Nodes   []schema.Node `json:"nodes"`
		Omitted []int         `json:"omitted,omitempty"`
		Text    string        `json:"text"`
	}
	text, err := Encode(
		Members{"text": "overridden", "list": []int(nil), "n": 9007199254740993},
		result{Nodes: []schema.Node{{Type: "file"}}, Text: "<\u009b>"})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"format":1,"list":[],"n":9007199254740993,"nodes":[{"address":"","type":"file","needs":[]}],"text":"<\u009b>"}`
	if got := strings.Join(strings.Fields(text), ""); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
