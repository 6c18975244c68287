package settle

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"ohmem/sync/internal/note"
)

const deleted = "(deleted)"

// A mount applies operations to files in memory, and captures them when its Settler says to.
type mount struct {
	Settler
	now       time.Time
	by        Process
	files     map[string]*string
	opened    map[Handle]*string
	captured  map[string]string
	revisions []string // PATH=TEXT
	saves     []Save   // that made them
	moves     []string // FROM>TO
}

// newMount starts with captured files that each hold "old".
func newMount(paths ...string) *mount {
	m := &mount{
		now: time.Unix(1e9, 0), by: Process{PID: 1},
		files: map[string]*string{}, opened: map[Handle]*string{}, captured: map[string]string{},
	}
	for _, path := range paths {
		m.files[path], m.captured[path] = new("old"), "old"
	}
	return m
}

func (m *mount) capture(saves []Save) {
	for _, save := range saves {
		if save.Kind == Moved {
			m.moves = append(m.moves, save.From+">"+save.Path)
			continue
		}
		text, had := deleted, deleted
		if file := m.files[save.Path]; file != nil {
			text = *file
		}
		if before, ok := m.captured[save.Path]; ok {
			had = before
		}
		if m.captured[save.Path] = text; text != had {
			m.revisions, m.saves = append(m.revisions, save.Path+"="+text), append(m.saves, save)
		}
	}
}

func (m *mount) wait(d time.Duration) {
	m.now = m.now.Add(d)
	m.capture(m.Due(m.now))
}

func (m *mount) do(op Op, act func()) {
	op.By = m.by
	saves := m.Interrupts(op)
	before, _ := m.Before(op)
	saves = append(saves, before...)
	m.capture(saves)
	act()
	if op.Kind == Change {
		m.capture(m.Found(op.Path, m.now, m.now))
	} else {
		m.capture(m.After(op, m.now))
	}
	m.wait(time.Millisecond)
}

var openFlags = map[string]int{
	"open": os.O_WRONLY, "open-rw": os.O_RDWR, "open-trunc": os.O_WRONLY | os.O_TRUNC, "open-append": os.O_WRONLY | os.O_APPEND,
	"create": os.O_WRONLY | os.O_CREATE, "create-append": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
}

// run plays steps separated by semicolons. A number is a handle, but after "pid" and "wait" (in ms).
func (m *mount) run(script string) *mount {
	for step := range strings.SplitSeq(script, ";") {
		words := append(strings.Fields(step), "", "")
		n, _ := strconv.Atoi(words[1])
		switch verb := words[0]; verb {
		case "pid":
			m.by = Process{PID: n}
		case "wait":
			m.wait(time.Duration(n) * time.Millisecond)
		case "write", "overwrite", "truncate", "flush", "fsync", "release":
			m.use(verb, Handle(n), words[2])
		case "close":
			m.run("flush " + words[1] + "; release " + words[1])
		case "read", "chmod", "symlink", "unlink", "empty", "rename", "exchange":
			m.name(verb, words[1], words[2])
		default:
			m.open(openFlags[verb], Handle(n), words[2])
		}
	}
	return m
}

func (m *mount) open(flags int, h Handle, path string) {
	m.do(Op{Kind: Open, Path: path, Handle: h, Flags: flags}, func() {
		if flags&os.O_CREATE != 0 {
			m.files[path] = new("")
		}
		if m.opened[h] = m.files[path]; flags&os.O_TRUNC != 0 {
			*m.opened[h] = ""
		}
	})
}

func (m *mount) use(verb string, h Handle, text string) {
	kinds := map[string]OpKind{"write": Write, "overwrite": Write, "truncate": Truncate, "flush": Flush, "fsync": Fsync, "release": Release}
	m.do(Op{Kind: kinds[verb], Handle: h}, func() {
		if verb == "overwrite" || verb == "truncate" {
			*m.opened[h] = ""
		}
		if *m.opened[h] += text; verb == "release" {
			delete(m.opened, h)
		}
	})
}

func (m *mount) name(verb, path, to string) {
	kinds := map[string]OpKind{
		"read": Read, "chmod": Change, "symlink": Change, "unlink": Unlink, "empty": Truncate, "rename": Rename, "exchange": Rename,
	}
	m.do(Op{Kind: kinds[verb], Path: path, To: to, Exchange: verb == "exchange"}, func() {
		switch verb {
		case "unlink":
			delete(m.files, path)
		case "empty":
			*m.files[path] = ""
		case "rename", "exchange":
			moved := m.remove(path, to)
			if verb == "exchange" {
				maps.Copy(moved, m.remove(to, path))
			}
			maps.Copy(m.files, moved)
		}
	})
}

// remove takes away a file or folder, and returns its files as they would be named under to.
func (m *mount) remove(from, to string) map[string]*string {
	moved := map[string]*string{}
	for _, path := range slices.Collect(maps.Keys(m.files)) {
		if note.Within(path, from) {
			moved[to+path[len(from):]] = m.files[path]
			delete(m.files, path)
		}
	}
	return moved
}
