//go:build !race

package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

// markPrefix starts a comment that names the rule which the statement or case on the next line enforces.
const markPrefix = "// Rule: "

// A mutation is a source file with a switch at each of its marks. Its lines keep their numbers.
type mutation struct {
	pkg    string
	source []byte
	rules  []string
}

type insertion struct {
	at   token.Pos
	text string
}

// mutate has each marked statement skipped, and each marked case passed over, while the package's
// variable removedRule names its rule.
func mutate(name string, source []byte) (mutation, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return mutation{}, err
	}
	m, lines := mutation{pkg: file.Name.Name, source: bytes.Clone(source)}, files.File(file.Pos())
	var insertions []insertion
	for _, group := range file.Comments {
		for _, comment := range group.List {
			rule, marked := strings.CutPrefix(comment.Text, markPrefix)
			if !marked {
				continue
			}
			guards := guard(markable(file, lines, lines.Line(group.End())+1), fmt.Sprintf("removedRule != %q", rule))
			if guards == nil {
				return mutation{}, fmt.Errorf("%s: the mark %q must be just above a statement that declares nothing, or a case of a switch without a tag",
					files.Position(comment.Pos()), rule)
			}
			m.rules, insertions = append(m.rules, rule), append(insertions, guards...)
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	for _, in := range slices.Backward(insertions) {
		m.source = slices.Insert(m.source, lines.Offset(in.at), []byte(in.text)...)
	}
	return m, nil
}

// markable returns the outermost statement that starts on a line, unless that is a case which has no condition.
func markable(file *ast.File, lines *token.File, line int) ast.Stmt {
	conditions := map[ast.Stmt]bool{}
	for node := range ast.Preorder(file) {
		if s, ok := node.(*ast.SwitchStmt); ok && s.Tag == nil {
			for _, clause := range s.Body.List {
				conditions[clause] = true
			}
		}
		if s, ok := node.(ast.Stmt); ok && lines.Line(s.Pos()) == line {
			if _, isCase := s.(*ast.CaseClause); isCase && !conditions[s] {
				return nil
			}
			return s
		}
	}
	return nil
}

// guard returns what makes a statement depend on a condition, or nil if nothing can.
func guard(s ast.Stmt, condition string) (insertions []insertion) {
	switch s := s.(type) {
	case nil, *ast.DeclStmt, *ast.CommClause, *ast.LabeledStmt:
		return nil
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			return nil
		}
	case *ast.CaseClause:
		for _, e := range s.List {
			insertions = append(insertions, insertion{e.Pos(), condition + " && ("}, insertion{e.End(), ")"})
		}
		return insertions
	}
	return []insertion{{s.Pos(), "if " + condition + " { "}, {s.End(), " }"}}
}

func TestMarkSwitchesWhatFollowsIt(t *testing.T) {
	const mark, head = markPrefix + "R.\n", "package p\nfunc f() {\n"
	for _, c := range []struct{ name, before, marked, want string }{
		{"call", "", "g()", `if removedRule != "R." { g() }`},
		{"if with else", "", "if a {\n} else {\n}", "if removedRule != \"R.\" { if a {\n} else {\n} }"},
		{"below another comment", "", "// Why.\ng()", "// Why.\nif removedRule != \"R.\" { g() }"},
		{"case", "switch {\n", "case a, b || c:\n}", "case removedRule != \"R.\" && (a), removedRule != \"R.\" && (b || c):\n}"},
		{"default", "switch {\n", "default:\n}", ""},
		{"case of a tag", "switch a {\n", "case b:\n}", ""},
		{"declaration", "", "a := b", ""},
		{"blank line", "", "\ng()", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			start := head + c.before + mark
			m, err := mutate("p.go", []byte(start+c.marked+"\n}"))
			if c.want == "" && err == nil || c.want != "" && string(m.source) != start+c.want+"\n}" {
				t.Errorf("got %v and\n%s", err, m.source)
			}
		})
	}
}
