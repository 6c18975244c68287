//go:build linux

package integration

import (
	"fmt"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// An editor is a command line, and the keys to type into it.
type editor struct {
	command      string
	addAndSave   string // a format for the new last line
	reload, quit string
}

const viSave, viReload, viQuit = "Go%s\x1b:w\r", ":e!\r", ":q\r"

var editors = map[string]editor{
	"vim":          {"vim --clean", viSave, viReload, viQuit},
	"vim in place": {"vim --clean +set\tbackupcopy=yes", viSave, viReload, viQuit},
	"neovim":       {"nvim --clean", ":$put ='%s'|w\r", viReload, viQuit},
	"emacs":        {"emacs -Q -nw", "\x1b>%s\r\x18\x13", "\x1b:(revert-buffer t t)\r", "\x18\x03"},
	"nano":         {"nano --ignorercfiles --multibuffer", "\x1b/%s\x0f\r", "\x12list.md\r", "\x18\x18"},
}

func TestEditorsSaveAndReloadWithOneRevisionASaveAndNoConflict(t *testing.T) {
	t.Parallel()
	for name, e := range editors {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			argv := strings.Split(e.command, " ")
			rig.Need(t, argv[0])
			a, b := inSync(t, rig.Folder(t), notes{"list.md": list})
			a.Mount()
			cmd := a.Command(argv[0], append(argv[1:], "list.md")...)
			cmd.Dir = a.Path("")
			screen := startInTerminal(t, cmd)
			screen.await("first")
			text := list
			save := func(line string) {
				screen.press(fmt.Sprintf(e.addAndSave, line))
				text += line + "\n"
				rig.Until(t, "the editor has saved "+line, func() bool { return a.Files()["list.md"] == text })
			}
			save("one")
			save("two")
			save("three")
			fromAnotherMachine(a, b, "list.md", "incoming\n")
			text += "incoming\n"
			screen.press(e.reload)
			screen.await("incoming")
			save("four")
			save("five")
			screen.press(e.quit)
			screen.awaitExit()

			rig.Sync(a, b)
			b.Want(notes{"list.md": text})
			if program := wantPlainHistory(t, a, "list.md", 7)[0].Program; !strings.HasPrefix(program, argv[0]) {
				t.Errorf("the save is put down to %q", program)
			}
		})
	}
}

func TestOverrulingVimsWarningKeepsBothVersions(t *testing.T) {
	t.Parallel()
	rig.Need(t, "vim")
	a, b := inSync(t, rig.Folder(t), notes{"list.md": list})
	a.Mount()
	screen := startInTerminal(t, a.Command("vim", "--clean", "+set backupskip=", a.Path("list.md")))
	screen.await("first")
	fromAnotherMachine(a, b, "list.md", "incoming\n")
	screen.press("Gomine\x1b:wq\r")
	screen.await("really want to write")
	screen.press("y\r")
	screen.awaitExit()
	rig.Sync(a, b)
	wantConflict(t, a, b, "list", list+"mine\n", list+"incoming\n")
}

func TestEachProgramsSaveIsOneRevision(t *testing.T) {
	t.Parallel()
	// Each script changes the note $1 from "old" to "old, new". The file $2 has that text.
	scripts := map[string]string{
		"sh":    `{ printf old; env printf ', new\n'; } >"$1"`,
		"tee":   `tee "$1" <"$2"`,
		"sed":   `sed -i 's/old/old, new/' "$1"`,
		"perl":  `perl -i.bak -pe 's/old/old, new/' "$1"`,
		"rsync": `rsync "$2" "$1"`,
		"cp":    `cp "$2" "$1"`,
		"mv":    `cp "$2" "$2.copy"; mv "$2.copy" "$1"`,
		"git":   `git update-index --add --cacheinfo "644,$(git hash-object -w "$2"),$1"; git checkout -- "$1"`,
	}
	ways := append([]verb{mapped}, waysToReplace...)
	start, want := notes{}, notes{}
	for program := range scripts {
		rig.Need(t, program)
		start[program+".md"], want[program+".md"] = "old\n", "old, new\n"
	}
	for _, way := range ways {
		start[string(way)+".md"], want[string(way)+".md"] = "old\n", "old, new\n"
	}
	a, b := inSync(t, rig.Folder(t), start)
	a.Mount()
	a.Sh(`echo old, new >text`)
	for program, script := range scripts {
		a.Sh(script, ".oharness/memory/"+program+".md", "text")
		if got := wantPlainHistory(t, a, program+".md", 2)[0].Program; got != program {
			t.Errorf("%s's save is put down to %q", program, got)
		}
	}
	writer := startAgent(t, a)
	for _, way := range ways {
		writer.do(way, string(way)+".md", "old, new\n")
		wantPlainHistory(t, a, string(way)+".md", 2)
	}
	a.Must("sync", "--allow", "git.md") // which git has taken a line out of
	rig.Sync(b)
	b.Want(want)
	if log := b.Log(); len(log) != 2*len(want) {
		t.Errorf("b has heard of more than the saves:\n%s", b.Must("log"))
	}
}
