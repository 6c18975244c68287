package settle

import (
	"testing"
	"time"

	"ohmem/sync/internal/note"
)

func TestASlowSaveFromAnOldReadIsJudgedLikeAQuickOne(t *testing.T) {
	older, newer, tombstone := note.ID{1}, note.ID{2}, note.ID{3}
	editor := Process{PID: 1}
	create := Op{Kind: Open, Path: "a.md", By: editor}
	for name, test := range map[string]struct {
		read           note.ID
		op             Op
		after          time.Duration
		asked, resumed bool // undo is called, and succeeds
	}{
		"the file is created again": {older, create, time.Second, true, true},
		"another is renamed to it":  {older, Op{Kind: Rename, Path: "t", To: "a.md", By: editor}, time.Second, true, true},
		"after a minute":            {older, create, time.Minute, true, true},
		"after more":                {older, create, time.Minute + 1, false, false},
		"it cannot be undone":       {older, create, time.Second, true, false},
		"the read was not old":      {newer, create, time.Second, false, false},
		"there was no read":         {note.ID{}, create, time.Second, false, false},
		"another process":           {older, Op{Kind: Open, Path: "a.md", By: Process{PID: 2}}, time.Second, false, false},
		"another note":              {older, Op{Kind: Open, Path: "b.md", By: editor}, time.Second, false, false},
		"no save":                   {older, Op{Kind: Read, Path: "a.md", By: editor}, time.Second, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			m, asked := newMount(), false
			save, capture := Save{Kind: Deleted, Path: "a.md", By: editor, Replaces: true}, Capture{"a.md", newer, tombstone, true}
			m.Readers.Saw(editor, "a.md", test.read)
			m.Removed(save, capture, m.now)
			m.Readers.AfterSave(save, capture)
			for range 2 {
				m.Resume(test.op, m.now.Add(test.after), func(r Removal) bool {
					if asked || r.Capture != capture {
						t.Errorf("asked to undo %+v; asked before: %v", r.Capture, asked)
					}
					asked = true
					return test.resumed
				})
			}
			if asked != test.asked || m.Unsettled("a.md") != test.resumed {
				t.Errorf("asked to undo: %v; in its grace: %v", asked, m.Unsettled("a.md"))
			}
			if seen := m.Readers.Seen(editor, "a.md"); test.resumed && seen != older {
				t.Errorf("the editor is taken to have seen %v", seen)
			}
		})
	}
}
