package tracked

import "sync"

// A view is one state of a repository. Each part of it is asked for when it is first needed.
type view struct {
	stamp   stamp
	index   func() map[string]entry
	left    func() map[string]int64 // when git last went away from a state that had each file
	written func() map[string]entry // what a move of HEAD last put in each file
	objects func() string           // the folder that has them
}

func newView(r repository, s stamp, warn func(error)) *view {
	moves := once(r.moves, warn)
	return &view{
		stamp:   s,
		index:   once(r.index, warn),
		left:    once(func() (map[string]int64, error) { return r.left(moves()) }, warn),
		written: once(func() (map[string]entry, error) { return r.written(moves()) }, warn),
		objects: once(r.objects, warn),
	}
}

// emptyView has no index, so nothing asks for what concerns only a tracked file.
func emptyView() *view {
	return &view{index: func() map[string]entry { return nil }, left: func() map[string]int64 { return nil }}
}

func once[T any](ask func() (T, error), warn func(error)) func() T {
	return sync.OnceValue(func() T {
		answer, err := ask()
		if err != nil {
			warn(err)
		}
		return answer
	})
}
