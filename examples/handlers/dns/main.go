// This module manages records in PowerDNS. It never sees the API key: the host adds
// that to its requests, from the bundle's grant.
package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/belay-run/belay/wasmhost/sdk"
)

type spec struct {
	Server, Zone, Name, Type string
	TLS                      bool
	TTL                      int
	Values                   []string
}

// fields are what can change without making it another record.
type fields struct {
	TTL    int      `json:"ttl"`
	Values []string `json:"values"` // sorted, since their order means nothing
}

// The API's own shapes.
type (
	zone struct {
		RRSets []rrset `json:"rrsets"`
	}
	rrset struct {
		Name    string   `json:"name"`
		Type    string   `json:"type"`
		TTL     int      `json:"ttl,omitempty"`
		Change  string   `json:"changetype"`
		Records []record `json:"records,omitempty"`
	}
	record struct {
		Content string `json:"content"`
	}
)

type (
	request = sdk.Request[spec, fields]
	state   = sdk.State[fields]
)

func init() {
	sdk.Register("dns.record", sdk.Resource[spec, fields]{Inspect: inspect, Apply: apply, Delete: remove})
}

func main() {}

func inspect(h *sdk.Host, r *request) (state, error) {
	s := state{Desired: &fields{r.Spec.TTL, slices.Sorted(slices.Values(r.Spec.Values))}}
	body, err := r.Spec.send(h, "GET", nil)
	if err != nil {
		return s, err
	}
	var live zone
	err = json.Unmarshal(body, &live)
	for _, set := range live.RRSets {
		if set.Name == r.Spec.Name+"." && set.Type == r.Spec.Type {
			s.Current = &fields{TTL: set.TTL}
			for _, one := range set.Records {
				s.Current.Values = append(s.Current.Values, one.Content)
			}
			slices.Sort(s.Current.Values)
		}
	}
	return s, err
}

func apply(h *sdk.Host, r *request) (state, error) {
	set := rrset{Change: "REPLACE", TTL: r.Desired.TTL}
	for _, value := range r.Desired.Values {
		set.Records = append(set.Records, record{value})
	}
	return state{}, r.Spec.patch(h, set)
}

func remove(h *sdk.Host, r *request) error { return r.Spec.patch(h, rrset{Change: "DELETE"}) }

func (s spec) patch(h *sdk.Host, set rrset) error {
	set.Name, set.Type = s.Name+".", s.Type
	body, err := json.Marshal(zone{[]rrset{set}})
	if err == nil {
		_, err = s.send(h, "PATCH", body)
	}
	return err
}

func (s spec) send(h *sdk.Host, method string, body []byte) ([]byte, error) {
	scheme := "http://"
	if s.TLS {
		scheme = "https://"
	}
	response, err := h.HTTP(sdk.HTTPRequest{Method: method, URL: scheme + s.Server + "/api/v1/servers/localhost/zones/" + s.Zone + ".", Body: body})
	if err == nil && response.Status/100 != 2 {
		err = fmt.Errorf("zone %s: status %d: %s", s.Zone, response.Status, response.Body)
	}
	return response.Body, err
}
