//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// With no hook, a shell is a session. In these scripts $N is a note and $OLD its text before b's line.
func TestAShellIsJudgedByWhatItsCommandsHaveSeen(t *testing.T) {
	t.Parallel()
	rig.Need(t, "setsid")
	const theirs, mine, stale = "- incoming\n", "- mine\n", `printf '%s\n- mine\n' "$OLD" | cat >"$N"`
	scenes := map[string]struct{ script, note, sibling string }{
		"Rewrite":                {stale, list + mine, list + theirs},
		"RewriteByRename":        {`printf '%s\n- mine\n' "$OLD" >t; mv t "$N"`, list + mine, list + theirs},
		"AfterASearch":           {`grep -r first .; ` + stale, list + mine, list + theirs},
		"AfterAnAppend":          {`echo - mine >>"$N"; ` + stale, list + mine, list + theirs + mine},
		"AfterAFilter":           {`sed -i '$a- mine' "$N"; ` + stale, list + mine, list + theirs + mine},
		"AfterAnothersRead":      {`setsid -w cat "$N"; ` + stale, list + mine, list + theirs},
		"AfterRemovingIt":        {`rm "$N"; ohmem status; ` + stale, list + mine, list + theirs},
		"ByRemovingAndAppending": {`rm "$N"; printf '%s\n- mine\n' "$OLD" >>"$N"`, list + mine, list + theirs},
		"RemovedOnPurpose":       {`cat "$N"; printf '%s\n' "$OLD" >"$N"`, list, ""},
		"ReplacedOnPurpose":      {`cat "$N"; ` + stale, list + mine, ""},
		"TakenOffAQueue":         {`sed -i '$d' "$N"`, list, ""},
		"Edited":                 {`sed -i 's/incoming/[x] incoming/' "$N"`, list + "- [x] incoming\n", ""},
		"OverOnesOwnChanges":     {`cat "$N"; sed -i '$a- more' "$N"; echo - yet more >>"$N"; sleep 1.1; echo new >"$N"`, "new\n", ""},
	}
	start, changed, want := notes{}, notes{}, notes{}
	for name, scene := range scenes {
		start[name+".md"], changed[name+".md"], want[name+".md"] = list, list+theirs, scene.note
		if scene.sibling != "" {
			want[name+".conflict.md"] = scene.sibling
		}
	}
	a, b := inSync(t, rig.Folder(t), start)
	mountQuietly(a)
	shell := a.Shell(t)
	shell.Run(t, `cd "$M"; for N in *.md; do OLD=$(cat "$N"); done`)
	b.WriteAll(changed)
	rig.Sync(b, a)
	for name, scene := range scenes {
		// A read in the last second before a save has a rule of its own.
		script := strings.Replace(scene.script, "; "+stale, "; sleep 1.1; "+stale, 1)
		shell.Run(t, fmt.Sprintf("(N=%s.md; %s) >/dev/null &", name, script))
	}
	shell.Run(t, "wait")
	shell.End()
	wantDropped(t, a, nil)
	a.Unmount("--no-push")
	a.Want(want)
}

func TestScriptsThatSetOneFieldInTurnRaiseNoConflict(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.Write("job.md", list+"state: new\n")
	m.Mount()
	workers := []*rig.Shell{m.Shell(t), m.Shell(t)}
	for i, state := range []string{"queued", "being built", "in review", "done"} {
		workers[i%2].Run(t, `cd "$M"; text=$(cat job.md); printf '%s\n' "${text%state:*}state: `+state+`" >job.md; cd /`)
	}
	wantPlainHistory(t, m, "job.md", 5)
}

func TestAShellIsNotInConflictWithItsOwnMoveByALink(t *testing.T) {
	t.Parallel()
	m := rig.NewProject(t).Machine("a")
	m.WriteAll(notes{"a.md": "old\n", "c.md": list})
	m.Mount()
	m.Shell(t).Run(t, `rm "$M/a.md"; ohmem status; ln "$M/c.md" "$M/a.md"; rm "$M/c.md"; ohmem status; echo new >"$M/a.md"`)
	m.Unmount()
	m.Want(notes{"a.md": "new\n"})
}
