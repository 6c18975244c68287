package ops

import "ohmem/sync"

// Group sorts items into those that share a key, and otherwise keeps their order.
func Group[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		i, known := places[key(item)]
		if !known {
			i, groups = len(groups), append(groups, nil)
		}
		places[key(item)], groups[i] = i, append(groups[i], item)
	}
	return groups
}

// ByReason groups held notes, so that a thousand with one reason do not hide the one with another.
func ByReason(held []sync.Held) [][]sync.Held {
	return Group(held, func(h sync.Held) sync.HoldReason { return h.Reason })
}
