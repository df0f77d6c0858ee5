package testscripts

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["aggregated"] = cmdAggregated }

// cmdAggregated serves the API gauges.test/v1 for an APIService, on the port that it puts into a variable.
// It stores one object, and is still starting for more of belay's requests than one call makes.
func cmdAggregated(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, !neg && len(args) == 1, "aggregated VARIABLE")
	var asked atomic.Int64
	var stored atomic.Value
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/gauges.test/v1", func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == "belay" && asked.Add(1) <= 12 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, `{"resources": [{"name": "gauges", "kind": "Gauge", "verbs": ["get", "patch"]}]}`)
	})
	mux.HandleFunc("/apis/gauges.test/v1/gauges/{name}", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPatch {
			stored.Store(body)
		}
		if body, ok := stored.Load().([]byte); ok {
			_, _ = w.Write(body)
			return
		}
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"kind": "Status", "reason": "NotFound"}`)
	})
	server := httptest.NewTLSServer(mux)
	ts.Defer(server.Close)
	ts.Setenv(args[0], fmt.Sprint(server.Listener.Addr().(*net.TCPAddr).Port))
}
