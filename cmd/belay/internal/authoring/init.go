// Package authoring starts, builds and tests users' modules.
package authoring

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-run/belay/schema"
	"github.com/belay-run/belay/wasmhost"
)

// The starter's files end in .in, which keeps Go's tools away from them. In them,
// NAME stands for the module's name.
//
//go:embed all:starter
var starter embed.FS

// sdkHome is where the starter's go.mod looks for belay's module.
const sdkHome = "third_party/belay"

// Init writes a small working handler, with a copy of the SDK, into a new or empty folder.
func Init(dir, name string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return schema.Invalid("%v", err)
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return schema.Invalid("%s is not empty", dir)
		}
	}
	err = eachFile(starter, func(path, text string) error {
		path = strings.TrimSuffix(strings.TrimPrefix(path, "starter/"), ".in")
		return write(filepath.Join(dir, path), []byte(strings.ReplaceAll(text, "NAME", name)))
	})
	if err != nil {
		return err
	}
	return eachFile(wasmhost.SDKSource(), func(path, text string) error {
		if strings.HasSuffix(path, "_test.go") {
			return nil
		}
		return write(filepath.Join(dir, sdkHome, "wasmhost", path), []byte(text))
	})
}

func eachFile(files fs.FS, f func(path, text string) error) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return f(path, string(data))
	})
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
