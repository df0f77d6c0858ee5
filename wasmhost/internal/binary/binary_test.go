package binary

import (
	"bytes"
	"cmp"
	"os"
	"slices"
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

func TestMergeData(t *testing.T) {
	module := func(body string) string { return string(join([]section{{dataSection, []byte(body)}})) }
	const ab, c = "\x00\x41\xc0\x00\x0b\x02ab", "\x00\x41\xc4\x00\x0b\x01c" // at 64 and at 68
	for name, test := range map[string]struct{ given, want string }{
		"neighbours":    {module("\x02" + ab + c), module("\x01\x00\x41\xc0\x00\x0b\x05ab\x00\x00c")},
		"far apart":     {given: module("\x02" + ab + "\x00\x41\x80\x80\x01\x0b\x01c")},
		"descending":    {module("\x02" + c + ab), module("\x01\x00\x41\xc0\x00\x0b\x05ab\x00\x00c")},
		"overlapping":   {given: module("\x03" + ab + c + ab)},
		"negative":      {given: module("\x02\x00\x41\x40\x0b\x02ab" + c)},
		"passive":       {given: module("\x03" + ab + c + "\x01\x01d")},
		"used by index": {given: module("\x02"+ab+c) + "\x0c\x01\x02"},
		"cut short":     {given: module("\x03" + ab + c)},
	} {
		if got, want := string(MergeData([]byte(test.given))), cmp.Or(test.want, test.given); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestABuiltInModuleIsMerged(t *testing.T) {
	module, err := os.ReadFile("../../builtin/core/module.wasm")
	if err != nil {
		t.Fatal(err)
	}
	sections, _ := split(module)
	data := sections[slices.IndexFunc(sections, func(s section) bool { return s.id == dataSection })]
	if n := (&reader{data: data.body}).count(); n > 10 {
		t.Errorf("%d segments are left", n)
	}
}

func FuzzSections(f *testing.F) {
	f.Add([]byte(small), []byte("abi: 1"))
	f.Add([]byte(header+"\x00\xff\xff\xff\xff\x0f"), []byte{})
	f.Fuzz(func(t *testing.T, module, payload []byte) {
		if confined, err := Confine(MergeData(module)); err == nil {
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
