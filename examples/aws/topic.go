package main

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

type topic struct {
	TopicName    string
	Attributes   map[string]string
	Tags         map[string]string
	Subscription map[string]string // each endpoint's protocol
}

type (
	topicRequest = sdk.Request[properties, topic]
	params       = map[string]string
)

var topicDefaults = params{"DisplayName": "", "KmsMasterKeyId": "", "ContentBasedDeduplication": "false"}

// snsAnswer has the members of all the answers that this module reads.
type snsAnswer struct {
	Attributes []struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	} `xml:"GetTopicAttributesResult>Attributes>entry"`
	Tags          []struct{ Key, Value string } `xml:"ListTagsForResourceResult>Tags>member"`
	Subscriptions []subscription                `xml:"ListSubscriptionsByTopicResult>Subscriptions>member"`
	NextToken     string                        `xml:"ListSubscriptionsByTopicResult>NextToken"`
}

type subscription struct{ SubscriptionArn, Protocol, Endpoint string }

// A topicClient makes calls about one topic. After one has failed it makes no more.
type topicClient struct {
	host      *sdk.Host
	name, arn string
	err       error
}

func newTopicClient(h *sdk.Host, name string) *topicClient {
	response, err := h.AWS(sdk.AWSRequest{Service: "sts", Action: "GetCallerIdentity", Version: "2011-06-15"})
	var caller struct {
		Arn     string `xml:"GetCallerIdentityResult>Arn"`
		Account string `xml:"GetCallerIdentityResult>Account"`
	}
	if err == nil {
		err = xml.Unmarshal(response.Body, &caller)
	}
	partition, _, _ := strings.Cut(strings.TrimPrefix(caller.Arn, "arn:"), ":")
	return &topicClient{h, name, fmt.Sprintf("arn:%s:sns:%s:%s:%s", partition, response.Region, caller.Account, name), err}
}

func (c *topicClient) call(action string, p params) (answer snsAnswer) {
	if c.err != nil {
		return answer
	}
	var response sdk.AWSResponse
	if response, c.err = c.host.AWS(sdk.AWSRequest{Service: "sns", Version: "2010-03-31", Action: action, Params: p}); c.err == nil {
		c.err = xml.Unmarshal(response.Body, &answer)
	}
	return answer
}

func (c *topicClient) subscriptions() (all []subscription) {
	for p := (params{"TopicArn": c.arn}); ; {
		page := c.call("ListSubscriptionsByTopic", p)
		if all, p["NextToken"] = append(all, page.Subscriptions...), page.NextToken; page.NextToken == "" {
			return all
		}
	}
}

func (c *topicClient) outputs() params {
	return params{"Ref": c.arn, "TopicArn": c.arn, "TopicName": c.name}
}

func inspectTopic(h *sdk.Host, r *topicRequest) (sdk.State[topic], error) {
	var before topic
	if r.Record != nil && r.Record.Fields != nil {
		before = *r.Record.Fields
	}
	name := nameOf(r.Spec.text("TopicName"), before.TopicName, r.Spec.text("FifoTopic") == "true", r.Options.Bundle, r.Address)
	c := newTopicClient(h, name)
	state := sdk.State[topic]{Identity: "topic:" + name, Desired: &topic{
		name, attributes(topicDefaults, isFIFO(name), r.Spec.text),
		r.Spec.pairs("Tags", "Key", "Value"), r.Spec.pairs("Subscription", "Endpoint", "Protocol"),
	}}
	live := params{}
	for _, a := range c.call("GetTopicAttributes", params{"TopicArn": c.arn}).Attributes {
		live[a.Key] = a.Value
	}
	if sdk.Code(c.err) == "NotFound" {
		return state, nil
	}
	state.Current = &topic{name, attributes(topicDefaults, isFIFO(name), func(key string) string { return live[key] }), params{}, params{}}
	for _, tag := range c.call("ListTagsForResource", params{"ResourceArn": c.arn}).Tags {
		state.Current.Tags[tag.Key] = tag.Value
	}
	for _, s := range c.subscriptions() {
		// Subscriptions that others made are not this resource's.
		if state.Desired.Subscription[s.Endpoint] != "" || before.Subscription[s.Endpoint] != "" {
			state.Current.Subscription[s.Endpoint] = s.Protocol
		}
	}
	state.Outputs, state.Planned = c.outputs(), c.outputs() // no update changes them
	return state, c.err
}

func applyTopic(h *sdk.Host, r *topicRequest) (sdk.State[topic], error) {
	have, want, c := r.Current, r.Desired, newTopicClient(h, r.Desired.TopicName)
	if have == nil {
		p := params{"Name": c.name}
		if isFIFO(c.name) {
			p["Attributes.entry.1.key"], p["Attributes.entry.1.value"] = "FifoTopic", "true"
		}
		c.call("CreateTopic", p)
		have = &topic{Attributes: topicDefaults}
	}
	for name, value := range want.Attributes {
		if have.Attributes[name] != value {
			c.call("SetTopicAttributes", params{"TopicArn": c.arn, "AttributeName": name, "AttributeValue": value})
		}
	}
	for _, key := range dropped(have.Tags, want.Tags) {
		c.call("UntagResource", params{"ResourceArn": c.arn, "TagKeys.member.1": key})
	}
	for key, value := range want.Tags {
		c.call("TagResource", params{"ResourceArn": c.arn, "Tags.member.1.Key": key, "Tags.member.1.Value": value})
	}
	c.subscribe(have.Subscription, want.Subscription)
	return sdk.State[topic]{Outputs: c.outputs()}, c.err
}

func (c *topicClient) subscribe(have, want map[string]string) {
	for _, s := range c.subscriptions() {
		// One that still waits to be confirmed has no ARN, and lapses by itself.
		if have[s.Endpoint] == s.Protocol && want[s.Endpoint] != s.Protocol && strings.HasPrefix(s.SubscriptionArn, "arn:") {
			c.call("Unsubscribe", params{"SubscriptionArn": s.SubscriptionArn})
		}
	}
	for endpoint, protocol := range want {
		if have[endpoint] != protocol {
			c.call("Subscribe", params{"TopicArn": c.arn, "Protocol": protocol, "Endpoint": endpoint})
		}
	}
}

func deleteTopic(h *sdk.Host, r *topicRequest) error {
	if r.Current == nil {
		return nil
	}
	c := newTopicClient(h, r.Current.TopicName)
	c.call("DeleteTopic", params{"TopicArn": c.arn})
	return c.err
}
