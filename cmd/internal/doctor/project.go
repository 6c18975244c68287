package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func (e *exam) project(p *settings.Project) {
	if service := settings.CloudService(p.Memory); service != "" {
		e.add(Project, Warn, fmt.Sprintf("%s is inside %s, which copies the notes and identity.local behind ohmem's back", p.Root, service),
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
		e.add(Identity, Warn, p.IdentityFile()+" was missing or named no vault, and has been written", "check its settings with `ohmem config`")
	case !p.InGit():
		e.ok(Identity, "the vault is %s", v.ID)
	case unsure != nil:
		e.add(Identity, Warn, "cannot tell whether git ignores identity.local: "+unsure.Error(), "make `git status` work here")
	case !ignored:
		e.add(Identity, Fail, "git does not ignore identity.local, and a clone that received it would be refused",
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
	switch notes := slices.DeleteFunc(files, func(f string) bool { return !sync.IsNote(f) }); {
	case err != nil:
		e.add(Tracked, Warn, "cannot tell whether git tracks the notes: "+err.Error(), "make `git status` work here")
	case len(notes) > 0:
		e.add(Tracked, Warn, "git tracks "+some(notes)+", so changing branches changes the notes on every machine",
			"run `git rm -r --cached .oharness/memory`, and add `memory/` to .oharness/.gitignore")
	default:
		e.ok(Tracked, "git tracks no note")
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
