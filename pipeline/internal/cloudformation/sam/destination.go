package sam

import "github.com/belay-run/belay/pipeline/internal/cloudformation/fn"

// sendActions is what it takes to send to each Type of destination.
var sendActions = map[string]string{
	"SQS": "sqs:SendMessage", "SNS": "sns:Publish", "Lambda": "lambda:InvokeFunction", "EventBridge": "events:PutEvents",
}

// invokeConfig expands EventInvokeConfig, which says what follows an asynchronous call.
func (t *target) invokeConfig() {
	if !t.has("EventInvokeConfig") {
		return
	}
	id, config := t.id+"EventInvokeConfig", t.inner("EventInvokeConfig")
	p := config.move(object{"FunctionName": fn.Ref(t.id), "Qualifier": "$LATEST"}, "MaximumEventAgeInSeconds MaximumRetryAttempts")
	destinations := config.inner("DestinationConfig")
	for _, outcome := range []string{"OnSuccess", "OnFailure"} {
		if destinations.has(outcome) {
			child(p, "DestinationConfig", outcome)["Destination"] = t.destination(id+outcome, destinations.inner(outcome))
		}
	}
	if body := t.add(id, "Lambda::EventInvokeConfig", p); t.alias != "" {
		p["Qualifier"], body["DependsOn"] = t.alias, []any{fn.RefName(t.name)}
	}
	destinations.done()
	config.done()
}

// destination returns the ARN of a destination, and lets the function send to it.
// A queue or a topic is made if none is named.
func (t *target) destination(id string, p properties) any {
	defer p.done()
	kind, address := p.text("Type"), p.take("Destination")
	switch {
	case sendActions[kind] == "" || fn.As("If", address) != nil:
		t.x.skip(p.at, "this kind of destination")
		return address
	case address != nil:
	case kind == "SQS":
		t.add(id+"Queue", "SQS::Queue", object{})
		address = arn(id + "Queue")
	case kind == "SNS":
		t.add(id+"Topic", "SNS::Topic", object{})
		address = fn.Ref(id + "Topic")
	default:
		p.need("Destination")
	}
	t.role.inline(sendPolicy(id, kind, address))
	return address
}

func sendPolicy(id, kind string, address any) object {
	action := sendActions[kind]
	if kind == "SNS" {
		action = "sns:publish" // IAM ignores the case, and SAM spells it so here
	}
	return inlinePolicy(id+kind+"Policy", allow(action, address))
}
