package settle

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAChangeThatWasNotSeenIsASaveOnceTheFileIsLeftAlone(t *testing.T) {
	const gone, ms = time.Duration(1<<63 - 1), time.Millisecond
	type looks = map[time.Duration]time.Duration // by when, how long before that the file had changed
	for name, test := range map[string]struct {
		script string
		looks  looks
		want   string
	}{
		"changed just now":          {"", looks{0: 0}, "saved at 100ms"},
		"nearly long enough ago":    {"", looks{0: 99 * ms}, "saved at 1ms"},
		"long enough ago":           {"", looks{0: 100 * ms}, "saved at 0s"},
		"changed again":             {"", looks{0: 0, 60 * ms: 0}, "saved at 160ms"},
		"found again, unchanged":    {"", looks{0: 0, 60 * ms: 60 * ms}, "saved at 100ms"},
		"the disk's clock is ahead": {"", looks{0: -50 * ms}, "saved at 100ms"},
		"or far ahead":              {"", looks{0: -time.Hour}, "saved at 0s"},
		"missed":                    {"", looks{0: gone}, "deleted at 400ms"},
		"missed again":              {"", looks{0: gone, 300 * ms: gone}, "deleted at 400ms"},
		"changed and then missed":   {"", looks{0: 0, 50 * ms: gone}, "deleted at 450ms"},
		"back within the grace":     {"", looks{0: gone, 399 * ms: 0}, "saved at 499ms"},
		"back and missed once more": {"", looks{0: gone, 200 * ms: 0, 250 * ms: gone}, "deleted at 650ms"},
		"seen to go, and missed":    {"unlink a.md; wait 99", looks{0: gone}, "deleted at 300ms"},
		"found during a seen save":  {"open-trunc 1 a.md", looks{0: time.Hour}, ""},
		"missed during a seen save": {"open-trunc 1 a.md", looks{0: gone}, ""},
	} {
		m := newMount("a.md")
		if test.script != "" {
			m.run(test.script)
		}
		var got []string
		for at := time.Duration(0); at < time.Second; at += ms {
			now := m.now.Add(at)
			saves := m.Due(now)
			if age, looked := test.looks[at]; age == gone {
				m.Missed("a.md", now)
			} else if looked {
				saves = append(saves, m.Found("a.md", now.Add(-age), now)...)
			}
			for _, save := range saves {
				got = append(got, fmt.Sprint(map[Kind]string{Saved: "saved", Deleted: "deleted"}[save.Kind], " at ", at))
				if !save.Unseen || !save.Replaces {
					t.Errorf("%s: got %+v", name, save)
				}
			}
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
