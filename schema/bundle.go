package schema

import _ "embed"

// BundleCUE defines the bundle language in CUE, as #Bundle.
//
//go:embed bundle.cue
var BundleCUE string
