package tracked

import "sync"

// A view is one state of a repository. Each part of it is asked for when it is first needed.
type view struct {
	stamp   stamp
	index   func() map[string]Entry
	left    func() map[string]int64 // when git last went away from a state that had each file
	objects func() string           // the folder that has them
}

func newView(r repository, s stamp, warn func(error)) *view {
	return &view{s, once(r.index, warn), once(r.left, warn), once(r.objects, warn)}
}

func emptyView() *view {
	return &view{index: func() map[string]Entry { return nil }, left: func() map[string]int64 { return nil }}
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
