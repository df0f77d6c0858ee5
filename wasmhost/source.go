package wasmhost

import (
	"embed"
	"io/fs"
)

//go:embed sdk
var sdkSource embed.FS

// SDKSource returns the folder sdk, so that a module can be built with no checkout of belay.
func SDKSource() fs.FS { return sdkSource }
