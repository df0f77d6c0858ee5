package validate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/formula"
	"github.com/belay-run/belay/pipeline/internal/tree"
)

var octalDigits = regexp.MustCompile(`^0o?[0-9]+$`)

// data prepares values that no schema describes, such as vars, for wherever they may be
// inserted. 0644 and 007 stay text, since as numbers they would come out as 420 and 7.
// 1.10 stays a number, with a warning that it comes out as 1.1.
func data(n *tree.Node, problems *tree.Problems) *tree.Node {
	switch {
	case n == nil:
	case n.Kind == tree.Int && octalDigits.MatchString(n.Text):
		return n.Replace(n.Text)
	case n.Kind == tree.Float && strings.HasSuffix(n.Text, "0") && !strings.ContainsAny(n.Text, "eE"):
		short := formula.AsText(n.Value())
		problems.Warnf(n, "%s is read as the number %s", n.Text, short).Suggestion = fmt.Sprintf("write %q for the text, or %s for the number", n.Text, short)
	case n.Kind >= tree.List:
		out := *n
		out.Items = make([]*tree.Node, len(n.Items))
		for i, item := range n.Items {
			out.Items[i] = data(item, problems)
		}
		return &out
	}
	return n
}

// each parses the each of a block. The items of a list are keys, and so text already.
func (s scope) each(n *tree.Node) *formula.Formula {
	if n.Is(tree.Map) {
		n = data(n, s.problems)
	}
	return s.checked(formula.Each(n, s.problems))
}

// values is template for what [data] describes.
func (s scope) values(n *tree.Node) *formula.Formula { return s.template(data(n, s.problems)) }
