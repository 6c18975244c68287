package docs

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The manual lists no Go names, and sends its reader to go doc.
func TestEveryExportedNameHasAComment(t *testing.T) {
	for _, dir := range []string{"sync", "sync/hint", "sync/fence", "fs", "cache"} {
		for _, name := range uncommented(parse(t, top+dir)) {
			t.Errorf("ohmem/%s: %s has no doc comment", dir, name)
		}
	}
}

func TestEachKindOfNameIsFoundWithoutItsComment(t *testing.T) {
	want := []string{"Constant", "Function", "New", "Type", "Type.Method", "Typed", "Variable"}
	if diff := cmp.Diff(want, uncommented(parse(t, "testdata/uncommented"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// uncommented lists the exported names that go doc would not describe. A group's comment covers its members.
func uncommented(p *doc.Package) (names []string) {
	add := func(comment string, declared ...string) {
		if comment == "" {
			names = append(names, declared...)
		}
	}
	addAll := func(prefix string, funcs []*doc.Func, values []*doc.Value) {
		for _, f := range funcs {
			add(f.Doc, prefix+f.Name)
		}
		for _, v := range values {
			for _, spec := range v.Decl.Specs {
				value := spec.(*ast.ValueSpec)
				add(v.Doc+value.Doc.Text()+value.Comment.Text(), value.Names[0].Name)
			}
		}
	}
	addAll("", p.Funcs, slices.Concat(p.Consts, p.Vars))
	for _, typ := range p.Types {
		add(typ.Doc, typ.Name)
		addAll("", typ.Funcs, slices.Concat(typ.Consts, typ.Vars))
		addAll(typ.Name+".", typ.Methods, nil)
	}
	slices.Sort(names)
	return names
}

// parse reads a package's files for every system.
func parse(t *testing.T, dir string) *doc.Package {
	sources, _ := filepath.Glob(dir + "/*.go")
	if len(sources) == 0 {
		t.Fatalf("%s has no Go files", dir)
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(positions, source, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	p, err := doc.NewFromFiles(positions, files, dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
