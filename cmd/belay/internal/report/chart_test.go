package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belay-run/belay/schema"
)

func TestALongTimelineJoinsInstancesButNotFailures(t *testing.T) {
	var timeline Timeline
	for i := range 400 {
		e := schema.Event{Kind: schema.StepStarted, Address: fmt.Sprintf(`page["%d"]`, i), Action: schema.Create, Time: time.Unix(int64(i), 0)}
		timeline.Event(e)
		e.Kind, e.Outcome, e.Time = schema.StepEnded, schema.Done, e.Time.Add(time.Second)
		if i == 100 {
			e.Outcome, e.Message = schema.Failed, "no <room>"
		}
		timeline.Event(e)
	}
	want := chart{Length: "6m40s", Bars: []bar{
		{Name: "399 × page", What: "create", Took: "6m40s", Class: "step", Left: "0.00", Width: "100.00"},
		{Name: `page["100"]`, What: "create failed", Took: "1s", Class: "failed", Left: "25.00", Width: "0.25", Output: "no &lt;room&gt;"},
	}}
	if diff := cmp.Diff(want, timeline.chart()); diff != "" {
		t.Error(diff)
	}
}

func TestACheckThatPassesAtOnceHasItsTime(t *testing.T) {
	var timeline Timeline
	timeline.Event(schema.Event{Kind: schema.Checked, Address: "checks.up", Outcome: schema.Done, Time: time.Unix(9, 0), Duration: 2 * time.Second})
	if got := timeline.bySubject()[[2]string{verifySuite, "checks.up"}].took(); got != 2*time.Second {
		t.Errorf("it took %s", got)
	}
}
