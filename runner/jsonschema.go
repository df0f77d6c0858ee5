package runner

import (
	"context"

	"github.com/belay-run/belay/pipeline"
)

// JSONSchema describes the bundle language for editors, in JSON Schema draft 7. It has the specs
// of the built-in modules and, if o.Path is set, those of that bundle's handlers.
func JSONSchema(ctx context.Context, o Options) (map[string]any, error) {
	w, err := wire(o)
	if err != nil {
		return nil, err
	}
	defer w.close(ctx)
	return pipeline.JSONSchema(ctx, w.config)
}
