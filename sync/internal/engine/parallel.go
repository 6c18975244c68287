package engine

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// inParallel makes n requests, and stops at the first that fails.
func (r *round) inParallel(ctx context.Context, n int, request func(context.Context, int) error) error {
	if n == 1 || r.Requests == 1 {
		for i := range n {
			if err := request(ctx, i); err != nil {
				return err
			}
		}
		return nil
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Requests)
	for i := 0; i < n && running.Err() == nil; i++ {
		group.Go(func() error { return request(running, i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *round) withProgress(ctx context.Context, stage State, n int, request func(context.Context, int) error) error {
	var mu sync.Mutex
	done := 0
	return r.inParallel(ctx, n, func(ctx context.Context, i int) error {
		err := request(ctx, i)
		if err == nil && r.Progress != nil {
			mu.Lock()
			defer mu.Unlock()
			done++
			r.Progress(stage, done, n)
		}
		return err
	})
}
