package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/belay-run/belay/wasmhost/sdk"
)

// A probe is the with of the evaluator and of the lookup named command.
type probe struct {
	Command command `json:"command"`
	setting
	Secret bool `json:"secret"`
}

// A request is the same for http.
type request struct {
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Status   int               `json:"status"`
	Contains string            `json:"contains"`
	Secret   bool              `json:"secret"`
}

type port struct {
	Address string `json:"address"`
	Host    string `json:"host"`
	Port    int    `json:"port"`
}

// verdict takes any failure as a reason to try again, except the lack of a grant.
func verdict(success string, err error) (sdk.Readiness, error) {
	switch code := sdk.Code(err); {
	case err == nil:
		return sdk.Ready(success), nil
	case code == sdk.Denied || code == sdk.Ceiling:
		return sdk.Readiness{}, err
	}
	return sdk.Pending(err.Error()), nil
}

func commandReady(h *sdk.Host, q *sdk.Query[probe]) (sdk.Readiness, error) {
	_, err := succeed(h, q.With.of(q.With.Command))
	return verdict("the command succeeds", err)
}

func httpReady(h *sdk.Host, q *sdk.Query[request]) (sdk.Readiness, error) {
	const patience = 10 // seconds: a server that hangs may answer the next try
	response, err := q.With.get(h, patience)
	if err == nil && !bytes.Contains(response.Body, []byte(q.With.Contains)) {
		err = fmt.Errorf("the body lacks %q", q.With.Contains)
	}
	return verdict("status "+strconv.Itoa(response.Status), err)
}

func (r request) get(h *sdk.Host, timeout float64) (sdk.HTTPResponse, error) {
	response, err := h.HTTP(sdk.HTTPRequest{URL: r.URL, Headers: r.Headers, Timeout: timeout})
	switch {
	case err != nil:
	case r.Status == 0 && response.Status/100 != 2:
		err = fmt.Errorf("status %d", response.Status)
	case r.Status != 0 && response.Status != r.Status:
		err = fmt.Errorf("status %d, not %d", response.Status, r.Status)
	}
	return response, err
}

func tcpReady(h *sdk.Host, q *sdk.Query[port]) (sdk.Readiness, error) {
	host := cmp.Or(q.With.Host, "localhost")
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	address := cmp.Or(q.With.Address, host+":"+strconv.Itoa(q.With.Port))
	return verdict(address+" accepts connections", h.Dial(address))
}
