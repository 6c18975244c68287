package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// redialPause outlasts the quick retries of one call. A firewall that limits ssh connections counts
// those that it refuses, so they would keep it shut for good.
const redialPause = 5 * time.Second

// A repository on this disk is its own host and applies its own hooks, but never the user's.
const localReceivePack = `f() { git -c hook.reference-transaction.enabled=false -c core.hooksPath="$(git -C "$1" config --local core.hooksPath || echo hooks)" receive-pack "$1"; }; f`

// talk runs a command that reaches the host, and sends it about size bytes.
func (r *repo) talk(ctx context.Context, size int64, args ...string) (string, error) {
	if time.Since(r.unreachedAt) < redialPause {
		return "", r.unreached
	}
	git := r.runner
	if r.ssh != "" {
		git = git.withEnv("GIT_SSH_COMMAND=" + string(r.ssh))
	}
	patience := cmp.Or(r.config.patience, usualPatience) + drainTime(size)
	stalled := fmt.Errorf("%w: git %s made no progress for %s", store.ErrUnreachable, args[0], patience)
	out, err := git.runWatched(ctx, patience, hint.With(stalled, checkNetwork), args...)
	if sshCouldNotConnect(err) {
		r.unreached, r.unreachedAt = classify(err), time.Now()
	}
	return out, classify(err)
}

// branches returns the host's branches that match pattern, by full name.
func (r *repo) branches(ctx context.Context, pattern string) (map[string]commit, error) {
	out, err := r.talk(ctx, 0, "ls-remote", "--heads", remoteName, pattern)
	found := map[string]commit{}
	for line := range strings.SplitSeq(out, "\n") {
		if id, ref, ok := strings.Cut(line, "\t"); ok {
			found[ref] = commit(id)
		}
	}
	return found, err
}

// fetch brings c, which the host has just shown as the tip of ref.
func (r *repo) fetch(ctx context.Context, ref string, c commit) error {
	if r.kept() == c {
		return nil
	}
	if _, err := r.talk(ctx, 0, "fetch", "--progress", "--no-tags", "--no-recurse-submodules", remoteName, ref); err != nil {
		return err
	}
	if !r.has(ctx, c) {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w: %s changed while it was fetched", store.ErrUnreachable, ref))
	}
	defer r.tidy(ctx)
	return r.keep(c)
}

func (r *repo) has(ctx context.Context, c commit) bool {
	_, err := r.run(ctx, "cat-file", "-e", "--end-of-options", string(c)+"^{commit}")
	return err == nil
}

// isAncestor needs tip to be here, with all of its history.
func (r *repo) isAncestor(ctx context.Context, old, tip commit) (bool, error) {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", string(old), string(tip))
	if exitedWith(err, 1) || err != nil && !r.has(ctx, old) {
		return false, ctx.Err()
	}
	return err == nil, err
}

// push moves ref from old to c, a child of old. A plain push would also succeed on a branch that
// was rewound or deleted; the lease makes it a compare-and-swap.
func (r *repo) push(ctx context.Context, size int64, ref string, old, c commit, flags ...string) error {
	args := append([]string{"push", "--quiet", "--progress", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}, flags...)
	if strings.HasPrefix(r.config.gitURL(), "file:") {
		args = append(args, "--receive-pack="+localReceivePack)
	}
	_, err := r.talk(ctx, size, append(args, "--force-with-lease="+ref+":"+string(old), remoteName, string(c)+":"+ref)...)
	return err
}

// destination returns where a push would go, after the user's insteadOf and pushInsteadOf.
func (r *repo) destination(ctx context.Context) (string, error) {
	out, err := r.run(ctx, "remote", "get-url", "--push", "--all", remoteName)
	if err != nil {
		return "", err
	}
	if strings.Contains(out, "\n") {
		err := fmt.Errorf("%w: git would push to several places: %q", store.ErrPolicy, withoutPasswords(out))
		return "", hint.With(err, "remove remote.%s from your git configuration", remoteName)
	}
	return storeURL(out), nil
}
