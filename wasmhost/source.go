package wasmhost

import (
	"embed"
	"io/fs"
)

//go:embed sdk internal/wire
var sdkSource embed.FS

// SDKSource returns the folders sdk and internal/wire, so that a module can be built with no checkout of belay.
func SDKSource() fs.FS { return sdkSource }
