package settle

import (
	"os"
	"slices"
	"testing"
)

func TestWhichHandlesAnOperationPartsFromTheirNotes(t *testing.T) {
	holder, other := Process{PID: 1}, Process{PID: 2}
	loses, yields := []Cut{{1, "a.md", holder, false, false}}, []Cut{{1, "a.md", holder, false, true}}
	truncate := Op{Kind: Open, Path: "a.md", Handle: 9, Flags: os.O_WRONLY | os.O_TRUNC, By: other}
	for name, test := range map[string]struct {
		script string
		op     Op
		want   []Cut
	}{
		"renamed over":                {"open 1 a.md", Op{Kind: Rename, Path: "t", To: "a.md", By: other}, loses},
		"an appender renamed over":    {"open-append 1 a.md", Op{Kind: Rename, Path: "t", To: "a.md", By: holder}, []Cut{{1, "a.md", holder, true, false}}},
		"moved aside":                 {"open 1 a.md", Op{Kind: Rename, Path: "a.md", To: "a.md~", By: other}, loses},
		"exchanged":                   {"open 1 a.md", Op{Kind: Rename, Path: "t", To: "a.md", Exchange: true, By: other}, loses},
		"moved to another note":       {"open 1 a.md", Op{Kind: Rename, Path: "a.md", To: "b.md", By: other}, nil},
		"removed":                     {"open 1 a.md", Op{Kind: Unlink, Path: "a.md", By: other}, loses},
		"removed by its own writer":   {"open 1 a.md", Op{Kind: Unlink, Path: "a.md", By: holder}, nil},
		"not a note":                  {"create 1 a.txt", Op{Kind: Unlink, Path: "a.txt", By: other}, nil},
		"a rewriter is emptied":       {"open-trunc 1 a.md", truncate, yields},
		"or one that truncated later": {"open 1 a.md; truncate 1", truncate, yields},
		"or appended to":              {"open-trunc 1 a.md; write 1 x; pid 2; open-append 2 a.md", Op{Kind: Write, Handle: 2}, yields},
		"but not by itself":           {"open-trunc 1 a.md; open-trunc 2 a.md", Op{Kind: Write, Handle: 2}, nil},
		"an appender stays":           {"open-append 1 a.md", truncate, nil},
		"and one that can read":       {"open-rw 1 a.md; truncate 1", truncate, nil},
	} {
		if got := newMount("a.md").run(test.script).Cuts(test.op); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
