package policies

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/belay-run/belay/schema"
)

// KindOf names the kind of a value for a message, as in "a list".
func KindOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "nil"
	case bool:
		return "a bool"
	case int, json.Number:
		return "an integer"
	case float64:
		return "a number"
	case string:
		return "a string"
	case []any, []string:
		return "a list"
	case map[string]any, schema.Fields, Lazy:
		return "a map"
	case schema.Secret:
		return KindOf(v.Value)
	case schema.Sealed:
		return "a secret"
	case schema.Content:
		return "a file's content"
	case time.Time:
		return "a date"
	case time.Duration:
		return "a duration"
	}
	return "an unknown value"
}

// scalarText never uses an exponent, which few configuration formats would read back.
func scalarText(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case time.Time:
		return v.Format(time.RFC3339Nano), true
	case bool, int, json.Number, time.Duration:
		return fmt.Sprint(v), true
	}
	return "", false
}

// describe shows any value, with its secrets masked.
func describe(v any) string {
	switch v.(type) {
	case schema.Secret, schema.Sealed:
		return schema.Masked
	}
	if text, ok := scalarText(v); ok {
		return text
	}
	text, _ := encodeJSON(v, "") // a settled value always has a JSON form
	return text
}

func encodeJSON(v any, indent string) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}
