package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
	"ohmem/sync"
)

func (e *exam) project(p *settings.Project) {
	if service := settings.CloudService(p.Memory); service != "" {
		e.add(Project, Warn, fmt.Sprintf("%s is inside %s, which also syncs the notes and identity.local, without ohmem knowing", p.Root, service),
			"move the project, or exclude its .oharness folder in "+service)
		return
	}
	e.ok(Project, "the project is %s", p.Root)
}

// identity returns the project's vault, if it has one that commands accept. If they refuse the
// project, nothing may be asked of the store on its behalf.
func (e *exam) identity(p *settings.Project) (v *settings.Vault, refused bool) {
	// Finding the vault fixes both files, so look at them first.
	absent := p.Identified() != nil
	ignored, unsure := p.IdentityIgnored()
	v, err := p.Existing()
	switch {
	case errors.Is(err, settings.ErrNoVault):
		e.add(Identity, Warn, p.IdentityFile()+" is missing: there is no vault here yet", remedy(err))
	case errors.Is(err, settings.ErrCloud): // reported already
		return nil, true
	case err != nil:
		e.failure(Identity, err)
		return nil, true
	case absent:
		e.add(Identity, Warn, p.IdentityFile()+" was missing or had no vault_id, so ohmem wrote it again", "check its settings with `ohmem config`")
	case !p.InGit():
		e.ok(Identity, "the vault is %s", v.ID)
	case unsure != nil:
		e.add(Identity, Warn, "cannot tell whether git ignores identity.local: "+unsure.Error(), "fix the repository so that `git status` works here")
	case !ignored:
		e.add(Identity, Fail, "git does not ignore identity.local, and ohmem would refuse to run in a clone that contains it",
			"make `identity.local` the last line of .oharness/.gitignore")
	default:
		e.ok(Identity, "the vault is %s, and git ignores identity.local", v.ID)
	}
	return v, false
}

func (e *exam) trackedNotes(p *settings.Project) {
	if !p.InGit() {
		return
	}
	files, err := p.TrackedFiles()
	notes := slices.DeleteFunc(files, func(f string) bool { return !sync.IsNote(f) })
	var ignored, exposed bool
	if e.report.State != "" { // git looks inside the memory for this, and would wait for a mount that does not answer
		answer, err := p.NotesIgnored()
		ignored, exposed = answer, !answer && err == nil
	}
	keep := "if you want git to track the notes, add the line `" + settings.KeepInGit + "` to .oharness/.gitignore"
	switch {
	case err != nil:
		e.add(Tracked, Warn, "cannot tell whether git tracks the notes: "+err.Error(), "fix the repository so that `git status` works here")
	case p.NotesKeptInGit():
		e.ok(Tracked, "git is allowed to track the notes; if it removes text from one, that note is held")
	case len(notes) > 0:
		e.add(Tracked, Warn, "git tracks "+some(notes)+", so a pull or a change of branch can change these notes and get them held back from sync",
			"run `git rm -r --cached .oharness/memory`, add `/memory/` to .oharness/.gitignore and commit; "+
				"whoever pulls that commit must then run `ohmem restore --deleted`. Or, "+keep)
	case exposed:
		e.add(Tracked, Warn, "git does not ignore the notes, so `git add -A` stages them and `git stash -u` removes them",
			"run `ohmem setup` for your agent again, or add the lines `/memory/` and `/.gitignore` to .oharness/.gitignore. Or, "+keep)
	case ignored && setup.GeminiIsBlind(p):
		e.add(Tracked, Warn, "Gemini CLI refuses to read the notes, because git ignores them", "run `ohmem setup gemini`")
	default:
		e.ok(Tracked, "git does not track the notes")
	}
}

// some names the first few of a list.
func some(names []string) string {
	const few = 3
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
