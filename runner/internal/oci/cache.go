package oci

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/opencontainers/go-digest"
)

// A Cache is a folder of files and manifests, each named by its digest; "" is no
// cache. It checks what it reads, and no failure of it is an error.
type Cache string

// Pinned returns the file of a reference that names it by a digest, if that is here.
func (c Cache) Pinned(r Reference) ([]byte, bool) {
	file := r.file
	if pin, err := r.Digest(); err == nil {
		manifest, _ := c.get(pin)
		layer, err := onlyLayer(manifest)
		if err != nil || file != "" && file != layer.Digest {
			return nil, false
		}
		file = layer.Digest
	}
	return c.get(file)
}

func (c Cache) get(d digest.Digest) ([]byte, bool) {
	if c == "" || d.Validate() != nil {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(string(c), d.Encoded()))
	if err != nil || digest.FromBytes(data) != d {
		return nil, false
	}
	return data, true
}

func (c Cache) put(data []byte) {
	if c == "" || os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(string(c), "*.tmp")
	if err != nil {
		return
	}
	_, err = f.Write(data)
	if errors.Join(err, f.Close()) != nil || os.Rename(f.Name(), filepath.Join(string(c), digest.FromBytes(data).Encoded())) != nil {
		_ = os.Remove(f.Name())
	}
}
