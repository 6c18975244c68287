package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var sample = []Write{{Notes, "small", []byte("a record")}, {Bodies, "large", large("a body")}}

// alter rewrites the one file that matches a pattern, or removes it if change returns nil.
func alter(t *testing.T, dir, pattern string, change func([]byte) []byte) {
	files, _ := filepath.Glob(filepath.Join(dir, pattern))
	if len(files) != 1 {
		t.Fatalf("%s matches %q", pattern, files)
	}
	data, err := os.ReadFile(files[0])
	must(t, errors.Join(err, os.Remove(files[0])))
	if data = change(data); data != nil {
		must(t, os.WriteFile(files[0], data, 0o600))
	}
}

var harms = map[string]func([]byte) []byte{
	"removed":        func([]byte) []byte { return nil },
	"emptied":        func(b []byte) []byte { return b[:0] },
	"halved":         func(b []byte) []byte { return b[:len(b)/2] },
	"zeroed":         func(b []byte) []byte { return make([]byte, len(b)) },
	"early bit":      func(b []byte) []byte { b[min(25, len(b)/3)] ^= 0x40; return b },
	"middle bit":     func(b []byte) []byte { b[len(b)/2] ^= 0x40; return b },
	"bit at the end": func(b []byte) []byte { b[max(0, len(b)-4)] ^= 0x40; return b },
}

func TestDamageNeverYieldsAWrongValueOrAPartialCache(t *testing.T) {
	original := closedWith(t, sample...)
	for _, file := range []string{"*.sst", "*.vlog", "MANIFEST", "KEYREGISTRY", "DISCARD", formatFile} {
		for name, harm := range harms {
			t.Run(file+" "+name, func(t *testing.T) {
				t.Parallel()
				dir := newDir(t)
				must(t, os.CopyFS(dir, os.DirFS(original)))
				alter(t, dir, file, harm)
				c := opened(t, dir)
				if _, err := c.Get(Bodies, "large"); errors.Is(err, ErrDamaged) {
					must(t, c.Close())
					c = opened(t, dir)
				}
				if exists(dir + ".damaged") {
					wantStored(t, c, Write{Notes, "small", nil}, Write{Bodies, "large", nil})
					must(t, c.Commit(sample...))
				}
				wantStored(t, c, sample...)
			})
		}
	}
}

func TestTableThatWasFoundSoundIsVerifiedAgainOnceAltered(t *testing.T) {
	dir := closedWith(t, sample...)
	must(t, opened(t, dir).Close())
	if !exists(filepath.Join(dir, verifiedFile)) {
		t.Fatal("the verification was not recorded")
	}
	alter(t, dir, "*.sst", harms["early bit"])
	wantStored(t, opened(t, dir), Write{Notes, "small", nil})
}

func TestTableCutShortWhileOpenIsSurvivedAndSetAside(t *testing.T) {
	dir := closedWith(t, sample...)
	c := opened(t, dir)
	tables, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
	must(t, os.Truncate(tables[0], 0))
	if err := c.Close(); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
	wantStored(t, opened(t, dir), Write{Notes, "small", nil})
}

func TestEachReportsADamagedLargeValue(t *testing.T) {
	dir := closedWith(t, sample...)
	alter(t, dir, "*.vlog", harms["middle bit"])
	if err := opened(t, dir).Each(Bodies, "", func(string, []byte) bool { return true }); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestEveryCondemnedCacheIsKeptWithItsCause(t *testing.T) {
	dir, names := newDir(t), []string{".damaged", ".damaged.2", ".damaged.3"}
	for _, name := range names {
		c, cause := opened(t, dir), errors.New("the cause of "+name)
		must(t, c.Commit(sample...))
		if err := c.Condemn(cause); !errors.Is(err, ErrDamaged) || !errors.Is(err, cause) {
			t.Fatalf("got %v", err)
		}
		must(t, c.Close())
	}
	c := opened(t, dir)
	wantStored(t, c, Write{Notes, "small", nil})
	must(t, c.Scrub())
	for _, name := range names {
		if text, err := os.ReadFile(filepath.Join(dir+name, damagedFile)); string(text) != "the cause of "+name+"\n" {
			t.Errorf("the cause in %s is %q, %v", name, text, err)
		}
	}
}

func TestNewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	dir := closedWith(t, sample...)
	alter(t, dir, formatFile, func([]byte) []byte { return []byte("3\n") })
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "upgrade ohmem") {
		t.Fatalf("got %v", err)
	}
	alter(t, dir, formatFile, func([]byte) []byte { return []byte("1\n") })
	wantStored(t, opened(t, dir), sample...)
}

func TestFilesThatACrashLeavesHalfMadeAreNotDamage(t *testing.T) {
	dir := closedWith(t, sample...)
	for name, text := range map[string]string{"00009.mem": "", "000009.vlog": "", "000009.sst": "half a table"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	wantStored(t, opened(t, dir), sample...)
}
