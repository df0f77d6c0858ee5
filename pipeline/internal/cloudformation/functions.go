package cloudformation

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/cloudformation/fn"
	"github.com/belay-run/belay/policies"
	"github.com/belay-run/belay/schema"
)

type function struct {
	evaluate    func(*evaluation, *fn.Call) any
	least, most int // the length of its list; 0 if it takes one value
	usage       string
}

var functions map[string]function

// The table is filled in here because its functions refer to it.
func init() {
	functions = map[string]function{
		"Ref":          {(*evaluation).ref, 0, 0, "the name of a parameter or a resource"},
		"GetAtt":       {(*evaluation).getAtt, 2, 8, "Resource.Attribute, or [Resource, Attribute]"},
		"Sub":          {(*evaluation).sub, 1, 2, "a string, or [string, {variables}]"},
		"Join":         {strict(join), 2, 2, "[delimiter, [strings]]"},
		"Split":        {strict(split), 2, 2, "[delimiter, string]"},
		"Select":       {(*evaluation).selectItem, 2, 2, "[index, list]"},
		"Length":       {(*evaluation).length, 0, 0, "a list"},
		"FindInMap":    {(*evaluation).findInMap, 3, 4, "[map, key, second key], and perhaps {DefaultValue: value}"},
		"Base64":       {strict(toBase64), 0, 0, "a string"},
		"ToJsonString": {strict(toJSON), 0, 0, "a map or a list"},
		"Cidr":         {strict(cidr), 3, 3, "[address block, count from 1 to 256, bits of each subnet]"},
		"GetAZs":       {strict((*evaluation).availabilityZones), 0, 0, `a region, or ""`},
		"ImportValue":  {strict((*evaluation).importValue), 0, 0, "the name of an export"},

		"If":        {(*evaluation).branch, 3, 3, "[condition name, value if true, value if false]"},
		"Condition": {(*evaluation).named, 0, 0, "the name of a condition"},
		"Equals":    {strict(equals), 2, 2, "[value, value]"},
		"And":       {logic(false), 1, 10, "a list of up to 10 conditions"},
		"Or":        {logic(true), 1, 10, "a list of up to 10 conditions"},
		"Not":       {strict(not), 1, 1, "[condition]"},

		"Contains":         {strict(contains), 2, 2, "[list, string]"},
		"EachMemberEquals": {strict(eachMemberIn), 2, 2, "[list, string]"},
		"EachMemberIn":     {strict(eachMemberIn), 2, 2, "[list, list]"},

		"RefAll": {evaluate: leftToAWS}, "ValueOf": {evaluate: leftToAWS}, "ValueOfAll": {evaluate: leftToAWS},
		"Transform": {evaluate: leftToAWS}, "GetStackOutput": {evaluate: leftToAWS},
	}
}

func leftToAWS(e *evaluation, c *fn.Call) any { return pending(c.Name, e.eval(c.Arg)) }

// texts returns a list of scalars as strings.
func texts(v any) (items []string, ok bool) {
	list, ok := v.([]any)
	for _, item := range list {
		items, ok = append(items, text(item)), ok && isScalar(item)
	}
	return items, ok
}

func join(e *evaluation, arg any) any {
	args := arg.([]any)
	items, ok := texts(args[1])
	if !ok || !isScalar(args[0]) {
		return nil
	}
	delimiter := text(args[0])
	if len(items)*len(delimiter) > maxText {
		return e.fail(tooMuchText, "Fn::Join")
	}
	return strings.Join(items, delimiter)
}

func split(_ *evaluation, arg any) any {
	args, ok := texts(arg)
	if !ok || args[0] == "" {
		return nil
	}
	var list []any
	for item := range strings.SplitSeq(args[1], args[0]) {
		list = append(list, item)
	}
	return list
}

func toBase64(_ *evaluation, arg any) any {
	if !isScalar(arg) {
		return nil
	}
	return base64.StdEncoding.EncodeToString([]byte(text(arg)))
}

func toJSON(_ *evaluation, arg any) any {
	if isScalar(arg) {
		return nil
	}
	return fn.JSON(arg, "")
}

// selectItem needs only the item that it selects to be known.
func (e *evaluation) selectItem(c *fn.Call) any {
	index, from := e.eval(c.Args()[0]), e.eval(c.Args()[1])
	if _, unknown := from.(schema.Unknown); unknown || schema.Holds[schema.Unknown](index) {
		return pending(c.Name, []any{index, from})
	}
	_, secret := from.(schema.Secret)
	if secret {
		from = schema.Reveal(from)
	}
	list, ok := from.([]any)
	i, err := strconv.Atoi(text(schema.Reveal(index)))
	switch {
	case !ok || err != nil:
		return e.misuse(c)
	case i < 0 || i >= len(list):
		return e.fail("Fn::Select wants index %s of a list of %d, whose first index is 0", text(index), len(list))
	}
	return e.mark(list[i], secret || schema.Holds[schema.Secret](index))
}

func (e *evaluation) length(c *fn.Call) any {
	arg := e.eval(c.Arg)
	if _, unknown := arg.(schema.Unknown); unknown {
		return pending(c.Name, arg)
	}
	list, ok := schema.Reveal(arg).([]any)
	if !ok {
		return e.misuse(c)
	}
	_, secret := arg.(schema.Secret)
	return e.mark(len(list), secret)
}

func (e *evaluation) findInMap(c *fn.Call) any {
	args := c.Args()
	var fallback any
	if len(args) == 4 {
		options, _ := args[3].(map[string]any)
		if fallback = options["DefaultValue"]; fallback == nil {
			return e.misuse(c)
		}
	}
	keys := e.eval(args[:3]).([]any)
	if schema.Holds[schema.Unknown](keys) {
		return pending(c.Name, keys)
	}
	names, ok := texts(schema.Reveal(keys))
	if !ok || len(names) != 3 {
		return e.misuse(c)
	}
	secret := schema.Holds[schema.Secret](keys)
	var found any = e.mappings
	for i, name := range names {
		level, _ := found.(map[string]any)
		switch found, ok = member(level, name); {
		case ok:
		case fallback != nil && i > 0:
			return e.eval(fallback)
		case e.partial:
			return pending(c.Name, keys)
		case secret:
			return e.fail("Mappings has nothing at %s", describe(keys))
		default:
			where := strings.Join(slices.Concat([]string{"Mappings"}, names[:i]), ".")
			return e.failWith(policies.Suggest(name, fn.Names(level)), "%s has no key %q", where, name)
		}
	}
	// A mapping holds only data. It is not evaluated, so it can't lead back to itself.
	return e.mark(fn.Replace(found, func(c *fn.Call) any { return pending(c.Name, c.Arg) }), secret)
}

// member also finds the key Yes by "true", which is what a parameter's Yes has become.
func member(level map[string]any, name string) (any, bool) {
	for _, key := range fn.Names(level) {
		if b, ok := booleans[key]; ok && text(b) == name && level[name] == nil {
			return level[key], true
		}
	}
	v, ok := level[name]
	return v, ok
}
