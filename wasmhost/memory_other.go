//go:build !linux

package wasmhost

func preferHugePages([]byte) {}
