package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"ohmem/cmd/internal/shell"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// shortestPrefix keeps a mistyped name from being taken for the start of an id.
const shortestPrefix = 4

// find returns the project that the user means. A whole id comes first, so no name can hide a project.
func (l projectList) find(typed string) (sync.StoredProject, error) {
	for _, fits := range []func(sync.StoredProject) bool{
		func(p sync.StoredProject) bool { return p.ID == typed },
		func(p sync.StoredProject) bool { return p.Name != "" && strings.EqualFold(p.Name, typed) },
		func(p sync.StoredProject) bool { return len(typed) >= shortestPrefix && strings.HasPrefix(p.ID, typed) },
	} {
		found := slices.DeleteFunc(slices.Clone(l.projects), func(p sync.StoredProject) bool { return !fits(p) })
		if len(found) == 1 {
			return found[0], unreadableProject(found[0])
		} else if len(found) > 1 {
			return sync.StoredProject{}, ambiguousProject(typed, found)
		}
	}
	return sync.StoredProject{}, l.unknownProject(typed)
}

func ambiguousProject(typed string, found []sync.StoredProject) error {
	var described []string
	for _, p := range found {
		described = append(described, fmt.Sprintf("%s (%s)", p.ID, count(p.Notes, "note")))
	}
	return hint.With(fmt.Errorf("%q is ambiguous: it could be %s", typed, strings.Join(described, " or ")),
		"give one of those ids instead")
}

func (l projectList) unknownProject(typed string) error {
	err := fmt.Errorf("there is no project %q in %s", typed, l.place())
	if slices.ContainsFunc(l.projects, func(p sync.StoredProject) bool { return p.Err != nil }) {
		err = fmt.Errorf("%w, among those that can be read", err)
	}
	command := "ohmem projects"
	if name := l.account.Name; name != "" {
		command += " --account " + name
	}
	if near := l.nearest(typed); near != "" {
		return hint.With(err, "did you mean %s? `%s` lists them all", shell.Quote(near), command)
	}
	return hint.With(err, "`%s` lists them", command)
}

// nearest returns a name or an id that is a slip away from what was typed, or has it as a part.
func (l projectList) nearest(typed string) (nearest string) {
	typed = strings.ToLower(typed)
	least := 3
	for _, p := range l.projects {
		for _, word := range []string{p.Name, p.ID} {
			distance := levenshtein.ComputeDistance(typed, strings.ToLower(word))
			if word == p.Name && len(typed) > 2 && strings.Contains(strings.ToLower(word), typed) {
				distance = min(distance, 2)
			}
			if word != "" && distance < least {
				nearest, least = word, distance
			}
		}
	}
	return nearest
}
