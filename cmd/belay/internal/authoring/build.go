package authoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Build compiles the Go package in dir, and packs its manifest in.
func Build(ctx context.Context, dir string) (*Module, error) {
	manifest := filepath.Join(dir, ManifestFile)
	if _, _, err := readManifest(manifest); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "belay-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	bare := filepath.Join(scratch, "module.wasm")
	// With these flags one toolchain gives the same bytes wherever it runs.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", bare, ".")
	cmd.Dir = dir
	// A workspace around the folder would refuse a module that it doesn't list.
	cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK="+cmp.Or(os.Getenv("GOWORK"), "off"))
	if out, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("building a handler needs Go 1.26 or later, and there is no go on the PATH")
	} else if err != nil {
		return nil, fmt.Errorf("go build in %s: %w\n%s", dir, err, strings.TrimSpace(string(out)))
	}
	return Pack(bare, manifest)
}

// current returns the module of a handler's folder, built anew if that is in Go.
func current(ctx context.Context, dir string) (*Module, error) {
	if len(filesIn(dir, ".go")) == 0 {
		return Open(ctx, dir)
	}
	m, err := Build(ctx, dir)
	if err != nil {
		return nil, err
	}
	return m, m.Save(Home(dir, m.Manifest))
}
