// Package abandon stops waiting for work that cannot be cancelled, such as a system call on a disk or a
// mount that does not answer.
package abandon

import "context"

// A Future is the outcome of work that goes on in the background.
type Future[T any] chan outcome[T]

type outcome[T any] struct {
	result T
	err    error
}

// Start begins the work.
func Start[T any](work func() (T, error)) Future[T] {
	f := make(Future[T], 1)
	go func() {
		result, err := work()
		f <- outcome[T]{result, err}
	}()
	return f
}

// Await returns the outcome, or gives the work up with the cause of ctx's end. It may be called once.
func (f Future[T]) Await(ctx context.Context) (none T, err error) {
	select {
	case o := <-f:
		if o.err == nil || ctx.Err() == nil { // or the failure only follows from that end
			return o.result, o.err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}
