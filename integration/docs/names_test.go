package docs

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestThePromisedNamesAreTheExportedOnes(t *testing.T) {
	page := read(t, top+"docs/maintainers/compatibility.md")
	for _, name := range []string{"sync", "sync/hint", "fs", "cache"} {
		_, section, _ := strings.Cut(page, "\n### ohmem/"+name+"\n")
		section, _, _ = strings.Cut(section, "\n#")
		if diff := cmp.Diff(promised(section), exported(t, name)); diff != "" {
			t.Errorf("ohmem/%s (-promised +exported):\n%s", name, diff)
		}
	}
}

var quoted = regexp.MustCompile("`([^`]+)`")

// promised reads a table whose second column holds the methods of the type that heads it.
func promised(table string) (names []string) {
	rows := strings.Split(strings.TrimSpace(table), "\n")
	receiver := strings.Trim(quoted.FindString(rows[0]), "`")
	for _, row := range rows[1:] {
		for column, prefix := range map[int]string{2: receiver + ".", 3: ""} {
			for _, name := range quoted.FindAllStringSubmatch(strings.Split(row, "|")[column], -1) {
				names = append(names, prefix+name[1])
			}
		}
	}
	slices.Sort(names)
	return names
}

// exported lists a package's names on every system, with each method after its type.
func exported(t *testing.T, dir string) (names []string) {
	add := func(prefix string, funcs []*doc.Func, values []*doc.Value) {
		for _, f := range funcs {
			names = append(names, prefix+f.Name)
		}
		for _, v := range values {
			names = append(names, v.Names...)
		}
	}
	p := parse(t, dir)
	add("", p.Funcs, slices.Concat(p.Consts, p.Vars))
	for _, typ := range p.Types {
		names = append(names, typ.Name)
		add("", typ.Funcs, slices.Concat(typ.Consts, typ.Vars))
		add(typ.Name+".", typ.Methods, nil)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func parse(t *testing.T, dir string) *doc.Package {
	sources, _ := filepath.Glob(top + dir + "/*.go")
	positions := token.NewFileSet()
	var files []*ast.File
	for _, source := range sources {
		file, err := parser.ParseFile(positions, source, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	p, err := doc.NewFromFiles(positions, files, "ohmem/"+dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const top = "../../"

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
