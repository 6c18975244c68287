//go:build linux

package integration

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

// A workplace is one machine's programs, each of which lives for the whole day.
type workplace struct {
	*rig.Machine
	terminal *rig.Shell
	agents   [2]*rig.Shell
	editor   *agent
}

func openWorkplace(t *testing.T, m *rig.Machine) workplace {
	w := workplace{Machine: m, terminal: m.Shell(t), editor: startAgent(t, m)}
	for i := range w.agents {
		w.agents[i] = m.Shell(t)
		w.agents[i].Run(t, fmt.Sprintf(`echo '{"hook_event_name": "UserPromptSubmit", "session_id": "s%d"}' | ohmem hook codex`, i))
	}
	return w
}

// chores change a note, each with a new line at hand. People and models take over a second between
// reading a note and replacing some of it, and the programs that do not only add or only remove.
func chores(t *testing.T, w workplace, model *rig.Shell, note, line string) []func() {
	inTerminal := func(script string) func() {
		return func() { w.terminal.Run(t, fmt.Sprintf(`N="$M/%s" L=%s; %s`, note, rig.Quote(line), script)) }
	}
	tool := func(script string) string {
		return model.Run(t, "setsid -w sh -ec "+rig.Quote(fmt.Sprintf(`N="$M/%s"; %s`, note, script))+" </dev/null")
	}
	write := func(text string) { tool("printf %s " + rig.Quote(text) + ` | cat >"$N"`) }
	withoutLast := func(text string) string { return text[:strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n")+1] }
	think := func() { time.Sleep(1100 * time.Millisecond) }
	return []func(){
		inTerminal(`vim --clean -es "+set backupskip=" "+\$put ='$L'" +wq "$N" </dev/null`),
		inTerminal(`vim --clean -es "+sleep 1100m" "+\$d" "+\$put ='$L'" +w "+\$put ='$L, again'" +wq "$N" </dev/null`),
		inTerminal(`echo "$L" >>"$N"`),
		inTerminal(`cat "$N"`),
		inTerminal(`sed -i '3,${$d}' "$N"`),
		inTerminal(`sed -i '$s/$/ (checked)/' "$N"`),
		inTerminal(`{ cat "$N"; echo "$L"; } >"$N.tmp" && mv "$N.tmp" "$N"`),
		inTerminal(`sort -o "$N" "$N"`),
		inTerminal(`setsid -w sh -c 'date +"# Disk at %s.%N" >"$M/disk-$0.md"' ` + w.Name),
		func() { // an editor reloads the note, and saves as its user types
			text := w.editor.read(note)
			for _, typed := range []string{line[:4], line, line + "\n"} {
				w.editor.do(inPlace, note, text+typed)
			}
		},
		func() { tool(`grep -r note "$M" || true; echo ` + rig.Quote(line) + ` >>"$N"`) },
		func() { write(tool(`cat "$N"`) + line + "\n") },
		func() { write("# Notes\n" + strings.TrimPrefix(withoutLast(tool(`cat "$N"`)), "# Notes\n")) },
		func() {
			text := withoutLast(tool(`cat "$N"`))
			think()
			write(text + line + "\n")
			write(text + line + "\n- and one more\n")
		},
	}
}

// Nobody here works from an old text, so every conflict and every notice is needless. OHMEM_STEPS
// makes the day longer.
func TestAnOrdinaryDayRaisesNoConflictOrNotice(t *testing.T) {
	t.Parallel()
	rig.Need(t, "vim", "setsid")
	start := notes{}
	for i := range 12 {
		start[fmt.Sprintf("%d.md", i)] = "# Notes\n- an old note\n"
	}
	a, b := inSync(t, rig.Folder(t), start)
	mountQuietly(a, b)
	here, there := openWorkplace(t, a), openWorkplace(t, b)
	random := rand.New(rand.NewPCG(1, 0))
	words := strings.Fields("build cache deploy flaky index lint merge queue release schema token vendor")
	for step := range rig.Setting(t, "OHMEM_STEPS", 60) {
		if random.IntN(4) == 0 {
			rig.Sync(here.Machine, there.Machine)
			here, there = there, here
		}
		line := fmt.Sprintf("- %s the %s, note %d", words[random.IntN(len(words))], words[random.IntN(len(words))], step)
		note := fmt.Sprintf("%d.md", random.IntN(3))
		all := chores(t, here, here.agents[random.IntN(2)], note, line)
		chore := random.IntN(len(all))
		all[chore]()
		if s := here.Status(); len(s.Conflicts)+len(s.Dropped)+len(s.Held) > 0 {
			t.Fatalf("step %d, chore %d on %s: %+v\n%s", step, chore, note, s, here.Must("log", note))
		}
	}
	exchange(a, b)
	b.Want(a.Files())
}
