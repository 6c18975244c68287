//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"ohmem/integration/internal/rig"
)

// A style is a way of saving a note with one more line.
type style func(path, line string) error

var styles = map[string]style{"append": appendLine, "in-place": rewriteInPlace, "rename": rewriteByRename}

func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}

func rewriteInPlace(path, line string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, append(text, line...), 0o644)
}

func rewriteByRename(path, line string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return replace(path, append(text, line...))
}

func replace(path string, text []byte) error {
	temporary := fmt.Sprintf("%s.%d.tmp", path, rand.Uint32())
	if err := os.WriteFile(temporary, text, 0o644); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// writers save in the background until they are stopped, or the test ends.
type writers struct {
	t       *testing.T
	ctx     context.Context
	cancel  context.CancelFunc
	running atomic.Int32
}

func newWriters(t *testing.T) *writers {
	w := &writers{t: t}
	w.ctx, w.cancel = context.WithCancel(t.Context())
	t.Cleanup(w.stop)
	return w
}

func (w *writers) start(v *victim, lines *ledger, series string, save style) {
	w.running.Add(1)
	go func() {
		defer w.running.Add(-1)
		v.write(w.ctx, func() error { return lines.save(v.Machine, series, save) })
	}()
}

func (w *writers) stop() {
	w.cancel()
	rig.Until(w.t, "every save has returned", func() bool { return w.running.Load() == 0 })
}

// A ledger hands out lines that all differ, and remembers those whose saves returned without error.
type ledger struct {
	issued       atomic.Int64
	mu           sync.Mutex
	acknowledged map[string][]string // by the note's stem
}

// linesPerVolume keeps notes to an ordinary size however long the writers run.
const linesPerVolume = 3000

func (l *ledger) save(m *rig.Machine, series string, save style) error {
	n := l.issued.Add(1)
	stem, line := fmt.Sprintf("%s-%d", series, n/linesPerVolume), fmt.Sprintf("- line %d from %s\n", n, m.Name)
	if err := save(m.Path(stem+".md"), line); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.acknowledged == nil {
		l.acknowledged = map[string][]string{}
	}
	l.acknowledged[stem] = append(l.acknowledged[stem], line)
	return nil
}

func (l *ledger) count() (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, lines := range l.acknowledged {
		n += len(lines)
	}
	return n
}

// audit fails unless each acknowledged line is in its note or a sibling, and no file has a line twice.
func (l *ledger) audit(files notes) error {
	type place struct{ stem, line string }
	lastIn := map[place]string{}
	for name, text := range files {
		stem, _, _ := strings.Cut(name, ".")
		for line := range strings.Lines(text) {
			if lastIn[place{stem, line}] == name {
				return fmt.Errorf("%s has %q twice", name, line)
			}
			lastIn[place{stem, line}] = name
		}
	}
	var lost []string
	for stem, lines := range l.acknowledged {
		for _, line := range lines {
			if lastIn[place{stem, line}] == "" {
				lost = append(lost, stem+": "+line)
			}
		}
	}
	if slices.Sort(lost); len(lost) > 0 {
		return fmt.Errorf("%d acknowledged lines are missing:\n%s", len(lost), strings.Join(lost[:min(len(lost), 20)], ""))
	}
	return nil
}
