package runner

import (
	"context"

	"github.com/belay-run/belay/pipeline"
	"github.com/belay-run/belay/schema"
)

// Ready judges one saved Kubernetes object, given as YAML or JSON, with no cluster.
// Name is for messages. If o.Path is set, that bundle's settings.ready applies.
func Ready(ctx context.Context, o Options, name string, object []byte) (schema.Readiness, error) {
	w, err := wire(o)
	if err != nil {
		return schema.Readiness{}, err
	}
	defer w.close(ctx)
	bundle := pipeline.Named(w.config)
	if o.Path != "" {
		if bundle, err = pipeline.Load(ctx, w.config); err != nil {
			return schema.Readiness{}, err
		}
	}
	w.loaded()
	return bundle.Ready(ctx, pipeline.SavedObject{Name: name, Data: object, AllowScaleToZero: o.AllowScaleToZero})
}
