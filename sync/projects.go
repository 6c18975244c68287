package sync

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/git"
	"ohmem/sync/internal/store/retry"
)

const projectsAtOnce = 4

// A StoredProject is one of a user's projects, as the store has it. Whoever can write there chose its ID
// and Name.
type StoredProject struct {
	ID         string
	Name       string    // "" until a push has given it one
	Notes      int       // not counting deleted ones
	LastChange time.Time // by the clock of the machine that made it; zero if there is none

	Err error // if set, why the project cannot be read: it may be damaged, or under another key
}

// Projects lists the user's projects by name. It only reads.
func Projects(ctx context.Context, r Remote) ([]StoredProject, error) {
	if _, err := r.keyID(); err != nil {
		return nil, err
	}
	home, leave, err := r.visit(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	ids, err := retry.Do(ctx, func() ([]string, error) { return home.Projects(ctx) })
	if err != nil {
		return nil, err
	}
	projects, err := r.surveyAll(ctx, home, ids)
	// Without a manifest, it is only what an interrupted first push or copy has left.
	projects = slices.DeleteFunc(projects, func(p StoredProject) bool { return p.ID == "" })
	slices.SortFunc(projects, func(a, b StoredProject) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
	})
	return projects, err
}

// surveyAll fails only for what says nothing about any one project.
func (r Remote) surveyAll(ctx context.Context, home store.Home, ids []string) ([]StoredProject, error) {
	projects := make([]StoredProject, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(projectsAtOnce)
	for i, id := range ids {
		group.Go(func() error {
			p, err := r.survey(ctx, home, id)
			if errors.Is(err, store.ErrUnreachable) || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), err)
			}
			if projects[i] = p; err != nil {
				projects[i].ID, projects[i].Err = id, err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return projects, nil
}

// survey returns the zero project if there is no manifest.
func (r Remote) survey(ctx context.Context, home store.Home, id string) (p StoredProject, err error) {
	if repository, ok := home.(git.Config); ok { // which cannot share its scratch directory between projects
		if repository.Scratch, err = os.MkdirTemp(repository.Scratch, "project-"); err != nil {
			return p, err
		}
		defer os.RemoveAll(repository.Scratch)
		home = repository
	}
	remote, err := r.openIn(home, id)
	if err != nil {
		return p, err
	}
	defer remote.Close()
	tally, exists, unreadable := engine.Survey(ctx, remote)
	if unreadable == nil && !exists {
		return p, nil
	}
	name, err := readName(ctx, remote)
	if unreadable != nil {
		return StoredProject{Name: name.Name}, unreadable
	}
	return StoredProject{ID: id, Name: name.Name, Notes: tally.Notes(), LastChange: tally.LastChange}, err
}
