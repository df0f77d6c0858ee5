package runner

import (
	"context"

	"github.com/belay-run/belay/pipeline"
	"github.com/belay-run/belay/schema"
)

// TestPolicies runs the test cases of the packs in o.Policies. It reads no bundle and no
// state. A case that fails is no error.
func TestPolicies(ctx context.Context, o Options) ([]schema.PolicyTest, error) {
	w, err := wire(o)
	if err != nil {
		return nil, err
	}
	defer w.close(ctx)
	return pipeline.TestPolicies(ctx, w.config.World, o.Policies, w.loaded)
}
