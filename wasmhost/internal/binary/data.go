package binary

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// maxGap is the longest run of zeros that is filled in. It spans no whole page, which
// would otherwise never be touched.
const maxGap = 4 << 10

// The bytes around the address of a segment that is copied into memory 0 at the start.
const (
	active   = 0x00
	i32Const = 0x41
	end      = 0x0b
)

type segment struct {
	address uint64
	data    []byte
}

// MergeData joins a module's data segments where only a few zeros lie between them.
// Go's linker cuts its data into tens of thousands, and the runtime pays for each of
// them whenever it loads or starts the module. Any other layout is left as it is.
func MergeData(module []byte) []byte {
	sections, err := split(module)
	at := slices.IndexFunc(sections, func(s section) bool { return s.id == dataSection })
	numbered := slices.ContainsFunc(sections, func(s section) bool { return s.id == dataCountSection })
	if err != nil || at < 0 || numbered {
		return module
	}
	segments, ok := readSegments(&reader{data: sections[at].body})
	if ok {
		segments, ok = merge(segments, 2*len(sections[at].body))
	}
	if !ok {
		return module
	}
	body := binary.AppendUvarint(make([]byte, 0, 2*len(sections[at].body)), uint64(len(segments)))
	for _, s := range segments {
		body = appendAddress(append(body, active, i32Const), s.address)
		body = appendSized(append(body, end), s.data)
	}
	sections[at].body = body
	return join(sections)
}

// readSegments reports false unless all are at fixed addresses.
func readSegments(r *reader) ([]segment, bool) {
	segments := make([]segment, r.count())
	for i := range segments {
		if r.byte() != active || r.byte() != i32Const {
			return nil, false
		}
		before := r.data
		address := r.number()
		if r.err != nil || before[len(before)-len(r.data)-1]&signBit != 0 || r.byte() != end {
			return nil, false
		}
		segments[i] = segment{address, r.sized()}
	}
	return segments, r.err == nil && len(r.data) == 0
}

// merge fills in at most so many zeros. It reports false if segments overlap.
func merge(segments []segment, zeros int) (merged []segment, ok bool) {
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	reached := uint64(0)
	for _, s := range segments {
		switch last, gap := len(merged)-1, int(s.address)-int(reached); {
		case gap < 0:
			return nil, false
		case last >= 0 && gap <= min(maxGap, zeros):
			merged[last].data = append(append(merged[last].data, make([]byte, gap)...), s.data...)
			zeros -= gap
		default:
			merged = append(merged, s)
		}
		reached = s.address + uint64(len(s.data))
	}
	return merged, true
}

// signBit, in the last byte of a signed number, makes it negative.
const signBit = 0x40

func appendAddress(to []byte, address uint64) []byte {
	to = binary.AppendUvarint(to, address)
	if last := len(to) - 1; to[last]&signBit != 0 {
		to[last] |= 0x80
		return append(to, 0)
	}
	return to
}
