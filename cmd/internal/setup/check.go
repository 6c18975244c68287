package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// A Status is how an agent is wired into a project.
type Status struct {
	Agent    string  // as people call it
	User     bool    // it is wired for every project, and not for this one alone
	Problems []error // each with its next step as a hint
}

// Check examines each agent whose settings, the project's or the user's, have anything of ohmem.
func Check(p *settings.Project, executable string) (all []Status) {
	o := Options{Project: p, Executable: executable}
	for _, a := range agents {
		if w := a.inspect(o); w.exists() || len(w.faults) > 0 {
			all = append(all, Status{a.title, w.forUser(), a.problems(w)})
		} else if a.wiredInMainCheckout(o) {
			err := fmt.Errorf("%s is set up in %s, but not in this worktree", a.title, p.Root)
			all = append(all, Status{Agent: a.title, Problems: []error{
				hint.With(err, "run `%s` here, or `%s` for every worktree", setupCommand(a.name, false), setupCommand(a.name, true)),
			}})
		}
	}
	return all
}

func (a agent) wiredInMainCheckout(o Options) bool {
	main := *o.Project
	main.Checkout = o.mainCheckout()
	if main.Checkout == o.Project.Checkout {
		return false
	}
	o.Project = &main
	return a.inspect(o).exists()
}

// problems suggests running setup for any that has no next step of its own.
func (a agent) problems(w wiring) (all []error) {
	found := w.faults
	if w.exists() {
		found = slices.Concat([]error{a.hookProblem(w), a.programProblem(w), a.toolProblem(w)}, found)
	}
	for _, err := range found {
		if err != nil && hint.Of(err) == "" {
			err = a.cure(err, w.forUser())
		}
		if err != nil {
			all = append(all, err)
		}
	}
	return all
}

func (a agent) cure(err error, user bool) error {
	return hint.With(err, "run `%s`", setupCommand(a.name, user))
}

func (a agent) hookProblem(w wiring) error {
	if i := slices.IndexFunc(w.hooks, func(h placed[wiredHook]) bool { return h.entry.outdated }); i >= 0 {
		h := w.hooks[i]
		return a.cure(fmt.Errorf("%s's hook in %s is from an earlier version, and repeats the whole index", a.title, h.file), h.user)
	}
	var missing []string
	for _, event := range a.name.Events() {
		if !slices.ContainsFunc(w.hooks, func(h placed[wiredHook]) bool { return h.entry.event == event }) {
			missing = append(missing, string(event))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s has no ohmem hook for %s", a.title, strings.Join(missing, ", "))
	}
	return a.doubledHook(w)
}

// doubledHook is for the agents that run a hook once only if its commands are equal.
func (a agent) doubledHook(w wiring) error {
	if a.name == hook.Codex || a.name == hook.OpenCode {
		return nil
	}
	for _, h := range w.hooks {
		if first := w.hooks[0]; h.entry.command != first.entry.command {
			return hint.With(fmt.Errorf("%s may get the index twice, since the hooks in %s and %s differ", a.title, first.file, h.file),
				"run setup again for both files with the same ohmem program, or remove one of the hooks")
		}
	}
	return nil
}

func (a agent) programProblem(w wiring) error {
	var programs []placed[string]
	for _, h := range w.hooks {
		programs = append(programs, placed[string]{h.place, h.entry.program})
	}
	if w.server.entry.owner == ours {
		programs = append(programs, placed[string]{w.server.place, w.server.entry.program})
	}
	for _, p := range programs {
		if strings.ContainsAny(p.entry, "$~") { // the agent or its shell expands it
			continue
		}
		if _, err := exec.LookPath(p.entry); err != nil {
			return a.cure(fmt.Errorf("%s cannot start ohmem with the command in %s: %w", a.title, p.file, err), p.user)
		}
	}
	return nil
}

func serverSwitchedOff(title, next string) error {
	return hint.With(errors.New("the ohmem server is switched off in "+title), "%s", next)
}

func (a agent) toolProblem(w wiring) error {
	switch w.server.entry.owner {
	case absent:
		return errors.New(a.title + " has no ohmem server, and so no memory tool")
	case foreign:
		return a.foreignServer(w.server.place)
	default:
		return cmp.Or(w.off, w.asks)
	}
}
