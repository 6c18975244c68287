package sync

import (
	"context"
	"errors"
	"slices"

	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
	"ohmem/sync/internal/store/retry"
	"ohmem/sync/internal/store/s3"
)

// Prepare makes a folder store, unless it exists or r is read-only or of another kind, and reports whether
// it did. Only signing in should call it: at any other time a missing store is a disk that is not mounted.
func Prepare(r Remote) (made bool, err error) {
	if _, err := r.keyID(); err != nil {
		return false, err
	}
	home, err := r.home(context.Background(), "")
	if dir, ok := home.(folder.Home); err == nil && ok && !r.ReadOnly {
		return dir.Prepare()
	}
	return false, err
}

// Probe checks that the store answers, accepts the credentials and fits the key. Unless r is
// read-only, it also proves that the user may write and that the store honours compare-and-swap.
// It leaves nothing behind.
func Probe(ctx context.Context, r Remote) error {
	if _, err := r.keyID(); err != nil {
		return err
	}
	home, leave, err := r.visit(ctx)
	if err != nil {
		return err
	}
	defer leave()
	if err := r.probeReads(ctx, home); err != nil || r.ReadOnly {
		return err
	}
	return home.ProbeWrites(ctx)
}

// probeReads passes if the key, or the lack of one, fits any project of the user's, or if there
// is no project yet. A damaged project is for its own vault to report.
func (r Remote) probeReads(ctx context.Context, home store.Home) error {
	projects, err := retry.Do(ctx, func() ([]string, error) { return home.Projects(ctx) })
	if err != nil {
		return err
	}
	var misfit error
	for _, project := range projects {
		switch err := r.probeProject(ctx, home, project); {
		case err == nil, errors.Is(err, store.ErrAuth), errors.Is(err, store.ErrUnreachable):
			return err
		case errors.Is(err, store.ErrKey):
			misfit = err
		}
	}
	return errors.Join(misfit, ctx.Err())
}

func (r Remote) probeProject(ctx context.Context, home store.Home, project string) error {
	s, err := r.openIn(home, project)
	if err != nil {
		return err
	}
	defer s.Close()
	_, _, err = s.Manifest(ctx, "")
	return err
}

// LookUpUser reports whether r's user has no project in the store, and if so who has, as far as the
// credentials may list them. It only reads, and a folder that Prepare has yet to make has no users.
func LookUpUser(ctx context.Context, r Remote) (isNew bool, others []string, err error) {
	home, leave, err := r.visit(ctx)
	if err != nil {
		return false, nil, err
	}
	defer leave()
	if dir, ok := home.(folder.Home); ok && !r.ReadOnly {
		if missing, err := dir.Missing(ctx); missing || err != nil {
			return missing, nil, err
		}
	}
	projects, err := retry.Do(ctx, func() ([]string, error) { return home.Projects(ctx) })
	if err != nil || len(projects) > 0 {
		return false, nil, err
	}
	users, _ := home.Users(ctx) // credentials are best confined to their own user
	return true, slices.DeleteFunc(users, func(user string) bool { return user == r.User || !remoteUserName.MatchString(user) }), ctx.Err()
}

// ReachesOthers reports whether the credentials can list or read outside the user's own part of
// a bucket. It only reads. Other kinds of store have no such boundary, and report false.
func ReachesOthers(ctx context.Context, r Remote) (bool, error) {
	home, err := r.home(ctx, "")
	if bucket, ok := home.(*s3.Home); err == nil && ok {
		return bucket.ReachesOthers(ctx)
	}
	return false, err
}
