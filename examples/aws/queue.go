package main

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

type queue struct {
	QueueName  string
	Attributes map[string]string
	Tags       map[string]string
}

type queueRequest = sdk.Request[properties, queue]

var queueDefaults = map[string]string{
	"DelaySeconds": "0", "MaximumMessageSize": "262144", "MessageRetentionPeriod": "345600", "ReceiveMessageWaitTimeSeconds": "0",
	"VisibilityTimeout": "30", "ContentBasedDeduplication": "false", "KmsMasterKeyId": "", "RedrivePolicy": "",
}

type object = map[string]any

// sqsAnswer has the members of all the answers that this module reads.
type sqsAnswer struct {
	QueueURL         string `json:"QueueUrl"`
	Attributes, Tags map[string]string
}

func sqs(h *sdk.Host, action string, input object) (answer sqsAnswer, err error) {
	body, _ := json.Marshal(input)
	response, err := h.AWS(sdk.AWSRequest{Service: "sqs", Target: "AmazonSQS", Version: "1.0", Action: action, JSON: body})
	if err == nil && len(response.Body) > 0 {
		err = json.Unmarshal(response.Body, &answer)
	}
	return answer, err
}

// queueURL returns "" if there is no such queue.
func queueURL(h *sdk.Host, name string) (string, error) {
	answer, err := sqs(h, "GetQueueUrl", object{"QueueName": name})
	if code := sdk.Code(err); code == "QueueDoesNotExist" || strings.HasSuffix(code, "NonExistentQueue") {
		return "", nil
	}
	return answer.QueueURL, err
}

func inspectQueue(h *sdk.Host, r *queueRequest) (sdk.State[queue], error) {
	before := ""
	if r.Record != nil && r.Record.Fields != nil {
		before = r.Record.Fields.QueueName
	}
	name := nameOf(r.Spec.text("QueueName"), before, r.Spec.text("FifoQueue") == "true", r.Options.Bundle, r.Address)
	state, err := readQueue(h, name)
	state.Desired = &queue{name, queueAttributes(name, r.Spec.text), r.Spec.pairs("Tags", "Key", "Value")}
	state.Identity, state.Planned = "queue:"+name, state.Outputs // no update changes them
	return state, err
}

// queueAttributes spells the redrive policy one way, whoever wrote it.
func queueAttributes(name string, get func(string) string) map[string]string {
	all := attributes(queueDefaults, isFIFO(name), get)
	var policy struct {
		Target string      `json:"deadLetterTargetArn"`
		Count  json.Number `json:"maxReceiveCount"`
	}
	if json.Unmarshal([]byte(all["RedrivePolicy"]), &policy) == nil {
		text, _ := json.Marshal(policy)
		all["RedrivePolicy"] = string(text)
	}
	return all
}

func readQueue(h *sdk.Host, name string) (state sdk.State[queue], err error) {
	url, err := queueURL(h, name)
	if url == "" {
		return state, err
	}
	live, err := sqs(h, "GetQueueAttributes", object{"QueueUrl": url, "AttributeNames": []string{"All"}})
	if err != nil {
		return state, err
	}
	tagged, err := sqs(h, "ListQueueTags", object{"QueueUrl": url})
	state.Current = &queue{name, queueAttributes(name, func(key string) string { return live.Attributes[key] }), map[string]string{}}
	maps.Copy(state.Current.Tags, tagged.Tags)
	state.Outputs = object{"Ref": url, "QueueUrl": url, "QueueName": name, "Arn": live.Attributes["QueueArn"]}
	return state, err
}

func applyQueue(h *sdk.Host, r *queueRequest) (sdk.State[queue], error) {
	write := updateQueue
	if r.Current == nil {
		write = createQueue
	}
	if err := write(h, r.Current, r.Desired); err != nil {
		return sdk.State[queue]{}, err
	}
	return readQueue(h, r.Desired.QueueName)
}

func createQueue(h *sdk.Host, _, want *queue) error {
	set := maps.Clone(want.Attributes)
	maps.DeleteFunc(set, func(_, value string) bool { return value == "" })
	if isFIFO(want.QueueName) {
		set["FifoQueue"] = "true"
	}
	_, err := sqs(h, "CreateQueue", object{"QueueName": want.QueueName, "Attributes": set, "tags": want.Tags})
	return err
}

func updateQueue(h *sdk.Host, have, want *queue) error {
	url, err := queueURL(h, want.QueueName)
	changed := maps.Clone(want.Attributes)
	maps.DeleteFunc(changed, func(name, value string) bool { return have.Attributes[name] == value })
	if err == nil && len(changed) > 0 {
		_, err = sqs(h, "SetQueueAttributes", object{"QueueUrl": url, "Attributes": changed})
	}
	if keys := dropped(have.Tags, want.Tags); err == nil && keys != nil {
		_, err = sqs(h, "UntagQueue", object{"QueueUrl": url, "TagKeys": keys})
	}
	if err == nil && len(want.Tags) > 0 {
		_, err = sqs(h, "TagQueue", object{"QueueUrl": url, "Tags": want.Tags})
	}
	return err
}

func deleteQueue(h *sdk.Host, r *queueRequest) error {
	if r.Current == nil {
		return nil
	}
	url, err := queueURL(h, r.Current.QueueName)
	if url != "" {
		_, err = sqs(h, "DeleteQueue", object{"QueueUrl": url})
	}
	return err
}
