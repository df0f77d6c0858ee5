package binary

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Tables and locals live outside a guest's memory, so its limit doesn't bound them.
const (
	maxTables    = 8
	maxTableSize = 1 << 20
	maxLocals    = 50_000
)

// emptyLoop is `loop end`. The runtime looks for the end of a call's time at loops only.
var emptyLoop = []byte{0x03, 0x40, 0x0b}

// Confine rewrites a module so that limits hold for it: each function starts with a
// loop, so that recursion can be stopped too, and tables can't grow without bound.
// Custom sections are dropped.
func Confine(module []byte) ([]byte, error) {
	sections, err := split(module)
	if err != nil {
		return nil, err
	}
	sections = slices.DeleteFunc(sections, func(s section) bool { return s.id == customSection })
	for i, s := range sections {
		r := &reader{data: s.body}
		switch s.id {
		case codeSection:
			sections[i].body, err = addLoops(r)
		case tableSection:
			sections[i].body, err = boundTables(r)
		case startSection, dataCountSection:
		default:
			r.count() // the runtime allocates by this number before it reads on
		}
		if err != nil {
			return nil, err
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	return join(sections), nil
}

func addLoops(r *reader) ([]byte, error) {
	functions := r.count()
	out := binary.AppendUvarint(make([]byte, 0, len(r.data)*9/8), functions)
	for range functions {
		body := r.sized()
		code := reader{data: body}
		var locals uint64
		for range code.count() {
			locals += code.number()
			code.byte()
		}
		if code.err != nil {
			return nil, code.err
		}
		if locals > maxLocals {
			return nil, fmt.Errorf("a function has more than the limit of %d locals", maxLocals)
		}
		out = appendSized(out, slices.Concat(body[:len(body)-len(code.data)], emptyLoop, code.data))
	}
	return out, nil
}

func boundTables(r *reader) ([]byte, error) {
	const hasMaximum = 1
	tables := r.count()
	out := binary.AppendUvarint(nil, tables)
	for range tables {
		kind, flags, least, most := r.byte(), r.byte(), r.number(), uint64(maxTableSize)
		if flags == hasMaximum {
			most = min(most, r.number())
		}
		if tables > maxTables || least > maxTableSize {
			return nil, fmt.Errorf("its tables pass the limit of %d with %d entries each", maxTables, maxTableSize)
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, kind, hasMaximum), least), most)
	}
	return out, nil
}
