package engine

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/note"
)

func (r *round) inParallel(ctx context.Context, n int, request func(context.Context, int) error) error {
	return inParallel(ctx, r.Requests, n, request)
}

// inParallel makes n requests, so many at once, and stops at the first that fails.
func inParallel(ctx context.Context, atOnce, n int, request func(context.Context, int) error) error {
	if n == 1 || atOnce == 1 {
		for i := range n {
			if err := request(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return request(running, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *round) withProgress(ctx context.Context, stage State, n int, request func(context.Context, int) error) error {
	return r.inParallel(ctx, n, r.counting(stage, n, request))
}

// counting returns request, made to report each success as one of n.
func (r *round) counting(stage State, n int, request func(context.Context, int) error) func(context.Context, int) error {
	done := 0
	return func(ctx context.Context, i int) error {
		err := request(ctx, i)
		if err == nil && r.Progress != nil {
			r.reporting.Lock()
			defer r.reporting.Unlock()
			done++
			r.Progress(stage, done, n)
		}
		return err
	}
}

// moveBodies makes a request for each revision, and calls arrived, on this goroutine, for each that succeeds.
// A large body that outlasts its head start stays in the lane, and arrives when it is collected.
func (r *round) moveBodies(ctx context.Context, stage State, revisions []note.Revision, atOnce int, request func(context.Context, int) error, arrived func(int)) error {
	request = r.counting(stage, len(revisions), request)
	var small []int
	var large []*transfer
	for i, rev := range revisions {
		if r.lane.takes(rev) {
			large = append(large, r.lane.start(rev, stage, func(ctx context.Context) error { return request(ctx, i) }, func() { arrived(i) }))
		} else {
			small = append(small, i)
		}
	}
	timeUp := time.After(headStart)
	succeeded := make([]bool, len(small))
	err := inParallel(ctx, atOnce, len(small), func(ctx context.Context, i int) error {
		err := request(ctx, small[i])
		succeeded[i] = err == nil
		return err
	})
	for i := range small {
		if succeeded[i] {
			arrived(small[i])
		}
	}
	r.lane.collect(large, timeUp)
	return err
}
