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
}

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
func await[T any](ctx context.Context, s *share, call func(context.Context) (T, error)) (none T, err error) {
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
	s.begin()
	go func() {
		var err error
		result, err = call(ctx)
		s.end()
		done <- err
	}()
	for left := s.patienceLeft(); left > 0; left = s.patienceLeft() {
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

func (s *share) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == 0 {
		s.heard = time.Now()
	}
	s.running++
}

func (s *share) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running--
	s.heard = time.Now()
}

// answered counts for every call, since on a slow line they wait behind one another.
func (s *share) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard = time.Now()
}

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
