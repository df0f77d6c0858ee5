package policies

import (
	"errors"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// A part is a stretch of plain text, or one expression.
type part struct {
	text   string
	offset int      // of an expression, in the whole source
	tree   ast.Node // nil for plain text
}

// index turns expr's place, which counts characters, into one that counts bytes of p.text.
func (p *part) index(at file.Location) int {
	characters := 0
	for i := range p.text {
		if characters == at.From {
			return i
		}
		characters++
	}
	return len(p.text)
}

func (p *part) errorAt(at file.Location, message, suggestion string) *Error {
	return &Error{Offset: p.offset + p.index(at), Message: message, Suggestion: suggestion}
}

// Parse reads a bare expression. Its errors are of type [*Error].
func Parse(src string) (*Expr, error) {
	return expressions.get(src, func(e *Expr) error {
		e.source = src
		return e.addCode(src, 0)
	})
}

func (e *Expr) addCode(code string, offset int) error {
	p := part{text: code, offset: offset}
	if strings.TrimSpace(code) == "" {
		return &Error{Offset: offset, Message: "the expression is empty"}
	}
	tree, err := parser.Parse(code)
	if err != nil {
		return p.explain(err)
	}
	p.tree = tree.Node
	r := reader{part: &p}
	if r.read(p.tree); r.err != nil {
		return r.err
	}
	e.parts = append(e.parts, p)
	e.references = append(e.references, r.references...)
	return nil
}

var (
	dashedName = regexp.MustCompile(`\.([A-Za-z_]\w*(?:-\w+)+)`)
	tokenKind  = regexp.MustCompile(`token \w+\((".*")\)`)
)

// explain rewords a syntax error, and says what to type for the common ones.
func (p *part) explain(err error) *Error {
	var syntax *file.Error
	if !errors.As(err, &syntax) {
		return &Error{Offset: p.offset, Message: err.Error()}
	}
	at := p.index(syntax.Location)
	for _, m := range dashedName.FindAllStringSubmatchIndex(p.text, -1) {
		if m[2] <= at && at <= m[3]+1 {
			return dashError(p.text[m[2]:m[3]], p.offset+m[2])
		}
	}
	message := tokenKind.ReplaceAllString(strings.TrimPrefix(syntax.Message, "compilation failed: "), "$1")
	e := p.errorAt(syntax.Location, message, "")
	switch {
	case IsTemplate(p.text):
		e.Offset = p.offset + strings.Index(p.text, opening)
		e.Message, e.Suggestion = "this is an expression already", "write it without ${{ }}"
	case message == "unexpected token EOF":
		e.Message = "the expression ends too early"
	case message == `unexpected "="`:
		e.Suggestion = "compare with =="
	case strings.ContainsAny(p.text, "“”‘’"):
		e.Suggestion = `use straight quotes, as in "text"`
	}
	return e
}

func dashError(name string, offset int) *Error {
	return &Error{
		Offset:     offset,
		Message:    "the - in " + name + " reads as a minus",
		Suggestion: `write ["` + name + `"] in place of .` + name,
	}
}
