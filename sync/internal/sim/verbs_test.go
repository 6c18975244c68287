package sim

import (
	"slices"
	"time"

	"ohmem/sync/internal/engine"
)

// A manner is how a step is done.
type manner string

const (
	plain manner = ""

	// Saves, besides in place.
	byRename  manner = "rename"
	byTool    manner = "tool"
	slowly    manner = "slowly" // truncated now, and written when the user next does anything
	appending manner = "appending"

	movedAside manner = "aside" // the old file is moved aside now, and the new one written likewise

	unchanged manner = "unchanged" // an editor writes in place just what it read

	// Who reads a note and later saves it, besides an editor.
	byAgent     manner = "agent"  // with a new child for each operation
	agentItself manner = "itself" // an agent, in its own process
	inShell     manner = "shell"  // a Unix session that no hook has introduced

	rereading manner = "rereading" // a blind save by an agent whose tool reads the note first

	// What a second program does while the first has the note open, besides saving it.
	reading   manner = "reading"
	removing  manner = "removing"
	overtaken manner = "overtaken" // it reads, having opened the note before the first did

	// Moves, besides by one rename.
	twoRenames manner = "via"    // by way of a name that is no note
	withFolder manner = "folder" // if the note is alone in it

	emptying manner = "emptying" // a wipe that leaves the files

	// What the user does in the end about a held wipe, besides confirming it.
	restoring manner = "restore"
	leaving   manner = "leave"

	// What a file system lacks.
	withoutFlags manner = "no-flags" // it has only plain renames
	withoutLinks manner = "no-links" // nor has it hard links

	pullOnly manner = "pull"
	pushOnly manner = "push"

	// Requests that go wrong.
	refused    manner = "refused"
	unanswered manner = "unanswered" // it took effect
	late       manner = "late"       // it takes effect at the next "land"
	stranded   manner = "stranded"   // the same, and the rest of the round fails

	// What a power cut spares of the changes that were not synced.
	keepNames manner = "names"
	keepData  manner = "data"
	halfway   manner = "halfway" // the data, and the earlier changes of names
)

// A verb is something that can happen at a machine.
type verb struct {
	name    string
	weight  int
	onNote  bool
	manners []manner
	most    int // the greatest n
	do      func(*machine, step)
}

var (
	saves    = []manner{plain, plain, byRename, byRename, byTool, slowly}
	byAny    = []manner{plain, plain, byTool}
	buffered = []manner{plain, byRename, slowly, movedAside, movedAside}
	overlaps = []manner{plain, byRename, appending, reading, overtaken, removing}
	verbs    []verb
)

func simply(do func(*machine)) func(*machine, step) { return func(m *machine, _ step) { do(m) } }

func toggle(change func(*machine, *settings)) func(*machine, step) {
	return func(m *machine, _ step) {
		s := m.settings
		change(m, &s)
		m.change(s)
	}
}

func init() {
	verbs = []verb{
		{"edit", 14, true, saves, 6, (*machine).edit},
		{"append", 4, true, nil, 0, (*machine).append},
		{"echo", 6, true, saves, 0, (*machine).echo},
		{"revert", 5, true, saves, 2, (*machine).revert},
		{"rm", 6, true, byAny, 0, (*machine).remove},
		{"mv", 5, true, []manner{plain, plain, plain, plain, byTool, twoRenames, withFolder}, 0, (*machine).move},
		{"cp", 3, true, []manner{plain, byRename}, 0, (*machine).copy},
		{"wipe", 2, false, []manner{plain, plain, byTool, emptying}, 0, (*machine).wipe},
		{"read", 5, true, []manner{plain, plain, byAgent, byAgent, agentItself, inShell}, 0, (*machine).read},
		{"save", 6, true, buffered, 6, (*machine).saveBuffer},
		{"resave", 2, true, buffered, 6, (*machine).saveBuffer},
		{"trim", 1, true, buffered[:3], 2, (*machine).saveBuffer},
		{"filter", 2, true, nil, 6, (*machine).amend},
		{"log", 1, true, nil, 0, (*machine).amend},
		{"glance", 1, true, nil, 0, (*machine).glance},
		{"blind", 2, true, []manner{plain, byRename, byTool, byAgent, rereading}, 2, (*machine).saveBlind},
		{"put-back", 1, true, nil, 0, (*machine).putBack},
		{"during-save", 2, true, overlaps, 6, (*machine).overlap},
		{"during-write", 2, true, overlaps, 6, (*machine).overlap},
		{"during-append", 1, true, overlaps[:4], 6, (*machine).overlap},
		{"close", 2, false, nil, 0, simply((*machine).finishSave)},
		{"mine", 4, true, byAny, 1, (*machine).resolve},
		{"theirs", 4, true, byAny, 1, (*machine).resolve},
		{"merge", 3, true, nil, 1, (*machine).resolve},
		{"confirm", 1, false, nil, 0, simply((*machine).confirm)},
		{"restore", 1, false, nil, 0, simply((*machine).restore)},
		{"on-hold", 0, false, nil, 0, func(m *machine, s step) { m.onHold = s.how }},

		{"tick", 4, false, nil, 9, func(m *machine, s step) { m.tick(time.Duration(s.n) * 60 * time.Millisecond) }},
		{"status", 3, false, nil, 0, func(m *machine, _ step) { m.settle() }},
		{"mount", 3, false, nil, 0, func(m *machine, _ step) { m.finishSave(); m.stop(); m.mounts = true; m.start() }},
		{"unmount", 1, false, nil, 0, func(m *machine, _ step) { m.stop(); m.mounts = false }},

		// With an n, these pause before or after a request, at the nth chance.
		{"sync", 28, false, nil, 0, (*machine).sync},
		{"begin", 10, false, []manner{plain, plain, plain, pullOnly, pushOnly}, 9, (*machine).sync},
		{"continue", 5, false, nil, 4, func(m *machine, s step) { m.proceed(s.n) }},
		{"resume", 0, false, nil, 9, (*machine).sync},
		{"gc", 3, false, nil, 9, (*machine).gc},
		{"forget", 3, true, nil, 16, (*machine).forget},

		{"auto", 1, false, nil, 0, toggle(func(m *machine, s *settings) { s.autoMerge, m.merging = !s.autoMerge, true })},
		{"off", 1, false, nil, 0, toggle(func(_ *machine, s *settings) { s.off = !s.off })},
		{"readonly", 1, false, nil, 0, toggle(func(_ *machine, s *settings) { s.readOnly = !s.readOnly })},
		{"elsewhere", 1, false, nil, 0, toggle(func(m *machine, s *settings) { s.elsewhere = !s.elsewhere && m.pin != engine.Pin{} })},
		{"offline", 2, false, nil, 0, func(m *machine, _ step) { m.offline = !m.offline }},

		// With an n, these strike at the nth chance from now. A mishap with none waits for a swap.
		{"kill", 4, false, nil, 9, (*machine).armCrash},
		{"cut", 4, false, []manner{plain, keepNames, keepData, halfway}, 9, (*machine).armCrash},
		{"full", 2, false, nil, 9, func(m *machine, s step) { m.full = &s }},
		{"race", 4, true, []manner{plain, byRename, slowly}, 4, func(m *machine, s step) { m.racer = &s }},
		{"mishap", 5, false, []manner{plain, plain, unanswered, late, stranded}, 3, func(m *machine, s step) { m.request = &s }},
		{"land", 2, false, nil, 0, simply((*machine).land)},
		{"lose-cache", 2, false, nil, 0, simply((*machine).loseCache)},
		{"lose-folder", 1, false, nil, 0, simply((*machine).loseFolder)},
		{"clone", 2, false, nil, 0, simply((*machine).clone)},
		{"crowd", 0, false, nil, 0, simply((*machine).crowd)},
		{"snapshot", 0, false, nil, 0, func(m *machine, _ step) { m.snapshot = m.bucket.clone() }},
		{"rollback", 0, false, nil, 0, simply((*machine).rollBack)},
		{"answer", 0, false, nil, 0, simply((*machine).answerHold)},
		{"disk", 0, false, nil, 0, func(m *machine, s step) { m.disk = s.how }},
		{"heal", 0, false, nil, 0, simply((*machine).heal)},
	}
}

func verbNamed(name string) verb {
	i := slices.IndexFunc(verbs, func(v verb) bool { return v.name == name })
	if i < 0 {
		panic("there is no verb " + name)
	}
	return verbs[i]
}
