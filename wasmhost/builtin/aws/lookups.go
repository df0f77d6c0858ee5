package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/belay-run/belay/wasmhost/sdk"
)

func identity(h *sdk.Host, _ *sdk.Query[struct{}]) (any, error) {
	response, err := h.AWS(sdk.AWSRequest{Service: "sts", Action: "GetCallerIdentity", Version: "2011-06-15"})
	if err != nil {
		return nil, err
	}
	var caller struct {
		Account string `xml:"GetCallerIdentityResult>Account"`
	}
	err = xml.Unmarshal(response.Body, &caller)
	return map[string]string{"account": caller.Account, "region": response.Region}, err
}

type wanted struct {
	Exports    bool     `json:"exports"`
	Zones      []string `json:"zones"`
	Parameters []string `json:"parameters"`
}

func values(h *sdk.Host, q *sdk.Query[wanted]) (_ any, err error) {
	exports, zones, parameters := map[string]string{}, map[string][]string{}, map[string]string{}
	if q.With.Exports {
		for export, err := range list[struct{ Name, Value string }](h, "ListExports", nil) {
			if err != nil {
				return nil, err
			}
			exports[export.Name] = export.Value
		}
	}
	for _, region := range q.With.Zones {
		if err := addZones(h, zones, region); err != nil {
			return nil, err
		}
	}
	for _, name := range q.With.Parameters {
		if parameters[name], err = storedParameter(h, name); err != nil {
			return nil, fmt.Errorf("the SSM parameter %s: %w", name, err)
		}
	}
	return map[string]any{"exports": exports, "zones": zones, "parameters": parameters}, nil
}

func addZones(h *sdk.Host, zones map[string][]string, region string) error {
	response, err := h.AWS(sdk.AWSRequest{
		Service: "ec2", Region: region, Action: "DescribeAvailabilityZones", Version: "2016-11-15",
		Params: params{"Filter.1.Name": "zone-type", "Filter.1.Value.1": "availability-zone"},
	})
	if err != nil {
		return err
	}
	var found struct {
		Names []string `xml:"availabilityZoneInfo>item>zoneName"`
	}
	err = xml.Unmarshal(response.Body, &found)
	zones[response.Region] = slices.Sorted(slices.Values(found.Names))
	return err
}

func storedParameter(h *sdk.Host, name string) (string, error) {
	body, _ := json.Marshal(map[string]string{"Name": name}) // a string can't fail
	response, err := h.AWS(sdk.AWSRequest{Service: "ssm", Target: "AmazonSSM", Action: "GetParameter", JSON: body})
	if err != nil {
		return "", err
	}
	var found struct{ Parameter struct{ Value string } }
	err = json.Unmarshal(response.Body, &found)
	return found.Parameter.Value, err
}
