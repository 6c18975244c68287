package folder

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sync/semaphore"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// usualPatience is long enough for a sleeping disk to spin up.
const usualPatience = 15 * time.Second

// A share is the file system under a store, which may stop answering. A system call cannot be
// cancelled, so its caller leaves it behind. No more are started until one returns, or they would
// take a thread each for as long as the silence lasts.
type share struct {
	dir      string
	mounts   []int // the ids of those above dir, when the share was first used
	patience time.Duration
	unsynced *semaphore.Weighted // bytes that have been written and may still be on their way

	mu      sync.Mutex
	running int       // calls, whether or not anyone still waits for them
	heard   time.Time // when one of them last made progress
	worked  time.Time // the same, leaving out the polls
}

// An errand is what a call is for. On a slow line calls wait behind one another, so the progress of any counts
// for the rest. A poll's does not: polls go on for as long as a transfer is awaited, also one that hangs.
type errand int

const (
	work errand = iota
	poll
)

// shares belongs to the process, because a stuck call outlives the Store that made it.
var shares = struct {
	sync.Mutex
	byDir map[string]*share
}{byDir: map[string]*share{}}

// shareAt gives a share that was mounted again a fresh start: calls to the old mount may never return.
func shareAt(dir string) *share {
	shares.Lock()
	defer shares.Unlock()
	s := shares.byDir[dir]
	if s == nil || s.patienceLeft() <= 0 && !slices.Equal(s.mounts, mountsAbove(dir)) {
		s = &share{dir: dir, mounts: mountsAbove(dir), patience: usualPatience, unsynced: semaphore.NewWeighted(maxUnsynced)}
		shares.byDir[dir] = s
	}
	return s
}

func mountsAbove(dir string) (ids []int) {
	mounts, _ := mountinfo.GetMounts(mountinfo.ParentsFilter(dir)) // without them, only an answer ends the silence
	for _, mount := range mounts {
		ids = append(ids, mount.ID)
	}
	return ids
}

// await returns call's result, unless ctx ends or the share falls silent first. Then call's own
// context ends, which tells it to go no further if it ever wakes.
func await[T any](ctx context.Context, s *share, e errand, call func(context.Context) (T, error)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if s.patienceLeft() <= 0 {
		return none, s.silent()
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	var result T
	done := make(chan error, 1)
	began := s.begin()
	go func() {
		var err error
		result, err = call(ctx)
		s.end(e)
		done <- err
	}()
	for left := s.patienceFor(e, began); left > 0; left = s.patienceFor(e, began) {
		select {
		case err := <-done:
			return result, err
		case <-ctx.Done():
			return none, ctx.Err()
		case <-time.After(left):
		}
	}
	return none, s.silent()
}

func (s *share) begin() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.running == 0 {
		s.heard = now
	}
	s.running++
	return now
}

func (s *share) end(e errand) {
	s.answered(e)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
}

func (s *share) answered(e errand) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = time.Now()
	if e == work {
		s.worked = s.heard
	}
}

// patienceFor returns how much longer to wait for a call.
func (s *share) patienceFor(e errand, began time.Time) time.Duration {
	left := s.patienceLeft()
	if e == poll {
		return left
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return min(left, s.patience-min(time.Since(began), time.Since(s.worked)))
}

// patienceLeft returns how much longer the whole share may stay silent.
func (s *share) patienceLeft() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == 0 {
		return s.patience
	}
	return s.patience - time.Since(s.heard)
}

func (s *share) silent() error {
	err := fmt.Errorf("%w: the disk or share that holds %s has not answered for %s", store.ErrUnreachable, s.dir, s.patience)
	return hint.With(err, "check its server and the network, or mount it again; the notes are safe on this machine meanwhile")
}
