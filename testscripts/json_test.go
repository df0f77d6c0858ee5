package testscripts

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["json"] = cmdJSON }

// cmdJSON compares the value at a path or, with nothing to compare it to, checks that there is one.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) >= 2 && !strings.HasSuffix(args[1], "/"), "json FILE PATH [VALUE...], with quotes around a PATH that has a #")
	document, err := decodeDocument(ts.ReadFile(args[0]))
	ts.Check(err)
	value, err := query(document, strings.Split(args[1], "/"))
	switch {
	case len(args) > 2:
		ts.Check(err)
		expect(ts, neg, args[1], show(value), strings.Join(args[2:], " "))
	case !neg:
		ts.Check(err)
	case err == nil:
		ts.Fatalf("%s is there: %s", args[1], show(value))
	}
}

// decodeDocument reads one JSON value, and keeps the digits of its numbers.
func decodeDocument(text string) (document any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&document); err == nil && decoder.More() {
		err = fmt.Errorf("more follows the first JSON value")
	}
	return document, err
}

func query(value any, path []string) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	step, rest := path[0], path[1:]
	switch value := value.(type) {
	case map[string]any:
		if member, ok := value[step]; ok {
			return query(member, rest)
		} else if step == "#" {
			return len(value), nil
		}
	case []any:
		if step == "#" {
			return len(value), nil
		} else if step == "*" {
			return queryEach(value, rest)
		} else if i := pick(value, step); i >= 0 && i < len(value) {
			return query(value[i], rest)
		}
	}
	return nil, fmt.Errorf("there is no %s in %s", step, show(value))
}

func queryEach(list []any, path []string) (_ any, err error) {
	results := make([]any, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		results[i], err = query(list[i], path)
	}
	return results, err
}

// pick finds an item by its index, or by MEMBER=VALUE.
func pick(list []any, step string) int {
	if i, err := strconv.Atoi(step); err == nil {
		return i
	}
	name, want, _ := strings.Cut(step, "=")
	return slices.IndexFunc(list, func(item any) bool {
		member, err := query(item, []string{name})
		return err == nil && show(member) == want
	})
}

// show gives a string bare, a list as its items between spaces, and the rest as JSON.
func show(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = show(item)
		}
		return strings.Join(items, " ")
	}
	text, _ := json.Marshal(value)
	return string(text)
}

func TestQuery(t *testing.T) {
	document, err := decodeDocument(`{"n": 9007199254740993, "l": [{"a": "x.y", "b": 1}, {"a": "z", "b": null}]}`)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"n": "9007199254740993", "l/#": "2", "l/*/a": "x.y z", "l/a=x.y/b": "1", "l/1/b": "null",
		"m": "missing", "l/2": "missing", "l/a=w": "missing", "l/*/c": "missing",
	} {
		value, err := query(document, strings.Split(path, "/"))
		if err != nil {
			value = "missing"
		}
		if got := show(value); got != want {
			t.Errorf("%s = %s, want %s", path, got, want)
		}
	}
}
