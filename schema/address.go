package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Local names the target that always exists: the machine that runs belay.
const Local = "local"

// An Address names one instance of a resource, as in `child.name["key"]@target`.
// Addresses are comparable.
type Address struct {
	Child  string // the includes that lead to it, as in `site["a"].db`; empty at the root
	Name   string
	Key    string // the key from each, if Keyed
	Keyed  bool
	Target string // empty for Local
}

// Resource returns the address without key and target. All instances of one
// block share it.
func (a Address) Resource() string {
	if a.Child == "" {
		return a.Name
	}
	return a.Child + "." + a.Name
}

// In reports whether a is an instance of the named resource, or lies anywhere
// inside the include of that name. Where the name has no key, any key matches.
func (a Address) In(name string) bool {
	path := a.Resource()
	if a.Keyed && strings.HasSuffix(name, "]") {
		path += "[" + strconv.Quote(a.Key) + "]"
	}
	for {
		for name != "" && path != "" && name[0] == path[0] {
			name, path = name[1:], path[1:]
		}
		if name == "" {
			return path == "" || path[0] == '.' || path[0] == '['
		}
		if name[0] != '.' || !strings.HasPrefix(path, "[") {
			return false
		}
		key, _ := strconv.QuotedPrefix(path[1:])
		path = strings.TrimPrefix(path[1+len(key):], "]")
	}
}

// Compare orders addresses by child, name, key and target.
func (a Address) Compare(b Address) int {
	return cmp.Or(cmp.Compare(a.Child, b.Child), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Target, b.Target))
}

func (a Address) String() string {
	s := a.Resource()
	if a.Keyed {
		s += "[" + strconv.Quote(a.Key) + "]"
	}
	if a.Target != "" {
		s += "@" + a.Target
	}
	return s
}

const (
	namePattern = `[^.\[\]@"\s]+`
	keyPattern  = `"(?:[^"\\]|\\.)*"`
	partPattern = namePattern + `(?:\[` + keyPattern + `\])?`
)

var addressPattern = regexp.MustCompile(
	`^((?:` + partPattern + `\.)*)(` + namePattern + `)(?:\[(` + keyPattern + `)\])?(?:@(.+))?$`)

// ParseAddress is the inverse of [Address.String].
func ParseAddress(s string) (Address, error) {
	m := addressPattern.FindStringSubmatch(s)
	if m == nil {
		return Address{}, fmt.Errorf(`%q is not an address; write name, name["key"], child.name or name@target`, s)
	}
	a := Address{Child: strings.TrimSuffix(m[1], "."), Name: m[2], Keyed: m[3] != ""}
	if m[4] != Local {
		a.Target = m[4]
	}
	if a.Keyed {
		var err error
		if a.Key, err = strconv.Unquote(m[3]); err != nil {
			return Address{}, fmt.Errorf("the key in the address %s is not a valid string", s)
		}
	}
	return a, nil
}

// MarshalText implements [encoding.TextMarshaler].
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Address) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*a = Address{}
		return nil
	}
	*a, err = ParseAddress(string(text))
	return err
}
