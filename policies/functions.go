package policies

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/builtin"
	"go.yaml.in/yaml/v3"

	"github.com/belay-run/belay/schema"
)

// A function may panic on arguments of the wrong kind.
type function struct {
	run         func(args ...any) (any, error)
	least, most int                  // arguments; most is 0 if there is no bound
	shallow     bool                 // it only moves elements about, so these may be unknown or secret
	cost        func(args []any) int // the work that the size of its arguments doesn't cover
}

// maxText is what expr's repeat, replace and join may make.
const maxText = 64 << 20

var functions = func() map[string]function {
	all := map[string]function{}
	for _, b := range builtin.Builtins {
		if !b.Predicate && b.Name != "now" && b.Name != "timezone" {
			all[b.Name] = borrow(b)
		}
	}
	maps.Copy(all, map[string]function{
		"keys":     byKey(func(key string, _ any) any { return key }),
		"values":   byKey(func(_ string, v any) any { return v }),
		"toPairs":  byKey(func(key string, v any) any { return []any{key, v} }),
		"int":      unary(toInt),
		"string":   unary(func(v any) (any, error) { return describe(v), nil }),
		"toJSON":   unary(func(v any) (any, error) { return encodeJSON(v, "  ") }),
		"toYAML":   unary(toYAML),
		"fromJSON": unary(fromJSON),
		"join":     {run: join, least: 1, most: 2},
		"octal":    unary(octal),
		"parents":  unary(parents),
		"dirname":  unary(func(p string) (any, error) { return path.Dir(p), nil }),
		"basename": unary(func(p string) (any, error) { return path.Base(p), nil }),
		"sha256":   unary(func(s string) (any, error) { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))), nil }),
	})
	adjust := func(names string, change func(*function)) {
		for name := range strings.FieldsSeq(names) {
			f := all[name]
			change(&f)
			all[name] = f
		}
	}
	adjust("len type first last", func(f *function) { f.shallow, f.cost = true, textSize })
	adjust("keys values toPairs take reverse concat merge", func(f *function) { f.shallow, f.cost = true, totalSize })
	adjust("split splitAfter fromJSON", func(f *function) { f.cost = func(args []any) int { return size(args[0]) / 2 } })
	adjust("uniq", func(f *function) { f.cost = func(args []any) int { return size(args[0]) * size(args[0]) / 16 } })
	adjust("parents", func(f *function) { f.cost = func(args []any) int { return size(args[0]) * size(args[0]) / 64 } })
	return all
}()

func functionNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(functions)), maps.Keys(loops))
}

func borrow(b *builtin.Function) function {
	switch {
	case b.Fast != nil:
		return unary(func(v any) (any, error) { return b.Fast(v), nil })
	case b.Safe != nil:
		return function{least: 1, run: func(args ...any) (any, error) {
			v, _, err := b.Safe(maxText, args...)
			return v, err
		}}
	}
	return function{least: 1, run: b.Func}
}

func unary[T any](f func(T) (any, error)) function {
	return function{least: 1, most: 1, run: func(args ...any) (any, error) {
		arg, ok := args[0].(T)
		if !ok && any(arg) != nil { // only T = any has nil as its zero, and it takes nil
			return nil, fmt.Errorf("want %s, got %s", KindOf(arg), KindOf(args[0]))
		}
		return f(arg)
	}}
}

func size(v any) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case []any:
		return len(v)
	case map[string]any:
		return len(v)
	}
	return 0
}

func totalSize(args []any) (total int) {
	for _, arg := range args {
		total += size(arg)
	}
	return total
}

func textSize(args []any) int {
	text, _ := args[0].(string)
	return len(text) / bytesPerUnit
}

// byKey makes a function that lists an object's members in the order of their keys.
func byKey(item func(key string, v any) any) function {
	return unary(func(object map[string]any) (any, error) {
		list := make([]any, 0, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, item(key, object[key]))
		}
		return list, nil
	})
}

func toInt(v any) (any, error) {
	if n, ok := v.(json.Number); ok {
		return n, nil
	}
	return builtin.Int(v), nil
}

func join(args ...any) (any, error) {
	list := args[0].([]any)
	for i, item := range list {
		if text, ok := scalarText(item); ok {
			list[i] = text
		} else {
			return nil, fmt.Errorf("element %d is %s", i, KindOf(item))
		}
	}
	return borrow(builtin.Builtins[builtin.Index["join"]]).run(args...)
}

func fromJSON(text string) (any, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	v, err := schema.DecodeJSON([]byte(text))
	if schema.Holds[schema.Content](v) || schema.Holds[schema.Sealed](v) {
		return nil, errors.New(`the key "$belay" is reserved`)
	}
	return v, err
}

func toYAML(v any) (any, error) {
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := encoder.Encode(schema.Rewrite(v, func(leaf any) any {
		if n, ok := leaf.(json.Number); ok {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: string(n)}
		}
		return leaf
	}))
	return strings.TrimSuffix(b.String(), "\n"), err
}

func octal(digits string) (any, error) {
	n, err := strconv.ParseUint(strings.TrimPrefix(digits, "0o"), 8, 32)
	if err != nil {
		return nil, fmt.Errorf("%q is not an octal number", digits)
	}
	return int(n), nil
}

// parents lists the folders above a path, nearest first, without the root.
func parents(p string) (any, error) {
	list := []any{}
	for p = path.Dir(path.Clean(p)); p != "/" && p != "."; p = path.Dir(p) {
		list = append(list, p)
	}
	return list, nil
}
