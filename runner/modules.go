package runner

import (
	"context"
	"fmt"

	"github.com/belay-run/belay/wasmhost"
)

// modules finds modules for the pipeline.
type modules struct{ *wasmhost.Host }

func (modules) Pull(_ context.Context, reference string) ([]byte, error) {
	return nil, fmt.Errorf("%s: this build reads modules from files only", reference)
}
