// The aws module deploys CloudFormation stacks, and reads what templates ask of an account.
package main

import "github.com/belay-run/belay/wasmhost/sdk"

func init() {
	sdk.Register("aws.stack", sdk.Resource[spec, fields]{Inspect: inspect, Apply: deploy, Delete: remove, Clean: clean, Ready: ready})
	sdk.Register("aws.identity", sdk.Lookup[struct{}](identity))
	sdk.Register("aws.values", sdk.Lookup[wanted](values))
}

func main() {}
