package health

import "github.com/belay-run/belay/wasmhost/builtin/kubernetes/internal/object"

func job(o object.Object) Verdict {
	// FailureTarget comes first, while the pods are still being stopped.
	for _, kind := range []string{"Failed", "FailureTarget"} {
		if c := conditionOf(o, kind); c.status == "True" {
			return failed("%s", c)
		}
	}
	switch {
	case conditionOf(o, "Complete").status == "True":
		return ready("it is complete")
	case o.Get("spec", "suspend") == true:
		return pending("it is suspended")
	}
	return pending("it is not complete: %d active, %d succeeded, %d failed", count(o, "active"), count(o, "succeeded"), count(o, "failed"))
}

// JobByEvents judges a Job that is gone by the events that its controller left.
func JobByEvents(events []object.Object) Verdict {
	for _, event := range events {
		switch reason := event.Text("reason"); reason {
		case "Completed":
			return ready("it was complete, and has been reaped")
		case "BackoffLimitExceeded", "DeadlineExceeded", "PodFailurePolicy", "MaxFailedIndexesExceeded", "FailedIndexes":
			return failed("%s; it has been reaped", joined(reason, event.Text("message")))
		}
	}
	return pending("no event tells how it ended")
}
