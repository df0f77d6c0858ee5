package wasmhost

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost/sdk"
)

func TestAWSGrants(t *testing.T) {
	for _, c := range []struct {
		op      schema.Op
		request sdk.AWSRequest
		want    string
	}{
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "GetQueueUrl"}, "<nil>"},
		{schema.OpApply, sdk.AWSRequest{Service: "sqs", Action: "CreateQueue"}, "<nil>"},
		{schema.OpInspect, sdk.AWSRequest{Service: "s3", Action: "GET", Path: "/b"}, "<nil>"},
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "DeleteQueue"}, "may not call sqs:DeleteQueue during inspect"},
		{schema.OpApply, sdk.AWSRequest{Service: "sns", Action: "ListTopics"}, `needs the grant aws: ["sns:ListTopics"]`},
		{schema.OpApply, sdk.AWSRequest{Service: "s3", Action: "PUT", Path: "/b"}, `needs the grant aws: ["s3:PUT"]`},
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "GetQueueUrl", Path: "/b"}, "has a path exactly if"},
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "GET", Path: "/", Params: map[string]string{"action": "DeleteQueue"}}, "a second action"},
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "ListQueues", Region: "s3"}, "not the name of an AWS region"},
		{schema.OpInspect, sdk.AWSRequest{Service: "sqs", Action: "ListQueues", Region: "a.example/"}, "not the name of an AWS region"},
	} {
		s := &session{op: c.op, asked: schema.Grants{AWS: []string{"*"}}, allowed: &schema.Grants{AWS: []string{"sqs:*", "s3:GET"}}}
		if got := fmt.Sprint(s.permitAWS(c.request)); !strings.Contains(got, c.want) {
			t.Errorf("%s of %+v gives %s; want %s", c.op, c.request, got, c.want)
		}
	}
}
