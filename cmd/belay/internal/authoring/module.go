package authoring

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/belay-run/belay/cmd/belay/internal/watchdog"
	"github.com/belay-run/belay/pipeline"
	"github.com/belay-run/belay/runner"
	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost"
)

// ManifestFile is the name of the manifest in a handler's folder.
const ManifestFile = "manifest.cue"

// maxFile is the size of the largest module that belay loads.
const maxFile = 128 << 20

// A Module is WASM with a valid manifest in it.
type Module struct {
	*schema.Manifest
	SHA256 string `json:"sha256"`
	Data   []byte `json:"-"`
}

// Open reads a module from a file, an oci:// reference, or the folder of a handler that has been built.
func Open(ctx context.Context, source string) (*Module, error) {
	if strings.HasPrefix(source, "oci://") {
		return Pull(ctx, source)
	}
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		_, manifest, err := readManifest(filepath.Join(source, ManifestFile))
		if err != nil {
			return nil, err
		}
		source = Home(source, manifest)
	}
	data, err := readFile(source)
	if err != nil {
		return nil, err
	}
	return describe(source, data)
}

// Pull reads a module from an oci:// reference.
func Pull(ctx context.Context, reference string) (*Module, error) {
	data, err := runner.Pull(ctx, reference)
	if err != nil {
		return nil, err
	}
	return describe(reference, data)
}

func describe(source string, data []byte) (*Module, error) {
	manifest, err := bounded(runner.Describe, data)
	if err != nil {
		return nil, schema.Invalid("%s: %v", source, err)
	}
	return &Module{Manifest: manifest, SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Data: data}, nil
}

// bounded reads a manifest within the limits of a bundle, since its CUE may compute for ever.
func bounded[T any](read func(T) (*schema.Manifest, error), from T) (*schema.Manifest, error) {
	return watchdog.Run(context.Background(), watchdog.Loading("the manifest"), func(func()) (*schema.Manifest, error) { return read(from) })
}

// FileName is the usual name of a module's file.
func FileName(m *schema.Manifest) string { return strings.ReplaceAll(m.Name, "/", "-") + ".wasm" }

// Save writes the module to a file.
func (m *Module) Save(file string) error { return write(file, m.Data) }

// Pack returns the WASM in a file, with the manifest from another in it.
func Pack(wasmFile, manifestFile string) (*Module, error) {
	text, _, err := readManifest(manifestFile)
	if err != nil {
		return nil, err
	}
	data, err := readFile(wasmFile)
	if err != nil {
		return nil, err
	}
	if data, err = wasmhost.Pack(data, text); err != nil {
		return nil, schema.Invalid("%s: %v", wasmFile, err)
	}
	return describe(wasmFile, data)
}

// Home is where a handler's folder keeps its module: beside its example.
func Home(dir string, m *schema.Manifest) string { return filepath.Join(dir, "example", FileName(m)) }

// filesIn lists the files of a folder by how their names end; none if there is no folder.
func filesIn(dir, suffix string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// readManifest gives the same text however the file was saved, so the module's digest is the same too.
func readManifest(file string) (string, *schema.Manifest, error) {
	data, err := readFile(file)
	if err != nil {
		return "", nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil {
		return "", nil, schema.Invalid("%s: %v", file, err)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	manifest, err := bounded(pipeline.CheckManifest, text)
	if fault, ok := errors.AsType[schema.Diagnostic](err); ok {
		if fault.File = file; fault.Line > 0 {
			fault.Source = strings.Split(text, "\n")[fault.Line-1]
		}
		return "", nil, schema.Diagnostics{fault}
	} else if err != nil {
		return "", nil, schema.Invalid("%s: %v", file, err)
	}
	return text, manifest, nil
}

func readFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, schema.Invalid("%v", err)
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, schema.Invalid("%v", err)
	}
	if len(data) > maxFile {
		return nil, schema.Invalid("%s is larger than the limit of %d MiB", name, maxFile>>20)
	}
	return data, nil
}
