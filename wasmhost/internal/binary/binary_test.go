package binary

import (
	"bytes"
	"testing"
)

// small has a table without a maximum, and one function with two locals.
const small = header + "\x04\x04\x01\x70\x00\x01" + "\x0a\x06\x01\x04\x01\x02\x7f\x0b" + "\x00\x03\x01xy"

func TestConfine(t *testing.T) {
	got, err := Confine([]byte(small))
	want := header + "\x04\x07\x01\x70\x01\x01\x80\x80\x40" + "\x0a\x09\x01\x07\x01\x02\x7f\x03\x40\x0b\x0b"
	if string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestConfineRefusesWhatWouldExhaustTheRuntime(t *testing.T) {
	for name, module := range map[string]string{
		"text":         "#!/bin/sh",
		"cut short":    small[:len(small)-1],
		"a huge count": header + "\x01\x05\xff\xff\xff\xff\x0f",
		"many locals":  header + "\x0a\x0a\x01\x08\x01\xff\xff\xff\xff\x0f\x7f\x0b",
	} {
		if _, err := Confine([]byte(module)); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func FuzzSections(f *testing.F) {
	f.Add([]byte(small), []byte("abi: 1"))
	f.Add([]byte(header+"\x00\xff\xff\xff\xff\x0f"), []byte{})
	f.Fuzz(func(t *testing.T, module, payload []byte) {
		if confined, err := Confine(module); err == nil {
			if _, err := split(confined); err != nil {
				t.Errorf("confining damaged the module: %v", err)
			}
		}
		packed, err := SetCustom(module, "x", payload)
		if err != nil {
			return
		}
		if got, found, err := Custom(packed, "x"); !found || !bytes.Equal(got, payload) {
			t.Errorf("got %q, %v; want %q", got, err, payload)
		}
	})
}
