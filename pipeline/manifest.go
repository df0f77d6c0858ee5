package pipeline

import (
	"github.com/belay-run/belay/pipeline/internal/catalog"
	"github.com/belay-run/belay/schema"
)

// CheckManifest checks the CUE text of a module's manifest, and returns what it declares.
func CheckManifest(text string) (*schema.Manifest, error) {
	m, err := catalog.Read(schema.Module{}, text)
	if err != nil {
		return nil, err
	}
	return m.Declared(), nil
}
