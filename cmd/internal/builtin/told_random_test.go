package builtin_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// A belief is the lines of each note, in sorted order.
type belief map[string][]string

func notesOf(m *builtintest.Machine) belief {
	b := belief{}
	for _, r := range m.Vault.Notes() {
		b[r.Path] = slices.Sorted(slices.Values(strings.Fields(m.File(r.Path))))
	}
	return b
}

var toldChange = regexp.MustCompile(`(?m)^- (\S+) (?:is (new)|was (deleted)|was moved to (\S+)|was changed.*), by .*\n((?:  .*\n)*)`)

// after returns what a session believes once it has read the news.
func (b belief) after(news string) belief {
	next, changes := maps.Clone(b), toldChange.FindAllStringSubmatch(news, -1)
	for _, c := range changes {
		delete(next, c[1])
	}
	for _, c := range changes {
		path, isNew, deleted, movedTo, lines := c[1], c[2] != "", c[3] != "", c[4], slices.Clone(b[c[1]])
		if isNew {
			lines = nil
		}
		for quote := range strings.Lines(c[5]) {
			if how, line, _ := strings.Cut(strings.TrimSpace(quote), ": "); how == "added" {
				lines = append(lines, line)
			} else {
				lines = slices.DeleteFunc(lines, func(other string) bool { return other == line })
			}
		}
		if movedTo != "" {
			path = movedTo
		}
		if slices.Sort(lines); !deleted {
			next[path] = lines
		}
	}
	return next
}

// changeAtRandom ignores what the vault refuses, such as the move of a note that is not there.
func changeAtRandom(m *builtintest.Machine, random *rand.Rand, line string) {
	name := func() string { return string(rune('a'+random.IntN(3))) + ".md" }
	edit := sync.Edit{Path: name()}
	switch lines := notesOf(m)[edit.Path]; random.IntN(8) {
	case 0:
		_, _ = m.Vault.Delete(edit)
	case 1, 2, 3:
		_, _ = m.Vault.Move(edit, name())
	case 4:
		_, _ = m.Vault.Resolve(edit, sync.TakeTheirs)
	default:
		_, _ = m.Vault.Write(edit, []byte(strings.Join(append(lines[max(0, len(lines)-2):], line), "\n")+"\n"))
	}
}

func TestTheNewsAloneKeepsASessionUpToDate(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, random := startSession(t), rand.New(rand.NewPCG(seed, 0))
			known := notesOf(s.here)
			for turn := range 15 {
				for step := range 6 {
					m := []*builtintest.Machine{s.here, s.there, s.there}[random.IntN(3)]
					if changeAtRandom(m, random, fmt.Sprint("line", turn, "-", step)); random.IntN(2) == 0 {
						builtintest.Sync(m)
					}
				}
				s.sync()
				news := s.at(plugin.Continuing)
				if got, want := known.after(news), notesOf(s.here); !maps.EqualFunc(got, want, slices.Equal) {
					t.Fatalf("in turn %d it knew %v, and believes %v of %v after:\n%s", turn, known, got, want, news)
				}
				known = notesOf(s.here)
			}
		})
	}
}
