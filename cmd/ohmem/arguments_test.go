package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ohmem/sync"
)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2025, 3, 10, 15, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"2h":                        "2025-03-10 13:30:00",
		"3D":                        "2025-03-07 15:30:00",
		"1h30m":                     "2025-03-10 14:00:00",
		"2 weeks ago":               "2025-02-24 15:30:00",
		"Yesterday":                 "2025-03-09 15:30:00",
		"yesterday 09:00":           "2025-03-09 09:00:00",
		"today":                     "2025-03-10 00:00:00",
		"9:05":                      "2025-03-10 09:05:00",
		"2025-03-01":                "2025-03-01 00:00:00",
		"2025-03-01 14:30":          "2025-03-01 14:30:00",
		"2025-03-01T14:30:00Z":      "2025-03-01 15:30:00",
		"2025-03-01 14:30:00 -0100": "2025-03-01 16:30:00",
		"":                          "", "0": "", "2": "", "-2h": "", "5ms": "", "16:00": "", "2025-02-30": "", "9999y": "", "0001-01-01": "",
	} {
		at, err := parseTime(text, now)
		if got := at.In(now.Location()).Format(stamp); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("parseTime(%q) = %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestMonthsToKeepAreNeverTakenForMinutes(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"6months": 180 * day, "1 Month": 30 * day, "6min": 6 * time.Minute, "30d": 30 * day,
		"6M": 0, "6m": 0, "6 m": 0, "1y6m": 0, "6m2d": 0,
	} {
		if got, err := parseKeep(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("parseKeep(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestATimeCopiedFromTheLogIncludesItsRevision(t *testing.T) {
	saved := time.Date(2025, 3, 10, 15, 30, 0, 700e6, time.UTC)
	if at, err := parseTime(saved.Format(stamp), saved.Add(time.Hour)); err != nil || at.Before(saved) {
		t.Errorf("got %v, %v, which is before %v", at, err, saved)
	}
}

func TestNotePaths(t *testing.T) {
	root := t.TempDir()
	memory := filepath.Join(root, "shop/.oharness/memory")
	for _, err := range []error{
		os.MkdirAll(memory+"/sub", 0o700), os.WriteFile(memory+"/top.md", nil, 0o600), os.Symlink(memory, root+"/link"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ cwd, arg, want string }{
		{"shop", "a.md", "a.md"},
		{"shop", "A.MD", "A.MD"},
		{"shop", "v1.2", "v1.2.md"},
		{"shop", "./sub//a.md", "sub/a.md"},
		{"shop", ".oharness/memory/gone/a.md", "gone/a.md"},
		{"shop", memory + "/a.conflict.md", "a.conflict.md"},
		{"shop", "../link/sub/a.md", "sub/a.md"},
		{"link/sub", "a.md", "sub/a.md"},
		{"link/sub", "top.md", "top.md"},
		{"link/sub", "./top.md", "sub/top.md"},
		{"link/sub", "../a.md", "a.md"},
		{"shop", "../a.md", ""},
		{"shop", "/etc/a.md", ""},
		{"shop", ".hidden.md", ""},
		{"shop", "", ""},
	} {
		if got, err := notePath(memory, filepath.Join(root, c.cwd), c.arg); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("in %s, %q is %q, %v; want %q", c.cwd, c.arg, got, err, c.want)
		}
	}
}

func TestNamesMayHoldAnAt(t *testing.T) {
	for _, c := range []struct {
		arg, note string
		id        sync.RevisionID
	}{
		{"a.md@3F9C", "a.md", "3f9c"},
		{"a@3f9c", "a", "3f9c"},
		{"a@3f9c.md", "a@3f9c.md", ""},
		{"a@b.md@3f9c", "a@b.md", "3f9c"},
		{"a.md@b.md", "a.md@b.md", ""},
		{"@beef", "@beef", ""},
		{"ada@example.com", "ada@example.com", ""},
	} {
		if note, id, err := splitRevision(c.arg); note != c.note || id != c.id || err != nil {
			t.Errorf("%q is %q at %q, %v", c.arg, note, id, err)
		}
	}
}

func TestEscapingKeepsOnlyWhatIsHarmless(t *testing.T) {
	const text = "é 👩‍💻\\\t\r\n\x1b\u009b\u202e\xff\r"
	if got, want := escapeLine(text), `é 👩‍💻\\t\r\n\x1b\u009b\u202e\xff\r`; got != want {
		t.Errorf("a line is %q, want %q", got, want)
	}
	if got, want := escapeText(text), "é 👩‍💻\\\t\n"+`\x1b\u009b\u202e\xff\r`; got != want {
		t.Errorf("a text is %q, want %q", got, want)
	}
}

func TestOnlyALongSyncOnATerminalGetsABar(t *testing.T) {
	for _, c := range []struct{ terminal, long bool }{{true, true}, {true, false}, {false, true}} {
		var drawn strings.Builder
		p := newProgress(output{Writer: &drawn, terminal: c.terminal})
		p.start = time.Now().Add(time.Hour)
		if c.long {
			p.start = time.Now().Add(-longSync)
		}
		p.show(sync.Progress{Stage: "pushing", Done: 40, Total: 100})
		if got := strings.Contains(drawn.String(), "40/100"); got != (c.terminal && c.long) {
			t.Errorf("%+v drew %q", c, drawn.String())
		}
	}
}
