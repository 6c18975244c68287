package sync

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/retry"
)

// An Origin says which repository a vault's project was cloned from. The store keeps a hash of it with
// the project, to tell when one id stands for two repositories, or two ids for one.
type Origin struct {
	Name string // the same in every clone; "" if there is none

	// Label is what people call the project, or "". The store keeps the first that it is given, as the
	// Name of a [StoredProject].
	Label string

	// Chosen says that the user gave the project's id, which settles whose notes the vault shares.
	Chosen bool
}

// An OriginMismatch says how a project's id may mislead. With Foreign false and no Projects, it does not.
type OriginMismatch struct {
	Foreign  bool     // the store has the project, and only from other origins
	Projects []string // the store's other projects that have this origin
}

// An object's name is all that is read of it, so machines add origins without a race.
const (
	originsFolder store.Key = "origins/"
	originObject            = `{"version":1}` + "\n"
)

var originKey = regexp.MustCompile(`^origins/[0-9a-f]{64}\.json$`)

func (o Origin) key() store.Key {
	return originsFolder + store.Key(note.Sum([]byte(o.Name)).String()+".json")
}

func listOrigins(ctx context.Context, s store.Store) ([]store.Key, error) {
	objects, err := s.List(ctx, originsFolder)
	keys := convert(objects, func(o store.Object) store.Key { return o.Key })
	return slices.DeleteFunc(keys, func(key store.Key) bool { return !originKey.MatchString(string(key)) }), err
}

// CheckOrigin compares o with the origins that the store has recorded. It only reads, and makes no
// request where a sync would be refused or the id was chosen. An error may come with what was found
// before it.
func (s Settings) CheckOrigin(ctx context.Context, o Origin) (m OriginMismatch, err error) {
	if o.Name == "" || o.Chosen {
		return m, nil
	}
	err = s.connect(ctx, func(remote store.Store) error {
		known, err := listOrigins(ctx, remote)
		if err != nil || slices.Contains(known, o.key()) {
			return err
		}
		m.Foreign = len(known) > 0
		m.Projects, err = s.otherProjectsFrom(ctx, o)
		return err
	})
	return m, err
}

// otherProjectsFrom passes over a project that is damaged or under another key, which is for its own
// vault to report.
func (s Settings) otherProjectsFrom(ctx context.Context, o Origin) (found []string, err error) {
	home, leave, err := s.Remote.visit(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	projects, err := retry.Do(ctx, func() ([]string, error) { return home.Projects(ctx) })
	for _, project := range slices.DeleteFunc(projects, func(id string) bool { return id == s.Project }) {
		remote, err := s.Remote.openIn(home, project)
		if err != nil {
			return found, err
		}
		known, err := listOrigins(ctx, remote)
		_ = remote.Close() // nothing was written
		if errors.Is(err, store.ErrUnreachable) || ctx.Err() != nil {
			return found, errors.Join(err, ctx.Err())
		}
		if slices.Contains(known, o.key()) {
			found = append(found, project)
		}
	}
	return found, err
}

// recordOrigin adds o to the project's origins, unless that would hide a mismatch which the user has
// yet to settle.
func (s Settings) recordOrigin(ctx context.Context, remote store.Store, o Origin) error {
	if o.Name == "" {
		return nil
	}
	known, err := listOrigins(ctx, remote)
	if err != nil || slices.Contains(known, o.key()) {
		return err
	}
	if !o.Chosen {
		if len(known) > 0 {
			return nil
		}
		if others, err := s.otherProjectsFrom(ctx, o); err != nil || len(others) > 0 {
			return err
		}
	}
	return remote.Put(ctx, o.key(), []byte(originObject))
}
