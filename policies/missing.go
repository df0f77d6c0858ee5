package policies

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

func (m *machine) notFound(n *ast.MemberNode, owner, key any) *Error {
	var names []string
	switch owner := owner.(type) {
	case map[string]any:
		names = slices.Collect(maps.Keys(owner))
	case Lazy:
		names = owner.Members()
	case []any:
		return m.errorf(n, "%s is a list of %d, so it has no %#v", n.Node, len(owner), key)
	case nil:
		return m.errorf(n, "%s is nil, so it has no %#v", n.Node, key).suggest("read it with ?. or ?? if it may be missing")
	default:
		return m.errorf(n, "%s is %s, so it has no %#v", n.Node, KindOf(owner), key)
	}
	name := fmt.Sprint(key)
	err := m.errorf(n, "%s has no %#v", n.Node, key)
	slices.Sort(names)
	for _, dashed := range names {
		if strings.HasPrefix(dashed, name+"-") && strings.HasPrefix(m.part.text[err.Offset-m.part.offset:], dashed) {
			return dashError(dashed, err.Offset)
		}
	}
	if suggestion := Suggest(name, names); suggestion != "" {
		return err.suggest(suggestion)
	}
	return err.suggest("read it with ?. or ?? if it may be missing")
}

// choices suggests the nearest name, or else lists them.
func choices(word string, among []string) string {
	if suggestion := Suggest(word, among); suggestion != "" || len(among) == 0 {
		return suggestion
	}
	slices.Sort(among)
	return "put text in quotes, or use one of " + strings.Join(among, ", ")
}
