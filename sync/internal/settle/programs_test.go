package settle

import (
	"slices"
	"strings"
	"testing"
)

const (
	vimProbe  = "create 1 4913; close 1; unlink 4913; "
	vimSwap   = "create 9 .a.md.swp; write 9 swap; "
	emacsLock = "symlink .#a.md; create 9 #a.md#; write 9 auto; close 9; "
)

// Each program changes a.md from "old" to "oldnew", by the operations that a mount sees of it.
var programs = map[string]string{
	"shell >":                "open-trunc 1 a.md; flush 1; write 1 oldnew; close 1",
	"shell > with children":  "open-trunc 1 a.md; flush 1; pid 2; write 1 old; flush 1; pid 3; write 1 new; flush 1; pid 1; close 1",
	"shell > a slow command": "open-trunc 1 a.md; flush 1; wait 5000; write 1 old; wait 5000; write 1 new; close 1",
	"shell >>":               "open-append 1 a.md; flush 1; write 1 new; close 1",
	"vim": vimSwap + vimProbe +
		"rename a.md a.md~; create 2 a.md; write 2 oldnew; fsync 2; close 2; chmod a.md; unlink a.md~; write 9 swap",
	"vim with backupcopy": vimSwap +
		"read a.md; create 1 a.md~; write 1 old; close 1; open 2 a.md; truncate 2; write 2 oldnew; fsync 2; close 2; unlink a.md~",
	"neovim": vimProbe + "rename a.md a.md~; create 2 a.md; write 2 old; write 2 new; close 2; unlink a.md~",
	"helix":  "rename a.md a.mdX1Y2Z3.bck; create 1 a.md; write 1 oldnew; fsync 1; close 1; unlink a.mdX1Y2Z3.bck",
	"emacs, first save": emacsLock +
		"rename a.md a.md~; create 1 a.md; write 1 oldnew; close 1; open 2 a.md; close 2; unlink .#a.md; chmod a.md; unlink #a.md#",
	"emacs, later save":       emacsLock + "open-trunc 1 a.md; write 1 oldnew; close 1; open 2 a.md; close 2; unlink .#a.md",
	"nano, cp, writeFileSync": "open-trunc 1 a.md; write 1 oldnew; close 1",
	"truncation on its own":   "open 1 a.md; truncate 1; write 1 oldnew; close 1",
	"micro":                   "open 1 a.md; close 1; open-trunc 2 a.md; write 2 oldnew; fsync 2; close 2",
	"sed -i, perl -i":         "read a.md; create 1 sedAb12Cd; write 1 oldnew; close 1; rename sedAb12Cd a.md",
	"rsync":                   "create 1 .a.md.Xy34Zw; write 1 oldnew; close 1; chmod .a.md.Xy34Zw; rename .a.md.Xy34Zw a.md",
	"node, temporary file":    "create 1 a.md.tmp.7.1700; write 1 oldnew; fsync 1; close 1; rename a.md.tmp.7.1700 a.md",
	"rename before closing":   "create 1 tmp; write 1 old; rename tmp a.md; write 1 new; close 1",
	"git checkout, mv":        "unlink a.md; create 1 a.md; write 1 oldnew; close 1",
	"mv from a slow disk":     "unlink a.md; create 1 a.md; write 1 old; wait 5000; write 1 new; close 1; chmod a.md",
	"mmap":                    "open-rw 1 a.md; flush 1; pid 0; overwrite 1 oldnew; release 1",
}

// lateReleases moves each RELEASE to the end, as a busy kernel may.
func lateReleases(script string) string {
	var releases string
	for step := range strings.SplitSeq(script, ";") {
		if handle, ok := strings.CutPrefix(step, " close "); ok {
			releases += "; release " + handle
		}
	}
	return strings.ReplaceAll(script, "close", "flush") + releases
}

func wantRevisions(t *testing.T, m *mount, want ...string) {
	t.Helper()
	if !slices.Equal(m.revisions, want) {
		t.Errorf("captured %q, want %q", m.revisions, want)
	}
}

func TestEachProgramsSaveIsOneRevision(t *testing.T) {
	for name, script := range programs {
		t.Run(name, func(t *testing.T) {
			for _, script := range []string{script, lateReleases(script)} {
				m := newMount("a.md").run(script + "; wait 1000")
				if wantRevisions(t, m, "a.md=oldnew"); !m.Idle() || m.InUse("a.md") {
					t.Error("the save never ended")
				}
			}
		})
	}
}

func TestNoProgramDestroysTheSaveBeforeIt(t *testing.T) {
	for earlierName, earlier := range map[string]string{
		"replacement": "open-trunc 7 a.md; write 7 first; flush 7", // its RELEASE has yet to come
		"append":      "open-append 7 a.md; write 7 first; close 7",
	} {
		for name, script := range programs {
			for _, pid := range []string{"1", "7"} {
				m := newMount("a.md").run("pid " + pid + "; " + earlier + "; pid 1; " + script + "; wait 1000")
				if !strings.Contains(m.revisions[0], "first") || len(m.revisions) > 2 || m.captured["a.md"] != *m.files["a.md"] {
					t.Errorf("%s after process %s's %s: %q", name, pid, earlierName, m.revisions)
				}
			}
		}
	}
}
